// Chooses among a project's recipes, and works out which of their steps make up the suite and what is left out.
import path from 'node:path/posix';
import { isInsideFolder, listFolderAndParents, type ProjectFiles } from '../../../model/project-files';
import { formatList } from '../../../model/strings';
import { listCredentialVariables } from '../../credentials';
import type { LeftOutStep, Omission, ProjectFolder } from '../runner-spec';
import { isLoadStep } from './env-file';
import { expandSteps } from './expand-steps';
import { isRemoval } from './file-steps';
import { isTest, listLeftOutSteps, quoteStep, selectSteps } from './preparation';
import {
  type Recipe,
  type RecipeReader,
  type RecipeStep,
  resolveRecipePath,
  SERVICE,
  UNKNOWN,
  type Variables,
} from './recipe';
import { type ClassifiedStep, classifyStep, type StepClassifier } from './step-roles';

/** What one language knows of recipes. */
export interface RecipeDialect {
  /** In the order of preference. */
  readers: RecipeReader[];
  /** The project's folder has no settings of its own, as one that only holds manage.py. */
  isPartOfParent: boolean;
  classify: StepClassifier;
}

export interface StatedCommand {
  /** Such as "tox.ini (py312)". */
  source: string;
  /** Empty if no test is understood. */
  steps: ClassifiedStep[];
  leftOut: ClassifiedStep[];
  /** Those of them without which a test may fail. */
  leftOutSteps: LeftOutStep[];
  /** The names of the recipes that test in another way. */
  otherRecipes: string[];
  omissions: Omission[];
  /** Those of a step that may be a test, on this machine. */
  variables: Variables;
}

/** A recipe of such a name is for something else than the suite. */
const SIDE_RECIPE =
  /(^|[-_:. ])(lint\w*|style|format|fmt|flake8?|qa|quality|checks?(?=.)|typ(e|ing)\w*|mypy|pyright|docs?|cov(er(age)?)?|report|bench\w*|perf\w*|profil\w+|fuzz|release|publish|build|packag\w+|clean|dev|update\w*|snapshots?)($|[-_:. ])/i;
const DISPLAY_OPTION = /^(-[vqsx]+|-r\w+|--(verbose|quiet|(tb|color|durations|verbosity)=.*))$/;
const DOCTESTS = /doctest/i;
const MAX_RECIPES = 4;

/** A credential's value would end up in the report, so a variable that is made from one is left as it is inherited. */
function readEnvironment(): Variables {
  const hidden = listCredentialVariables([]).map((name) => [name, UNKNOWN] as const);
  return { ...process.env, ...Object.fromEntries(hidden), PYTHONPATH: '', NODE_OPTIONS: '' };
}

type ClassifiedRecipe = Omit<Recipe, 'steps'> & { steps: ClassifiedStep[] };

const runsDoctests = (step: RecipeStep): boolean =>
  DOCTESTS.test([...step.words, ...Object.values(step.variables)].join());

function toStepKey({ words, folder, variables }: RecipeStep): string {
  return JSON.stringify([words.filter((word) => !DISPLAY_OPTION.test(word)), folder, variables]);
}

