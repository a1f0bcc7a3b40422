// Reads an npm, pnpm or Yarn workspace: its packages, its task runner, and what is built before a package is tested.
import path from 'node:path/posix';
import picomatch from 'picomatch';
import { listDependencies, readPackageJson } from '../../../languages/javascript/project/package-json';
import { listFolderAndParents, type ProjectFiles } from '../../../model/project-files';
import { splitShellWords } from '../../process/shell-words';
import { asList, asTable } from '../recipes/recipe';
import { type PackageScripts, readWithCalledScripts, splitScript, startsRunner } from './scripts';
import {
  readJson,
  TASK_RUNNERS,
  type TaskRunner,
  type TaskSettings,
  type WorkspaceMember,
} from './task-runners';

export interface WorkspacePackage extends WorkspaceMember {
  scripts: PackageScripts;
  dependencies: string[];
  packageName: string | undefined;
}

export interface PackageTask {
  member: WorkspacePackage;
  task: string;
}

/** How the root's `test` script starts the task runner: `BEFORE turbo run TASKS -- AFTER`. */
export interface TaskRunnerCall {
  before: string[];
  tasks: string[];
  after: string[];
}

const BUILD_TASK = /^(build|compile|bundle|codegen|generate)/;
const PACKAGE_LAUNCHER = /^(npx|npm|pnpm|yarn|bunx?|exec|run)$/;

export class PackageWorkspace {
  readonly scripts: PackageScripts;
  readonly taskRunner: TaskRunner | undefined;
  private readonly settingsByTask = new Map<string, TaskSettings>();

  constructor(
    readonly folder: string,
    readonly members: WorkspacePackage[],
    private readonly project: ProjectFiles,
  ) {
    this.scripts = readPackageJson(folder, project).scripts ?? {};
    this.taskRunner = findTaskRunner(folder, project);
  }

  /** Undefined if the root's `test` script does not hand its tests to the task runner. */
  readTestCall(): TaskRunnerCall | undefined {
    const { taskRunner, scripts } = this;
    const steps = readWithCalledScripts(scripts.test ?? '', scripts)
      .split('\n')
      .flatMap(splitScript);
    const calls = steps.flatMap((step): TaskRunnerCall[] => {
      const words = splitShellWords(step);
      const start = words.indexOf(taskRunner?.name ?? '');
      if (!taskRunner || start < 0) return [];
      const end = words.includes('--', start) ? words.indexOf('--', start) : words.length;
      const tasks = taskRunner.readTasks(words.slice(start + 1, end)).filter((task) => this.isWanted(task));
      const before = words.slice(0, start).filter((word) => !PACKAGE_LAUNCHER.test(word));
      return tasks.some(isTestTask) ? [{ before, tasks, after: words.slice(end) }] : [];
    });
    const [first] = calls;
    return first && { ...first, tasks: [...new Set(calls.flatMap(({ tasks }) => tasks))] };
  }

  /** Of the tasks that the root's script names, only tests and builds are run. `test:knip` is neither. */
  private isWanted(task: string): boolean {
    if (task === 'test') return true;
    if (!isTestTask(task)) return BUILD_TASK.test(task);
    return this.members.some(({ scripts }) =>
      startsRunner(readWithCalledScripts(scripts[task] ?? '', scripts)),
    );
  }

  readSettings({ member, task }: PackageTask): TaskSettings {
    const key = `${member.folder}#${task}`;
    const settings =
      this.settingsByTask.get(key) ??
      (this.taskRunner?.readTaskSettings(task, member, this.folder, this.project) ?? []).map(asTable);
    this.settingsByTask.set(key, settings);
    return settings;
  }

  /** The tasks that the task runner runs before `start`, in their order. A task need not have a script. */
  listPrerequisites(start: PackageTask, seen = new Set<string>()): PackageTask[] {
    const dependsOn = this.readSettings(start).find((settings) => settings.dependsOn)?.dependsOn;
    return asList(dependsOn)
      .flatMap((entry) => this.resolveTask(entry, start.member))
      .flatMap((next) => {
        const key = `${next.member.folder}#${next.task}`;
        return seen.has(key) ? [] : [...this.listPrerequisites(next, seen.add(key)), next];
      });
  }

