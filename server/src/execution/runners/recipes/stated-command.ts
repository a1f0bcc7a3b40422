// Turns a project's recipes into one command. Only steps that are known to be tests, or to prepare them inside the
// project, are run. So nothing is installed, deployed or deleted, whatever else a recipe holds.
import path from 'node:path/posix';
import { groupBy } from '../../../model/group-by';
import { isInsideFolder, listFolderAndParents, type ProjectFiles } from '../../../model/project-files';
import { formatList, toSingleLine } from '../../../model/strings';
import type { RunnerName } from '../../../model/test';
import { listCredentialVariables } from '../../credentials';
import type { Omission, ProjectFolder } from '../runner-spec';
import { expandSteps } from './expand-steps';
import {
  getProgramName,
  type Recipe,
  type RecipeReader,
  type RecipeStep,
  resolveRecipePath,
  UNKNOWN,
  type Variables,
} from './recipe';
import { describeStep } from './shell-steps';

export interface ClassifiedStep extends RecipeStep {
  /** A step that is `unneeded` runs no test of this language. One that is `unknown` may. Neither is run. */
  role: 'test' | 'preparation' | 'unneeded' | 'unknown';
  /** Undefined for a test that is a script, or whose runner is not observed. */
  runner?: RunnerName;
  /** The project's file that it runs. */
  script?: string;
}

/** What one language knows of recipes. */
export interface RecipeDialect {
  /** In the order of preference. */
  readers: RecipeReader[];
  /** The project's folder has no settings of its own, as one that only holds manage.py. */
  isPartOfParent: boolean;
  /** Undefined for a program of another language. May rewrite the step for the environment that is there. */
  classify(step: RecipeStep, project: ProjectFiles): ClassifiedStep | undefined;
}

export interface StatedCommand {
  /** Such as "tox.ini (py312)". */
  source: string;
  /** Empty if no test is understood. */
  steps: ClassifiedStep[];
  leftOut: ClassifiedStep[];
  omissions: Omission[];
  /** Those of the first step that may be a test. */
  variables: Variables;
}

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
/** A recipe of this name is for something else than the suite, or needs a service or a browser. */
const SIDE_RECIPE =
  /(^|[-_:. ])(lint\w*|style|format|fmt|flake8?|qa|quality|checks?(?=.)|typ(e|ing)\w*|mypy|docs?|cov(er(age)?)?|report|bench\w*|perf\w*|profil\w+|fuzz|release|publish|build|packag\w+|clean|dev|update\w*|snapshots?|e2e|selenium|playwright|browser|postgres\w*|pg\d*|postgis|mysql|maria\w*|oracle|redis|mongo\w*|docker)($|[-_:. ])/i;
/** These choose an environment, set up a coverage tool, or belong to make or to Verdict. */
const DROPPED_VARIABLE =
  /^(PATH|HOME|SHELL|MAKEFLAGS|VIRTUAL_?ENV\w*|PYTHON(HOME|PYCACHEPREFIX)|(COVERAGE|COV_CORE|PIP|UV|TOX|VERDICT)_\w+)$|\W/;
const DISPLAY_OPTION = /^(-[vqsx]+|-r\w+|--(verbose|quiet|(tb|color|durations|verbosity)=.*))$/;
const DOCTESTS = /doctest/i;
const MAX_RECIPES = 4;

/** A credential's value would end up in the report, so a variable that is made from one is left as it is inherited. */
function readEnvironment(): Variables {
  const hidden = listCredentialVariables([]).map((name) => [name, UNKNOWN] as const);
  return { ...process.env, ...Object.fromEntries(hidden), PYTHONPATH: '', NODE_OPTIONS: '' };
}