/** Recipes that differ only in the packages that they install are the same here. */
function chooseRecipes(
  recipes: ClassifiedRecipe[],
): [chosen: ClassifiedRecipe[], others: ClassifiedRecipe[]] {
  const needsService = ({ name, steps }: Recipe): boolean =>
    SERVICE.test([name, ...steps.flatMap(({ variables }) => Object.values(variables))].join());
  // Variables that every recipe has do not set one apart.
  const isServiceOptional = recipes.some(
    (recipe) => recipe.steps.some(isTest) && !SIDE_RECIPE.test(recipe.name) && !needsService(recipe),
  );
  const isMain = (recipe: Recipe): boolean =>
    !SIDE_RECIPE.test(recipe.name) && !(isServiceOptional ? needsService(recipe) : SERVICE.test(recipe.name));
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

/** A removal counts anew after each test. */
function dropRepeatedSteps(steps: ClassifiedStep[]): ClassifiedStep[] {
  const seen = new Set<string>();
  let testCount = 0;
  return steps.filter((step) => {
    const key = `${toStepKey(step)}${isRemoval(step) ? testCount : ''}`;
    if (seen.has(key)) return false;
    seen.add(key);
    if (isTest(step)) testCount++;
    return true;
  });
}

function combineRecipes(recipes: ClassifiedRecipe[]): StatedCommand | undefined {
  const [chosen, others] = chooseRecipes(recipes);
  const file = chosen[0]?.file;
  if (file === undefined) return undefined;
  const all = dropRepeatedSteps(chosen.flatMap(({ steps }) => steps));
  const steps = selectSteps(all);
  const unknown = all.filter(({ role }) => role === 'unknown');

  // Test files that do not run are noticed later. Doctests and scripts are not, so their omission narrows the suite.
  const mayBeUnseenTests = (step: ClassifiedStep): boolean =>
    runsDoctests(step) ||
    (steps.length > 0 && step.script !== undefined && all.indexOf(step) > all.findIndex(isTest));
  const mayBeTests = (step: ClassifiedStep): boolean =>
    steps.length === 0 || mayBeUnseenTests(step) || /test|spec|check|python/.test(step.words.join());
  const omissions = [
    ...unknown.filter(mayBeTests).map((step): Omission => ({
      text: `${quoteStep(step)} in ${file} was not run, and may run tests (see \`testCommand\`)`,
      effect: mayBeUnseenTests(step) ? 'narrows' : 'unknown',
    })),
    ...others
      .filter((recipe) => recipe.steps.some((step) => isTest(step) && runsDoctests(step)))
      .map(({ name }): Omission => ({
        text: `${name} in ${file} runs doctests, and was not run`,
        effect: 'narrows',
      })),
  ];
  const first =
    steps.find(isTest) ?? unknown.findLast(({ words }) => !/docker|podman|ssh/.test(words.join()));
  return {
    source: `${file} (${formatList(chosen.map(({ name }) => name))})`,
    steps,
    leftOut: all.filter((step) => !steps.includes(step)),
    leftOutSteps: listLeftOutSteps(all, steps),
    otherRecipes: others.map(({ name }) => name),
    omissions,
    variables: first?.variables ?? {},
  };
}

/** Reads the recipes in the project's folder, and those above it whose steps run in the project. */
async function readStatedCommand(
  { folder, findProjectFolder, project: candidate, base }: ProjectFolder,
  project: ProjectFiles,
  dialect: RecipeDialect,
): Promise<StatedCommand | undefined> {
  const isOwn = (step: ClassifiedStep, recipeFolder: string): boolean => {
    if (isLoadStep(step)) return true;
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
          .map((step) => classifyStep(step, dialect.classify, context, [candidate, base]))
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
  const omissions = unreadDoctests.flatMap((other) =>
    other.omissions.filter(({ effect }) => effect === 'narrows'),
  );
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
      effect: 'narrows',
    }));
}

/** No run would show what the change does to a step that is not understood. */
function findEditedUnknownSteps(
  before: StatedCommand | undefined,
  after: StatedCommand | undefined,
): Omission[] {
  const listUnknown = (stated?: StatedCommand): ClassifiedStep[] =>
    stated?.leftOut.filter(({ role }) => role === 'unknown') ?? [];
  const findMissing = (from?: StatedCommand, to?: StatedCommand): ClassifiedStep | undefined =>
    listUnknown(from).find((step) => !listUnknown(to).some((other) => toStepKey(other) === toStepKey(step)));
  const step = findMissing(after, before) ?? findMissing(before, after);
  if (!step) return [];
  const text = `the change edits ${quoteStep(step)} in ${(after ?? before)?.source ?? ''}, which Verdict cannot run`;
  return [{ text, effect: 'narrows' }];
}

export interface StatedSuite extends Pick<
  StatedCommand,
  'steps' | 'omissions' | 'variables' | 'leftOutSteps'
> {
  /** Says where the command came from, or why it is not the project's own. */
  note?: string;
}

export async function findStatedSuite(folder: ProjectFolder, dialect: RecipeDialect): Promise<StatedSuite> {
  const stated = await readStatedCommand(folder, folder.project, dialect);
  const before = await readStatedCommand(folder, folder.base, dialect);
  const dropped = [...findDroppedTests(before, stated), ...findEditedUnknownSteps(before, stated)];
  if (!stated) return { steps: [], variables: {}, omissions: dropped, leftOutSteps: [] };
  const { source, steps, leftOut, leftOutSteps, otherRecipes, omissions, variables } = stated;
  const shown = leftOut.filter(({ words }) => !/^(echo|printf|true|exit|set)$/.test(words[0] ?? ''));
  const note =
    steps.length > 0
      ? `The test command comes from ${source}${shown.length > 0 ? `, without ${formatList(shown.map(quoteStep))}` : ''}.`
      : `Verdict cannot run the test command of ${source} as it stands, and chose one itself.`;
  const aboutOthers = otherRecipes.length > 0 ? ` Not run: ${formatList(otherRecipes)}.` : '';
  return { steps, variables, leftOutSteps, omissions: [...omissions, ...dropped], note: note + aboutOthers };
}
