// All that differs between turbo and nx: their settings, their command lines, and how their caches are switched off.
import path from 'node:path/posix';
import { parse } from 'jsonc-parser';
import satisfies from 'semver/functions/satisfies';
import type { ProjectFiles } from '../../../model/project-files';
import type { RunnerName } from '../../../model/test';
import type { Environment } from '../../process/run-program';
import { asList, asTable } from '../recipes/recipe';
import { formatSteps } from '../recipes/shell-steps';

export interface TaskRunner {
  name: string;
  configFiles: string[];
  /** The tasks that its arguments name. */
  readTasks(args: string[]): string[];
  readTaskSettings(task: string, member: WorkspaceMember, root: string, project: ProjectFiles): unknown[];
  /** A task can exist without a script, so its prerequisites cannot be worked out from the files. */
  infersTasks: boolean;
  /** The arguments that run `tasks`, and go on after a package's tests have failed. */
  formatArguments(tasks: string[], options: TaskRunOptions): string[];
}

interface TaskRunOptions {
  /** The packages to test. Without it, all but those `excluded`. */
  only?: string[];
  excluded: string[];
  /** Of the installed task runner, if it is known. */
  version: string;
  /** Some package's tests depend on those of another. */
  waitsForTests: boolean;
}

/** From each place that configures a task, most specific first. */
export type TaskSettings = Partial<Record<string, unknown>>[];

export interface WorkspaceMember {
  folder: string;
  /** The name by which the task runner knows it. */
  name: string;
}

export function readJson(file: string, project: ProjectFiles): Partial<Record<string, unknown>> {
  return asTable(parse(project.readText(file) ?? '{}'));
}

const TURBO_OPTION_WITH_VALUE =
  /^(-F|--(filter|concurrency|cache(-dir)?|env-mode|output-logs|log-(order|prefix)|ui|token|team|api))$/;

const turbo: TaskRunner = {
  name: 'turbo',
  configFiles: ['turbo.json', 'turbo.jsonc'],
  infersTasks: false,
  readTasks: (args) =>
    args.filter(
      (word, index) => !/^(-|run$|watch$)/.test(word) && !TURBO_OPTION_WITH_VALUE.test(args[index - 1] ?? ''),
    ),
  readTaskSettings(task, member, root, project) {
    const readTasks = (folder: string) =>
      this.configFiles.map((name) => {
        const { tasks, pipeline } = readJson(path.join(folder, name), project);
        return asTable(tasks ?? pipeline);
      });
    return [
      ...readTasks(member.folder).map((tasks) => tasks[task]),
      ...readTasks(root).map((tasks) => tasks[`${member.name}#${task}`] ?? tasks[task]),
    ];
  },
  formatArguments: (tasks, { only, excluded, version, waitsForTests }) => [
    'run',
    ...tasks,
    // A plain `--continue` goes on after a failed build too, and then tests the stale one.
    satisfies(version, '>=2.5') && !waitsForTests ? '--continue=dependencies-successful' : '--continue',
    // Version 1 does not take these from variables.
    ...(satisfies(version, '^1.10') ? ['--env-mode=loose', '--no-daemon'] : []),
    ...(only ?? excluded.map((name) => `!${name}`)).map((filter) => `--filter=${filter}`),
  ],
};

const nx: TaskRunner = {
  name: 'nx',
  configFiles: ['nx.json'],
  infersTasks: true,
  readTasks(args) {
    const text = args.join(' ');
    const listed = /(?:^| )(?:-t|--targets?)[ =]([^-\s]\S*(?: [^-\s]\S*)*)/.exec(text)?.[1];
    return (listed ?? /^(?:affected:|run [^:\s]+:)?([\w-]+)/.exec(text)?.[1] ?? '').split(/[ ,]/);
  },
  readTaskSettings(task, member, root, project) {
    const own = [
      readJson(path.join(member.folder, 'project.json'), project),
      asTable(readJson(path.join(member.folder, 'package.json'), project).nx),
    ].map(({ targets }) => asTable(targets)[task]);
    const defaults = asTable(readJson(path.join(root, 'nx.json'), project).targetDefaults);
    const byExecutor = own.map((target) => defaults[String(asTable(target).executor)]);
    return [...own, ...byExecutor, ...asList(defaults[task])];
  },
  formatArguments: (tasks, { only, excluded }) => [
    'run-many',
    `--target${tasks.length > 1 ? 's' : ''}=${tasks.join()}`,
    only ? `--projects=${only.join()}` : '--all',
    ...(!only && excluded.length > 0 ? [`--exclude=${excluded.join()}`] : []),
  ],
};

/**
 * The executors of nx call jest or vitest as a library, where Verdict cannot observe it. This is the same run as a
 * command at the workspace's root, for a task with these `settings` of the project in `folder`.
 */
export function findExecutorCommand(
  settings: TaskSettings,
  folder: string,
): { command: string; runner: RunnerName } | undefined {
  const executor = String(settings.find((each) => each.executor)?.executor);
  const { jestConfig, configFile } = asTable(
    settings.find(({ options }) => asTable(options).jestConfig ?? asTable(options).configFile)?.options,
  );
  const toOption = (file: unknown): string[] =>
    typeof file === 'string'
      ? ['--config', file.replace('{projectRoot}', folder).replace('{workspaceRoot}/', '')]
      : [];
  const format = (...words: string[]): string => formatSteps([{ words, folder: '.', variables: {} }], '.');
  if (/^@(nx|nrwl)\/jest:jest$/.test(executor))
    return { command: format('jest', ...toOption(jestConfig)), runner: 'jest' };
  if (!/^@(nx|nrwl)\/vite(st)?:test$/.test(executor)) return undefined;
  const config = toOption(configFile).map((word) => word.replace(`${folder}/`, ''));
  return { command: format('vitest', 'run', '--root', folder, ...config), runner: 'vitest' };
}

export const TASK_RUNNERS = [turbo, nx];

/** The inherited settings that lead to a remote cache, to the user's tree, or to a task that started Verdict. */
export const TASK_RUNNER_VARIABLE =
  /^(TURBO_(?!BINARY_PATH)\w+|NX_(CLOUD_\w+|SELF_HOSTED_\w+|WORKSPACE_ROOT\w*|TASK_\w+|INVOKED_BY_RUNNER))$/;

/**
 * Every run gets these, since any command may start a task runner. Each task then really runs, with all variables and
 * so with the runtime, and no daemon starts. What is cached goes to `scratchFolder` and to no server.
 */
export function createTaskRunnerVariables(scratchFolder: string): Environment {
  return {
    TURBO_FORCE: 'true',
    TURBO_REMOTE_CACHE_READ_ONLY: 'true',
    TURBO_CACHE_DIR: `${scratchFolder}/turbo`,
    TURBO_ENV_MODE: 'loose',
    TURBO_DAEMON: 'false',
    TURBO_TELEMETRY_DISABLED: '1',
    TURBO_NO_UPDATE_NOTIFIER: '1',
    NX_SKIP_NX_CACHE: 'true',
    NX_SKIP_REMOTE_CACHE: 'true',
    NX_NO_CLOUD: 'true',
    NX_CACHE_DIRECTORY: `${scratchFolder}/nx`,
    NX_WORKSPACE_DATA_DIRECTORY: `${scratchFolder}/nx-data`,
    NX_DAEMON: 'false',
    NX_TUI: 'false',
  };
}
