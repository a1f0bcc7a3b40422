// Finds the command that runs a JavaScript project's suite: its `test` script, or else its runner.
import path from 'node:path/posix';
import { listFolderAndParents } from '../../../model/project-files';
import { createSettingFix, type SetupProblem } from '../../../model/setup-problem';
import type { RunnerName } from '../../../model/test';
import { listDependencies, readPackageJson } from '../../../languages/javascript/project/package-json';
import { findOnPath } from '../../process/find-program';
import type { DetectedCommand, ProjectFolder } from '../runner-spec';
import { JAVASCRIPT_RUNNERS, type JavaScriptRunner } from './runners';

/** Such as the one that `npm init` writes. */
const PLACEHOLDER_SCRIPT = /^\s*(echo\b[^&;]*(&& exit \d)?|exit \d|true)\s*$/;
const END_TO_END_SCRIPT = /\b(playwright|cypress)\b/;
const MAX_SCANNED_TEST_FILES = 20;

const NO_NODE: SetupProblem = {
  text: 'Node.js was not found on PATH. Install it, or put its folder on PATH; in VS Code, name it in `verdict.node`.',
  fix: createSettingFix('verdict.node', 'Locate Node.js'),
};

function existsInFolderOrAbove({ folder, project }: ProjectFolder, name: string): boolean {
  return listFolderAndParents(folder).some((parent) => project.exists(path.join(parent, name)));
}

/** The runner that a folder is set up for, whatever its scripts say. */
function findConfiguredRunner({ folder, project, testFiles }: ProjectFolder): JavaScriptRunner | undefined {
  const manifest = readPackageJson(folder, project);
  const fileNames = project.paths
    .filter((file) => path.dirname(file) === folder)
    .map((file) => path.basename(file));
  const hasConfiguration = ({ name, configFile }: JavaScriptRunner): boolean =>
    name in manifest || fileNames.some((fileName) => configFile?.test(fileName));
  const isImported = ({ name }: JavaScriptRunner): boolean =>
    testFiles
      .slice(0, MAX_SCANNED_TEST_FILES)
      .some((file) => new RegExp(`['"]${name}['"]`).test(project.readText(file) ?? ''));
  return (
    JAVASCRIPT_RUNNERS.find(hasConfiguration) ??
    JAVASCRIPT_RUNNERS.find(({ name }) => listDependencies(manifest).includes(name)) ??
    JAVASCRIPT_RUNNERS.find((runner) => runner.isBuiltIn && isImported(runner))
  );
}

function findPackageManager(folder: ProjectFolder): string {
  if (existsInFolderOrAbove(folder, 'pnpm-lock.yaml')) return findOnPath('pnpm') ? 'pnpm' : 'npm';
  return existsInFolderOrAbove(folder, 'yarn.lock') && findOnPath('yarn') ? 'yarn' : 'npm';
}

function detectScript(projectFolder: ProjectFolder): DetectedCommand | undefined {
  const { scripts = {} } = readPackageJson(projectFolder.folder, projectFolder.project);
  const { test } = scripts;
  if (typeof test !== 'string' || !test.trim() || PLACEHOLDER_SCRIPT.test(test)) return undefined;
  const runner =
    JAVASCRIPT_RUNNERS.find(({ script }) => script.test(test)) ?? findConfiguredRunner(projectFolder);
  const startsRunner = (step: string): boolean =>
    runner !== undefined &&
    (step === runner.name || step.startsWith(`${runner.command.replace(/ .*/, '')} `));

  const neededManager = /\b(pnpm|yarn|bun)\b/.exec(test)?.[1];
  if (runner && neededManager && !findOnPath(neededManager)) {
    const steps = test.split('&&').map((step) => step.trim());
    return { command: steps.find(startsRunner) ?? runner.command, runner: runner.name };
  }
  // A package manager takes longer to start than a small suite takes to run, so it is left out where it adds nothing.
  const manager = findPackageManager(projectFolder);
  const needsManager =
    !startsRunner(test) ||
    /npm_|\b(npm|pnpm|yarn)\b/.test(test) ||
    Boolean(scripts.pretest || scripts.posttest) ||
    manager === 'yarn';
  const isEndToEnd =
    END_TO_END_SCRIPT.test(test) && !JAVASCRIPT_RUNNERS.some(({ script }) => script.test(test));
  return { command: needsManager ? `${manager} test` : test, runner: runner?.name, isEndToEnd };
}

function findMissingProgram(
  projectFolder: ProjectFolder,
  runner: RunnerName | undefined,
): SetupProblem | undefined {
  const { folder, project } = projectFolder;
  if (!findOnPath('node')) return NO_NODE;
  if (!runner || !listDependencies(readPackageJson(folder, project)).includes(runner)) return undefined;
  // Plug'n'Play needs no node_modules, and a runner may be installed globally.
  const isInstalled =
    existsInFolderOrAbove(projectFolder, `node_modules/${runner}/package.json`) ||
    existsInFolderOrAbove(projectFolder, '.pnp.cjs') ||
    findOnPath(runner) !== undefined;
  if (isInstalled) return undefined;
  const command = `${findPackageManager(projectFolder)} install`;
  return {
    text: `${runner} is not installed. Run \`${command}\`${folder === '.' ? '' : ` in ${folder}`}.`,
    fix: { kind: 'run', title: 'Install the Dependencies', command, folder },
  };
}

export function detectJavaScriptSuite(folder: ProjectFolder): DetectedCommand | undefined {
  // The script comes first, since it is the suite as the project's authors run it.
  const detected = detectScript(folder) ?? findConfiguredRunner(folder)?.detect(folder);
  // A script may install what it needs, so a missing program only explains a command that has failed to start.
  return detected && { ...detected, suspectedProblem: findMissingProgram(folder, detected.runner) };
}
