// Tells what a step of a recipe is for. Only a step that is known to be a test, or to prepare one inside the project,
// is ever run. So nothing is installed, deployed or deleted, whatever else a recipe holds.
import type { ProjectFiles } from '../../../model/project-files';
import type { RunnerName } from '../../../model/test';
import { getProgramName, type RecipeStep, resolveRecipePath, UNKNOWN } from './recipe';

export interface ClassifiedStep extends RecipeStep {
  /** A step that is `unneeded` runs no test of this language. One that is `unknown` may. Neither is run. */
  role: 'test' | 'preparation' | 'unneeded' | 'unknown';
  /** Undefined for a test that is a script, or whose runner is not observed. */
  runner?: RunnerName;
  /** The project's file that it runs. */
  script?: string;
}

/** Undefined for a program of another language. May rewrite the step for the environment that is there. */
export type StepClassifier = (step: RecipeStep, project: ProjectFiles) => ClassifiedStep | undefined;

const toWordPattern = (...lists: string[]): RegExp =>
  new RegExp(`^(${lists.join(' ').replaceAll(' ', '|')})$`);

export const UNNEEDED_PROGRAM = toWordPattern(
  'flake8 pyflakes pycodestyle pydocstyle pylint pylama ruff black isort yapf mypy pyright basedpyright pyrefly ty',
  'bandit safety pip[-_]audit vulture codespell interrogate djlint pre[-_]commit prek check[-_]manifest validate-pyproject',
  'eslint prettier biome oxlint standard xo jshint stylelint shellcheck yamllint doc8',
  'sphinx(-\\w+)? mkdocs towncrier coverage(-badge)? codecov coveralls diff-cover genbadge',
  'pip3? pip-(compile|sync) uv poetry pipenv pdm conda virtualenv venv ensurepip build twine apt(-get)? brew',
  'echo printf true false exit set unset source \\. test \\[ command which sleep cat tee ls open xdg-open rm find git',
);
/** These run tests, but are read for themselves or belong to the suite of the other language. */
const OTHER_TOOL = toWordPattern('tox nox hatch npm pnpm yarn node vitest jest mocha pytest');
/** These choose an environment, set up a coverage tool, or belong to make or to Verdict. */
const DROPPED_VARIABLE =
  /^(PATH|HOME|SHELL|MAKEFLAGS|VIRTUAL_?ENV\w*|PYTHON(HOME|PYCACHEPREFIX)|(COVERAGE|COV_CORE|PIP|UV|TOX|VERDICT)_\w+)$|\W/;

export function classifyStep(
  raw: RecipeStep,
  classify: StepClassifier,
  project: ProjectFiles,
): ClassifiedStep {
  const isKept = ([name, value = '']: [string, string?]): boolean =>
    !DROPPED_VARIABLE.test(name) && !value.includes(UNKNOWN) && value !== process.env[name];
  const step = { ...raw, variables: Object.fromEntries(Object.entries(raw.variables).filter(isKept)) };
  const [program, ...args] = step.words;
  const name = getProgramName(program);
  const isInside = (word: string): boolean =>
    word.startsWith('-') ? /^-[aprRf]+$/.test(word) : resolveRecipePath(step.folder, word) !== undefined;
  const makesFiles = /^(mkdir|touch|cp)$/.test(name) && args.every(isInside) && process.platform !== 'win32';
  const isUnneeded = (UNNEEDED_PROGRAM.test(name) && args[0] !== 'run') || OTHER_TOOL.test(name);
  const classified = classify(step, project) ?? {
    ...step,
    role: makesFiles ? 'preparation' : isUnneeded ? 'unneeded' : 'unknown',
  };
  const isKnown = ![classified.folder, ...classified.words].some((word) => word.includes(UNKNOWN));
  return isKnown || classified.role === 'unneeded' ? classified : { ...step, role: 'unknown' };
}