  /** `build` is the package's own task, `^build` that of its dependencies, and `core#build` that of `core`. */
  private resolveTask(entry: unknown, member: WorkspacePackage): PackageTask[] {
    const { target, projects, dependencies } = asTable(entry);
    const isOfDependencies = dependencies === true || projects === 'dependencies';
    const text = typeof entry === 'string' ? entry : `${isOfDependencies ? '^' : ''}${String(target)}`;
    const [, caret, owner, task = ''] = /^(\^)?(?:(.+)#)?(.*)$/.exec(text) ?? [];
    if (owner === '//') return [{ task, member: readMember(this.folder, this.project) }];
    const owners = owner ? [owner] : asList(projects).filter((name) => name !== 'self');
    const isOwner = ({ name, packageName = '' }: WorkspacePackage): boolean =>
      caret ? member.dependencies.includes(packageName) : owners.includes(name);
    return (caret || owners.length > 0 ? this.members.filter(isOwner) : [member]).map((each) => ({
      member: each,
      task,
    }));
  }
}

export const isTestTask = (task: string): boolean => /test|unit|spec|coverage/.test(task);

function findTaskRunner(folder: string, project: ProjectFiles): TaskRunner | undefined {
  const isRootConfig = (file: string): boolean =>
    project.isListed(file) && !asList(readJson(file, project).extends).includes('//');
  return TASK_RUNNERS.find(({ configFiles }) =>
    configFiles.some((name) => isRootConfig(path.join(folder, name))),
  );
}

export function readMember(folder: string, project: ProjectFiles): WorkspacePackage {
  const manifest = readPackageJson(folder, project);
  const names = [
    readJson(path.join(folder, 'project.json'), project).name,
    asTable(manifest.nx).name,
    manifest.name,
  ];
  return {
    folder,
    name: names.find((name) => typeof name === 'string') ?? '',
    packageName: manifest.name,
    scripts: { ...manifest.scripts },
    dependencies: listDependencies(manifest),
  };
}

async function readPackageGlobs(folder: string, project: ProjectFiles): Promise<string[]> {
  const { workspaces } = readPackageJson(folder, project);
  const pnpmText = project.readText(path.join(folder, 'pnpm-workspace.yaml'));
  // Loaded only now, since few projects need it.
  const pnpm: unknown = pnpmText && (await import('yaml')).parseDocument(pnpmText).toJS();
  return asList(asTable(pnpm).packages ?? asTable(workspaces).packages ?? workspaces).filter(
    (glob) => typeof glob === 'string',
  );
}

async function readWorkspace(folder: string, project: ProjectFiles): Promise<PackageWorkspace | undefined> {
  const globs = await readPackageGlobs(folder, project);
  if (globs.length === 0 && !findTaskRunner(folder, project)) return undefined;
  const toGlobs = (isExcluded: boolean): string[] =>
    globs
      .filter((glob) => glob.startsWith('!') === isExcluded)
      .map((glob) => path.join(glob.replace(/^!/, ''), 'package.json'));
  const isManifest = picomatch(toGlobs(false), { ignore: toGlobs(true) });
  const isMember = (file: string): boolean =>
    isManifest(path.relative(folder, file)) || project.isListed(path.join(file, '../project.json'));
  const members = project.paths
    .filter((file) => file.endsWith('/package.json') && path.dirname(file) !== folder && isMember(file))
    .map((file) => readMember(path.dirname(file), project));
  return new PackageWorkspace(folder, members, project);
}

/** Every package of a workspace asks for it. */
const workspacesByProject = new WeakMap<ProjectFiles, Map<string, Promise<PackageWorkspace | undefined>>>();

/** The workspace whose root or package `folder` is. */
export async function findWorkspace(
  folder: string,
  project: ProjectFiles,
): Promise<PackageWorkspace | undefined> {
  const known = workspacesByProject.get(project) ?? new Map<string, Promise<PackageWorkspace | undefined>>();
  workspacesByProject.set(project, known);
  for (const parent of listFolderAndParents(folder)) {
    if (!known.has(parent)) known.set(parent, readWorkspace(parent, project));
    const workspace = await known.get(parent);
    if (workspace && (parent === folder || workspace.members.some((member) => member.folder === folder)))
      return workspace;
  }
  return undefined;
}