function classifyStep(raw: RecipeStep, dialect: RecipeDialect, project: ProjectFiles): ClassifiedStep {
  const isKept = ([name, value = '']: [string, string?]): boolean =>
    !DROPPED_VARIABLE.test(name) && !value.includes(UNKNOWN) && value !== process.env[name];
  const step = { ...raw, variables: Object.fromEntries(Object.entries(raw.variables).filter(isKept)) };
  const [program, ...args] = step.words;
  const name = getProgramName(program);
  const isInside = (word: string): boolean =>
    word.startsWith('-') ? /^-[aprRf]+$/.test(word) : resolveRecipePath(step.folder, word) !== undefined;
  const makesFiles = /^(mkdir|touch|cp)$/.test(name) && args.every(isInside) && process.platform !== 'win32';
  const isUnneeded = (UNNEEDED_PROGRAM.test(name) && args[0] !== 'run') || OTHER_TOOL.test(name);
  const classified = dialect.classify(step, project) ?? {
    ...step,
    role: makesFiles ? 'preparation' : isUnneeded ? 'unneeded' : 'unknown',
  };
  const isKnown = ![classified.folder, ...classified.words].some((word) => word.includes(UNKNOWN));
  return isKnown || classified.role === 'unneeded' ? classified : { ...step, role: 'unknown' };
}

type ClassifiedRecipe = Omit<Recipe, 'steps'> & { steps: ClassifiedStep[] };

const isTest = ({ role }: ClassifiedStep): boolean => role === 'test';
const runsDoctests = (step: RecipeStep): boolean =>
  DOCTESTS.test([...step.words, ...Object.values(step.variables)].join());
const quoteStep = (step: RecipeStep): string => `\`${toSingleLine(describeStep(step), 60)}\``;

function toStepKey({ words, folder, variables }: RecipeStep): string {
  return JSON.stringify([words.filter((word) => !DISPLAY_OPTION.test(word)), folder, variables]);
}

/** Recipes that differ only in the packages that they install are the same here. */
function chooseRecipes(
  recipes: ClassifiedRecipe[],
): [chosen: ClassifiedRecipe[], others: ClassifiedRecipe[]] {
  const isMain = ({ name }: Recipe): boolean => !SIDE_RECIPE.test(name);
  const withTests = recipes.filter(({ steps }) => steps.some(isTest));
  const seen = new Set<string>();
  const distinct = [...withTests.filter(isMain), ...withTests.filter((each) => !isMain(each))].filter(
    ({ steps }) => {
      const keys = steps.filter(isTest).map(toStepKey);
      return keys.filter((key) => !seen.has(key) && seen.add(key)).length > 0;
    },
  );
  const isWanted = (recipe: ClassifiedRecipe, index: number): boolean =>
    isMain(recipe) ||
    recipe.steps.some((step) => isTest(step) && (runsDoctests(step) || (index === 0 && step.runner)));
  const chosen = distinct.filter(isWanted).slice(0, MAX_RECIPES);
  const unread = recipes.filter(
    (recipe) =>
      !withTests.includes(recipe) &&
      isMain(recipe) &&
      recipe.steps.some(
        ({ role, words }) => role === 'unknown' && /test/.test([recipe.name, ...words].join()),
      ),
  );
  return [[...chosen, ...unread], distinct.filter((recipe) => !chosen.includes(recipe))];
}

function combineRecipes(recipes: ClassifiedRecipe[]): StatedCommand | undefined {
  const [chosen, others] = chooseRecipes(recipes);
  const file = chosen[0]?.file;
  if (file === undefined) return undefined;
  const all = [
    ...groupBy(
      chosen.flatMap(({ steps }) => steps),
      toStepKey,
    ).values(),
  ].map(([first]) => first);
  const lastTest = all.findLastIndex(isTest);
  const steps = all.slice(0, lastTest + 1).filter((step) => isTest(step) || step.role === 'preparation');
  const unknown = all.filter(({ role }) => role === 'unknown');

  // Test files that do not run are noticed later. Doctests and scripts are not, so their omission narrows the suite.
  const mayBeUnseenTests = (step: ClassifiedStep): boolean =>
    runsDoctests(step) ||
    (steps.length > 0 && step.script !== undefined && all.indexOf(step) > all.findIndex(isTest));
  const omissions = [
    ...unknown.map((step) => ({
      text: `${quoteStep(step)} in ${file} was not run, and may run tests (see \`testCommand\`)`,
      narrows: mayBeUnseenTests(step),
    })),
    ...others.map((recipe) => ({
      text: `${recipe.name} in ${file} runs tests in another way, and was not run`,
      narrows: recipe.steps.some((step) => isTest(step) && runsDoctests(step)),
    })),
  ];
  const first = steps.find(isTest) ?? unknown.at(-1);
  return {
    source: `${file} (${formatList(chosen.map(({ name }) => name))})`,
    steps,
    leftOut: all.filter((step) => !steps.includes(step)),
    omissions,
    variables: first?.variables ?? {},
  };
}

