// Finds the command that runs a Python project's suite: the one that its recipes state, or else its runner's.
import nodePath from 'node:path';
import path from 'node:path/posix';
import { isAuxiliaryPath } from '../../../workspace/files/path-patterns';
import { splitShellWords } from '../../process/shell-words';
import { readMakefile } from '../recipes/makefile';
import { type RecipeStep, toAbsolutePath, type Variables } from '../recipes/recipe';
import { formatSteps } from '../recipes/shell-steps';
import { collectLoadedVariables, splitByTest } from '../recipes/preparation';
import { findStatedSuite, type StatedSuite } from '../recipes/stated-command';
import type { ClassifiedStep } from '../recipes/step-roles';
import type { DetectedCommand, ProjectFolder } from '../runner-spec';
import { findConfiguredSettings, findDjangoTestScript, findDjangoVariables } from './django';
import { hasPytestStyleTests, needsPytest, pytest } from './pytest';
import { classifyPythonStep, OPTIONAL_PLUGINS } from './recipes/classify-step';
import { readHatch } from './recipes/hatch';
import { readNox } from './recipes/nox';
import { readTox } from './recipes/tox';
import { unittest } from './unittest';

/** unittest comes first: it declines any project that shows a sign of pytest. */
export const PYTHON_RUNNERS = [unittest, pytest];

const OWN_SETTINGS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'tox.ini', 'pytest.ini', 'pytest.toml'];

async function findMissingModules({ python }: ProjectFolder, modules: string[]): Promise<string[]> {
  return (await python?.query({ modules }))?.missing ?? [];
}

async function readRecipes(folder: ProjectFolder): Promise<StatedSuite> {
  const isPartOfParent =
    !isAuxiliaryPath(`${folder.folder}/`) &&
    !OWN_SETTINGS.some((name) => folder.project.exists(path.join(folder.folder, name)));
  const read = (missing: string[]): Promise<StatedSuite> =>
    findStatedSuite(folder, {
      readers: [
        (context) => readTox(context, folder.python?.version ?? ''),
        readNox,
        readHatch,
        readMakefile,
      ],
      isPartOfParent,
      classify: (step, project) => classifyPythonStep(step, project, missing),
    });
  const stated = await read(folder.python?.hasPytest ? [] : ['pytest']);
  // Asking the interpreter takes time, so only the plugins that the command uses are looked for.
  const options = stated.steps
    .filter(({ runner }) => runner === 'pytest')
    .flatMap(({ words, variables }) => [...words, ...splitShellWords(variables.PYTEST_ADDOPTS ?? '')]);
  const used = Object.entries(OPTIONAL_PLUGINS)
    .filter(([, pattern]) => options.some((word) => pattern.test(word.replace(/=.*/, ''))))
    .map(([name]) => name);
  return used.length > 0 ? read(await findMissingModules(folder, used)) : stated;
}

/** tox and its kin would install the project. Python finds it without that only from the project's own folder. */
function makeProjectImportable<Step extends Omit<ClassifiedStep, 'role'>>(step: Step, folder: string): Step {
  const start = step.script && !step.words.includes('-m') ? path.dirname(step.script) : step.folder;
  if (start === folder || step.words[0] !== 'python') return step;
  const entries = new Set([
    ...(step.variables.PYTHONPATH?.split(nodePath.delimiter) ?? []),
    toAbsolutePath(folder),
  ]);
  return { ...step, variables: { ...step.variables, PYTHONPATH: [...entries].join(nodePath.delimiter) } };
}

/** The variables that Django needs and that nothing else sets, for a run by pytest or by `python -m django`. */
function addDjangoVariables(step: RecipeStep, projectFolder: ProjectFolder, loaded?: Variables): Variables {
  const { words, variables, folder } = step;
  const isSet =
    { ...process.env, ...loaded, ...variables }.DJANGO_SETTINGS_MODULE !== undefined ||
    words.some((word) => /^--(settings|ds)\b/.test(word)) ||
    (words.includes('pytest') && findConfiguredSettings(projectFolder) !== undefined);
  const needsSettings =
    folder === projectFolder.folder && words.some((word) => /^(pytest|django)$/.test(word));
  return isSet || !needsSettings ? variables : { ...findDjangoVariables(projectFolder), ...variables };
}

async function detectDjangoApp(
  folder: ProjectFolder,
  variables: Variables,
): Promise<DetectedCommand | undefined> {
  if (folder.testFiles.length === 0 || folder.project.exists(path.join(folder.folder, 'manage.py')))
    return undefined;
  const script = findDjangoTestScript(folder);
  if (!script && !variables.DJANGO_SETTINGS_MODULE && !findDjangoVariables(folder)) return undefined;
  if (hasPytestStyleTests(folder)) return undefined;
  // pytest sets Django up only through pytest-django or a conftest.py.
  const hasConftest = folder.files.some((file) => path.basename(file) === 'conftest.py');
  if (
    needsPytest(folder) &&
    (hasConftest || (await findMissingModules(folder, ['pytest_django'])).length === 0)
  )
    return undefined;
  return { command: script ? `python ${script}` : 'python -m django test --noinput', runner: 'unittest' };
}

export async function detectPythonSuite(projectFolder: ProjectFolder): Promise<DetectedCommand | undefined> {
  const { folder } = projectFolder;
  const { steps, variables, note, omissions, leftOutSteps } = await readRecipes(projectFolder);
  const loaded = collectLoadedVariables(steps);
  const format = (chosen: Omit<ClassifiedStep, 'role'>[]): string =>
    formatSteps(
      chosen.map((step) =>
        makeProjectImportable(
          { ...step, variables: addDjangoVariables(step, projectFolder, loaded) },
          folder,
        ),
      ),
      folder,
    );
  if (steps.length > 0) {
    const parts = splitByTest(steps).map((part) => ({
      command: format(part),
      runner: part.at(-1)?.runner,
      variables: collectLoadedVariables(part),
    }));
    return {
      command: format(steps),
      runner: parts.find(({ runner }) => runner)?.runner,
      parts,
      note,
      omissions,
      leftOutSteps,
      variables: loaded,
    };
  }

  const detected =
    (await detectDjangoApp(projectFolder, variables)) ??
    PYTHON_RUNNERS.map((runner) => runner.detect(projectFolder)).find(Boolean);
  if (!detected) return undefined;
  const words = splitShellWords(detected.command);
  const script = words[1]?.endsWith('.py') ? path.join(folder, words[1]) : undefined;
  return {
    ...detected,
    command: format([{ words, folder, variables, script }]),
    note,
    omissions,
    leftOutSteps,
  };
}
