// Finds the command that runs a JavaScript project's suite: its `test` script, its Makefile's, or else its runner.
import path from 'node:path/posix';
import { advice } from '../../../model/advice';
import { createSettingFix, type SetupProblem } from '../../../model/setup-problem';
import { formatList } from '../../../model/strings';
import type { RunnerName } from '../../../model/test';
import { listDependencies, readPackageJson } from '../../../languages/javascript/project/package-json';
import { findOnPath } from '../../process/find-program';
import { readMakefile } from '../recipes/makefile';
import { collectLoadedVariables } from '../recipes/preparation';
import { getProgramName, type RecipeStep } from '../recipes/recipe';
import { formatSteps } from '../recipes/shell-steps';
import { findStatedSuite } from '../recipes/stated-command';
import type { ClassifiedStep } from '../recipes/step-roles';
import type { DetectedCommand, ProjectFolder } from '../runner-spec';
import { existsInFolderOrAbove, findPackageManager, isProgramInstalled } from './package-manager';
import { JAVASCRIPT_RUNNERS, type JavaScriptRunner } from './runners';
import { readWithCalledScripts, splitEndToEndSteps, splitScript, startsRunner } from './scripts';
import { planInWorkspace } from './workspace-command';

/** Such as the one that `npm init` writes. */
const PLACEHOLDER_SCRIPT = /^\s*(echo\b[^&;]*(&& exit \d)?|exit \d|true)\s*$/;
const MAX_SCANNED_TEST_FILES = 20;

const NO_NODE: SetupProblem = {
  text: 'Node.js was not found on PATH. Install it, or put its folder on PATH; in VS Code, name it in `verdict.node`.',
  fix: createSettingFix('verdict.node', 'Locate Node.js'),
};

function hasConfiguration(
  { name, configFile }: JavaScriptRunner,
  { folder, project }: ProjectFolder,
): boolean {
  return (
    name in readPackageJson(folder, project) ||
    project.paths.some((file) => configFile?.test(path.basename(file)) && path.dirname(file) === folder)
  );
}

/** The runner that a folder is set up for, whatever its scripts say. */
function findConfiguredRunner(projectFolder: ProjectFolder): JavaScriptRunner | undefined {
  const { folder, project, testFiles } = projectFolder;
  const manifest = readPackageJson(folder, project);
  const isImported = ({ name }: JavaScriptRunner): boolean =>
    testFiles
      .slice(0, MAX_SCANNED_TEST_FILES)
      .some((file) => new RegExp(`['"]${name}['"]`).test(project.readText(file) ?? ''));
  return (
    JAVASCRIPT_RUNNERS.find((runner) => hasConfiguration(runner, projectFolder)) ??
    JAVASCRIPT_RUNNERS.find(({ name }) => listDependencies(manifest).includes(name)) ??
    JAVASCRIPT_RUNNERS.find((runner) => runner.isBuiltIn && isImported(runner))
  );
}

function detectScript(projectFolder: ProjectFolder, name: string): DetectedCommand | undefined {
  const { scripts = {} } = readPackageJson(projectFolder.folder, projectFolder.project);
  const script = scripts[name];
  if (typeof script !== 'string' || !script.trim() || PLACEHOLDER_SCRIPT.test(script)) return undefined;
  const { kept, endToEnd } = splitEndToEndSteps(script, scripts);
  const isEndToEnd = endToEnd.length > 0 && !startsRunner(readWithCalledScripts(kept.join(' && '), scripts));
  const isCut = endToEnd.length > 0 && !isEndToEnd;
  const before = scripts[`pre${name}`];
  const test = isCut ? [...splitEndToEndSteps(before ?? '', scripts).kept, ...kept].join(' && ') : script;
  const note = isCut
    ? `Not run, being another suite: ${formatList(endToEnd.map((step) => `\`${step}\``))} in the \`${name}\` script.`
    : undefined;

  const runner =
    JAVASCRIPT_RUNNERS.find((each) => each.script.test(test)) ?? findConfiguredRunner(projectFolder);
  const isRunnerStep = (step: string): boolean =>
    runner !== undefined &&
    (step === runner.name || step.startsWith(`${runner.command.replace(/ .*/, '')} `));
  const neededManager = /\b(pnpm|yarn|bun)\b/.exec(test)?.[1];
  if (runner && neededManager && !isProgramInstalled(neededManager, projectFolder))
    return {
      command: splitScript(test).find(isRunnerStep) ?? runner.command,
      runner: runner.name,
      note,
      isEndToEnd,
    };

  // A package manager takes longer to start than a small suite takes to run, so it is left out where it adds nothing.
  const manager = findPackageManager(projectFolder);
  const needsManager =
    !isRunnerStep(test) ||
    /npm_|\b(npm|pnpm|yarn)\b/.test(test) ||
    Boolean(before || scripts[`post${name}`]) ||
    manager === 'yarn';
  const call = name === 'test' ? `${manager} test` : `${manager} run ${name}`;
  return { command: needsManager && !isCut ? call : test, runner: runner?.name, isEndToEnd, note };
}

function classifyStep(step: RecipeStep): ClassifiedStep | undefined {
  const [program, ...args] = step.words;
  const words = [getProgramName(program).replace(/^_/, ''), ...args];
  if (words[0] === 'tsc')
    return { ...step, words, role: args.includes('--noEmit') ? 'unneeded' : 'preparation' };
  const runner = JAVASCRIPT_RUNNERS.find(({ name, script, isBuiltIn }) =>
    isBuiltIn ? words[0] === 'node' && script.test(words.join(' ')) : words[0] === name,
  );
  return runner && { ...step, words, role: 'test', runner: runner.name };
}

async function detectMakeTarget(folder: ProjectFolder): Promise<DetectedCommand | undefined> {
  if (folder.testFiles.length === 0) return undefined;
  const { steps, note, omissions, leftOutSteps } = await findStatedSuite(folder, {
    readers: [readMakefile],
    isPartOfParent: false,
    classify: classifyStep,
  });
  const runner = steps.find((step) => step.runner)?.runner;
  const command = formatSteps(steps, folder.folder);
  return (
    runner && { command, variables: collectLoadedVariables(steps), runner, note, omissions, leftOutSteps }
  );
}

/** A script comes first, since it is the suite as the project's authors run it. */
async function detectOwnCommand(folder: ProjectFolder): Promise<DetectedCommand | undefined> {
  const test = detectScript(folder, 'test');
  if (test && !test.isEndToEnd) return test;
  const unit = detectScript(folder, 'test:unit');
  if (unit?.runner && !unit.isEndToEnd) return unit;
  const configured = findConfiguredRunner(folder);
  // Beside end-to-end tests, only a runner's own configuration shows that it has a suite.
  if (test)
    return configured && hasConfiguration(configured, folder) ? (configured.detect(folder) ?? test) : test;
  return (await detectMakeTarget(folder)) ?? configured?.detect(folder);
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
  const fix = { kind: 'run', title: 'Install the Dependencies', command, folder } as const;
  return {
    text: `${runner} is not installed. ${advice.runFix(fix, folder === '.' ? '' : ` in ${folder}`)}.`,
    fix,
  };
}

export async function detectJavaScriptSuite(folder: ProjectFolder): Promise<DetectedCommand | undefined> {
  const detected = await planInWorkspace(folder, await detectOwnCommand(folder));
  // A script may install what it needs, so a missing program only explains a command that has failed to start.
  return detected && { ...detected, suspectedProblem: findMissingProgram(folder, detected.runner) };
}
