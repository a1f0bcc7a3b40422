// Tells what a step of a recipe is for. Only a step that is known to be a test, or to prepare one inside the project,
// is ever run. So nothing is installed or deployed, whatever else a recipe holds.
import type { ProjectFiles } from '../../../model/project-files';
import type { RunnerName } from '../../../model/test';
import type { StepEffect } from '../runner-spec';
import { isLoadStep, isSafeToLoad, readEnvFile } from './env-file';
import { classifyFileStep } from './file-steps';
import { getProgramName, type RecipeContext, type RecipeStep, UNKNOWN, type Variables } from './recipe';

export interface ClassifiedStep extends RecipeStep {
  /** A step that is `unneeded` runs no test of this language. One that is `unknown` may. Neither is run. */
  role: 'test' | 'preparation' | 'unneeded' | 'unknown';
  /** Undefined for a test that is a script, or whose runner is not observed. */
  runner?: RunnerName;
  /** The project's file that it runs. */
  script?: string;
  /** What the tests may lack if it is not run. */
  provides?: StepEffect;
  /** The variables of a git-ignored file that it loads. */
  loads?: Variables;
  /** The variables that it should get, and whose values only its tool could work out. */
  unknownVariables?: string[];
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
  'echo printf true false exit set unset test \\[ command which sleep cat tee ls open xdg-open find git',
);
/** These run tests, but are read for themselves or belong to the suite of the other language. */
const OTHER_TOOL = toWordPattern('tox nox hatch npm pnpm yarn node vitest jest mocha pytest');
/** These choose an environment, set up a coverage tool, or belong to make or to Verdict. */
const DROPPED_VARIABLE =
  /^(PATH|HOME|SHELL|MAKEFLAGS|VIRTUAL_?ENV\w*|PYTHON(HOME|PYCACHEPREFIX)|(COVERAGE|COV_CORE|PIP|UV|TOX|VERDICT)_\w+)$|\W/;

function filterVariables(variables: Variables): Variables {
  const isKept = ([name, value = '']: [string, string?]): boolean =>
    !DROPPED_VARIABLE.test(name) && !value.includes(UNKNOWN) && value !== process.env[name];
  return Object.fromEntries(Object.entries(variables).filter(isKept));
}

function classifyLoadStep(step: RecipeStep, context: RecipeContext): ClassifiedStep {
  const name = step.words[1] ?? '';
  if (name.endsWith('activate')) return { ...step, role: 'unneeded' };
  const file = readEnvFile(name, step, context);
  if (file && isSafeToLoad(file))
    return { ...step, variables: {}, role: 'preparation', loads: filterVariables(file.variables) };
  const names = Object.keys(file?.variables ?? {}).filter((each) => !DROPPED_VARIABLE.test(each));
  return { ...step, role: 'unneeded', provides: { kind: 'variables', names } };
}

/** `trees` are the versions of the project on which the step will run. */
export function classifyStep(
  raw: RecipeStep,
  classify: StepClassifier,
  context: RecipeContext,
  trees: ProjectFiles[],
): ClassifiedStep {
  const step = { ...raw, variables: filterVariables(raw.variables) };
  if (isLoadStep(step)) return classifyLoadStep(step, context);
  const [program, ...args] = step.words;
  const name = getProgramName(program);
  const isUnneeded = (UNNEEDED_PROGRAM.test(name) && args[0] !== 'run') || OTHER_TOOL.test(name);
  const classified = classify(step, context.project) ??
    classifyFileStep(step, trees) ?? { ...step, role: isUnneeded ? 'unneeded' : 'unknown' };
  const isKnown = ![classified.folder, ...classified.words].some((word) => word.includes(UNKNOWN));
  const unknownVariables = Object.keys(raw.variables).filter(
    (each) =>
      raw.variables[each]?.includes(UNKNOWN) && !DROPPED_VARIABLE.test(each) && !(each in process.env),
  );
  return isKnown || classified.role === 'unneeded'
    ? { ...classified, unknownVariables }
    : { ...step, role: 'unknown' };
}
