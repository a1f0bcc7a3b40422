// Sets up what the commands about single functions need: the project's settings, its suites, and an isolated copy
// in which to run them.
import type { ProjectLocation } from '../../workspace/change/read-change';
import { detectLanguage } from '../../languages/detect-language';
import type { ChangedFile, ProjectTree } from '../../model/change';
import { InputError } from '../../model/errors';
import type { Suite } from '../../model/run';
import type { TaskContext, ConfigOverrides } from '../../model/verification';
import { type ProjectConfig, readConfig } from '../../workspace/settings/config';
import { InterpreterFinder } from '../../execution/runners/python/interpreter';
import { parseChangedComponents } from '../../execution/runners/javascript/component-compiler';
import { describeFilesWithoutSuite, detectSuites } from '../../execution/runners/detect-suites';
import { TestExecutor } from '../../execution/test-executor';
import { readProjectSnapshot, IsolatedCopy } from '../../execution/isolation/isolated-copy';
import { explainDiskErrors } from '../verify/disk-errors';

export interface ProjectSessionOptions {
  location: ProjectLocation;
  tree: ProjectTree;
  /** The source files that the command is about. */
  files: string[];
  overrides: ConfigOverrides;
  /** The seconds that tracing the suite may take; 0 means no limit. */
  traceBudget?: number;
}

export interface ProjectSession extends ProjectSessionOptions {
  config: ProjectConfig;
  executor: TestExecutor;
  progress: (message: string) => void;
  /** The suite that tests a source file. Throws an `InputError` if none can start. */
  findSuite(file: string): Promise<Suite>;
}

async function runProjectSession<T>(
  options: ProjectSessionOptions,
  task: TaskContext,
  use: (session: ProjectSession) => Promise<T>,
): Promise<T> {
  const { location, tree, files, overrides } = options;
  const { signal, onProgress: progress = () => undefined, onLog: log = () => undefined } = task;
  // Settings and suites are found from a change, so the project is described as a change of nothing.
  const change = { base: tree, candidate: tree, files: [] };
  const config = await readConfig(change, { mode: { kind: 'working-tree' }, overrides }, location.folder);
  const interpreters = new InterpreterFinder(location.root, config, signal);

  const toChangedFile = (path: string): ChangedFile & { kind: 'source' } => ({
    path,
    basePath: path,
    before: undefined,
    after: tree.readEntry(path),
    kind: 'source',
  });
  await parseChangedComponents({ ...change, files: files.map(toChangedFile) }, signal);

  const findSuite = async (path: string): Promise<Suite> => {
    const { suites, problems } = await detectSuites(change, [toChangedFile(path)], config, interpreters);
    const suite = suites.find(({ projects }) =>
      projects.some(({ language }) => language === detectLanguage(path)),
    );
    if (suite) return suite;
    const { text, fix } = problems[0] ?? describeFilesWithoutSuite([path]);
    throw new InputError(text, fix);
  };
  const settings = { timeoutMs: config.timeout * 1000, withheld: [], sourceFiles: files, log };
  const snapshot = await readProjectSnapshot(location.root, location.git, signal);
  return IsolatedCopy.borrow(snapshot, signal, (copy) =>
    use({ ...options, config, progress, findSuite, executor: new TestExecutor(copy, settings) }),
  );
}

export function withProjectSession<T>(
  options: ProjectSessionOptions,
  task: TaskContext,
  use: (session: ProjectSession) => Promise<T>,
): Promise<T> {
  return explainDiskErrors(runProjectSession(options, task, use), task.signal);
}