/** Reads the recipes in the project's folder, and those above it whose steps run in the project. */
async function readStatedCommand(
  { folder, findProjectFolder }: ProjectFolder,
  project: ProjectFiles,
  dialect: RecipeDialect,
): Promise<StatedCommand | undefined> {
  const isOwn = (step: ClassifiedStep, recipeFolder: string): boolean => {
    const start = step.folder === UNKNOWN ? recipeFolder : step.folder;
    if (findProjectFolder(step.script ?? path.join(start, '_')) === folder) return true;
    if (!step.runner || step.script || !isInsideFolder(folder, start)) return false;
    // A runner that starts further up tests this project too, if it is given its files or the project is only a part.
    const paths = step.words
      .slice(1)
      .flatMap((word) => resolveRecipePath(start, word) ?? [])
      .filter(
        (file) => project.isListed(file) || project.paths.some((other) => other.startsWith(`${file}/`)),
      );
    return paths.length > 0
      ? paths.some((file) => isInsideFolder(`${file}/`, folder))
      : dialect.isPartOfParent;
  };
  const environment = readEnvironment();
  const found: StatedCommand[] = [];
  for (const parent of listFolderAndParents(folder)) {
    const context = { folder: parent, project, environment };
    for (const read of dialect.readers) {
      const recipes = (await read(context)).map((recipe) => ({
        ...recipe,
        steps: expandSteps(recipe.steps, context)
          .map((step) => classifyStep(step, dialect, project))
          .filter((step) => isOwn(step, parent)),
      }));
      const stated = combineRecipes(recipes);
      if (stated) found.push(stated);
    }
  }
  const understood = found.filter(({ steps }) => steps.length > 0);
  const best = understood.find(({ steps }) => steps.some(runsDoctests)) ?? understood[0] ?? found[0];
  if (!best || best.steps.some(runsDoctests)) return best;
  const unreadDoctests = found.filter((other) => other !== best && other.leftOut.some(runsDoctests));
  const omissions = unreadDoctests.flatMap((other) => other.omissions.filter(({ narrows }) => narrows));
  return { ...best, omissions: [...best.omissions, ...omissions] };
}

/** A change could pass by taking doctests or a script out of the recipe, and no uncollected file would show it. */
function findDroppedTests(before: StatedCommand | undefined, after: StatedCommand | undefined): Omission[] {
  const kept = new Set(
    after?.steps.flatMap(({ words, variables }) => [...words, ...Object.values(variables)]),
  );
  return (before?.steps ?? [])
    .filter((step) => isTest(step) && (runsDoctests(step) || !step.runner))
    .filter(({ words, variables }) =>
      [...words, variables.PYTEST_ADDOPTS].some(
        (word) => word && !DISPLAY_OPTION.test(word) && !kept.has(word),
      ),
    )
    .map((step) => ({
      text: `the change takes ${quoteStep(step)} out of ${before?.source ?? ''}`,
      narrows: true,
    }));
}

export interface StatedSuite extends Pick<StatedCommand, 'steps' | 'omissions' | 'variables'> {
  /** Says where the command came from, or why it is not the project's own. */
  note?: string;
}

export async function findStatedSuite(folder: ProjectFolder, dialect: RecipeDialect): Promise<StatedSuite> {
  const stated = await readStatedCommand(folder, folder.project, dialect);
  const dropped = findDroppedTests(await readStatedCommand(folder, folder.base, dialect), stated);
  if (!stated) return { steps: [], variables: {}, omissions: dropped };
  const { source, steps, leftOut, omissions, variables } = stated;
  const shown = leftOut.filter(({ words }) => !/^(echo|printf|true|exit|set)$/.test(words[0] ?? ''));
  const note =
    steps.length > 0
      ? `The test command comes from ${source}${shown.length > 0 ? `, without ${formatList(shown.map(quoteStep))}` : ''}.`
      : `Verdict cannot run the test command of ${source} as it stands, and chose one itself.`;
  return { steps, variables, omissions: [...omissions, ...dropped], note };
}
