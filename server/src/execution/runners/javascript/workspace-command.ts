// Gives a package's tests the builds that its workspace makes for them: through turbo or nx, or else by their scripts.
import path from 'node:path/posix';
import { readPackageJson } from '../../../languages/javascript/project/package-json';
import { formatList } from '../../../model/strings';
import { isAuxiliaryPath } from '../../../workspace/files/path-patterns';
import { formatSteps, readShellSteps } from '../recipes/shell-steps';
import type { DetectedCommand, ProjectFolder, SharedCommand } from '../runner-spec';
import { findPackageManager, isProgramInstalled } from './package-manager';
import {
  listBuildSteps,
  OUTSIDE_EFFECT,
  readWithCalledScripts,
  splitEndToEndSteps,
  splitScript,
  startsRunner,
} from './scripts';
import { findExecutorCommand, type TaskRunner } from './task-runners';
import {
  findWorkspace,
  isTestTask,
  readMember,
  type PackageTask,
  type PackageWorkspace,
  type WorkspacePackage,
} from './workspace';

type Build = [folder: string, command: string];

const quoteFolder = (folder: string): string => (/^[\w@./-]+$/.test(folder) ? folder : `"${folder}"`);

/** Runs each command in its own folder, starting from `start`. */
function joinCommands(commands: Build[], start: string): string {
  return commands
    .flatMap(([folder, command], index) => {
      const move = path.relative(commands[index - 1]?.[0] ?? start, folder);
      return move ? [`cd ${quoteFolder(move)}`, command] : command;
    })
    .join(' && ');
}

/** Whether a task would drive a browser, or act outside the project. */
function isUnwanted(workspace: PackageWorkspace, packageTask: PackageTask): boolean {
  const { scripts } = packageTask.member;
  const script = scripts[packageTask.task] ?? '';
  const commands = workspace
    .readSettings(packageTask)
    .map(({ command, options }) => JSON.stringify([command, options]));
  return (
    splitEndToEndSteps(script, scripts).endToEnd.length > 0 ||
    OUTSIDE_EFFECT.test(readWithCalledScripts(script, scripts) + commands.join())
  );
}

class WorkspaceTests {
  private readonly call: ReturnType<PackageWorkspace['readTestCall']>;
  private readonly tasks: string[];
  private readonly rootBuilds: string[];

  constructor(
    private readonly workspace: PackageWorkspace,
    private readonly projectFolder: ProjectFolder,
  ) {
    this.call = workspace.readTestCall();
    this.tasks = this.call?.tasks ?? ['test'];
    this.rootBuilds = listBuildSteps(workspace.scripts);
  }

  planPackage(member: WorkspacePackage, detected: DetectedCommand): DetectedCommand {
    const { workspace, tasks, call } = this;
    const prerequisites = this.listPrerequisites(member);
    const runner = this.findUsableRunner();
    const hasTask = (task: string): boolean => task in member.scripts || this.mayInferTask(member, task);
    // Beside observed runners, the files of an unknown one would count as not run.
    const canShare = runner && member.name && (detected.runner !== undefined || runner.infersTasks);
    if (
      canShare &&
      !this.findExecutorCommand(member) &&
      tasks.filter(isTestTask).some(hasTask) &&
      !this.isExcluded(member)
    ) {
      const isNeeded =
        prerequisites.some(({ member: other, task }) => runner.infersTasks || task in other.scripts) ||
        [...this.rootBuilds, ...(call?.before ?? []), ...(call?.after ?? [])].length > 0 ||
        tasks.some((task) => task !== 'test' && hasTask(task));
      return { ...detected, shared: this.share(runner, member.name, isNeeded) };
    }

    const manager = findPackageManager(this.projectFolder);
    const builds = [
      ...this.rootBuilds.map((step): Build => [workspace.folder, step]),
      ...prerequisites
        .filter((each) => !isTestTask(each.task) && !isUnwanted(workspace, each))
        .flatMap(({ member: other, task }): Build[] => {
          if (task in other.scripts) return [[other.folder, `${manager} run ${task}`]];
          const isDeclared = runner?.infersTasks && this.mayInferTask(other, task);
          return isDeclared ? [[workspace.folder, `${runner.name} run ${other.name}:${task}`]] : [];
        }),
    ];
    if (builds.length === 0) return detected;
    const sources = [...(this.rootBuilds.length > 0 ? ['package.json'] : []), ...this.listConfigFiles()];
    return {
      ...detected,
      command: joinCommands([...builds, [member.folder, detected.command]], member.folder),
      note: `The builds before the tests come from ${formatList(sources.map((name) => path.join(workspace.folder, name)))}.`,
    };
  }

  /** The root's suite is that of all packages, if its `test` script only hands them to the task runner. */
  planRoot(detected: DetectedCommand | undefined): DetectedCommand | undefined {
    const { workspace, call } = this;
    const runner = this.findUsableRunner();
    if (!runner) return detected;
    const { scripts } = workspace;
    const hasOwnTests = splitScript(scripts.test).some((step) =>
      startsRunner(readWithCalledScripts(step, scripts)),
    );
    // The projects of nx need no package.json, and then belong to the root.
    const parts = hasOwnTests
      ? []
      : this.listRootProjects().flatMap((member) => this.findExecutorCommand(member) ?? []);
    if (parts[0]) {
      const note = 'The test commands come from the project.json files of nx.';
      return {
        command: parts.map(({ command }) => command).join(' && '),
        runner: parts[0].runner,
        parts,
        note,
      };
    }
    const isInferred = !detected && runner.infersTasks;
    if (hasOwnTests || !(call || isInferred)) return detected;
    const shared = this.share(runner, undefined, true);
    return { runner: undefined, ...detected, command: shared.formatCommand(undefined), shared };
  }

  private listRootProjects(): WorkspacePackage[] {
    const { project, findProjectFolder } = this.projectFolder;
    return project.paths
      .filter(
        (file) => path.basename(file) === 'project.json' && findProjectFolder(file) === this.workspace.folder,
      )
      .map((file) => readMember(path.dirname(file), project));
  }

  private findExecutorCommand(member: WorkspacePackage): ReturnType<typeof findExecutorCommand> {
    const { workspace } = this;
    const settings = workspace.readSettings({ member, task: 'test' });
    return findExecutorCommand(settings, path.relative(workspace.folder, member.folder) || '.');
  }

  private listConfigFiles(): string[] {
    const { taskRunner, folder } = this.workspace;
    return (taskRunner?.configFiles ?? []).filter((name) =>
      this.projectFolder.project.isListed(path.join(folder, name)),
    );
  }

  private mayInferTask(member: WorkspacePackage, task: string): boolean {
    const { workspace, projectFolder } = this;
    const config = projectFolder.project.readText(path.join(workspace.folder, 'nx.json')) ?? '';
    const isDeclared = workspace
      .readSettings({ member, task })
      .some(({ executor, command }) => executor ?? command);
    return isDeclared || (task === 'test' && /"@nx\/(jest|vite|vitest)(\/plugin)?"/.test(config));
  }

  /** With the tasks that the root's script names beside the tests, as in `turbo run build test`. */
  private listPrerequisites(member: WorkspacePackage): PackageTask[] {
    const seen = new Set<string>();
    return this.tasks.flatMap((task) => [
      ...this.workspace.listPrerequisites({ member, task }, seen),
      ...(isTestTask(task) ? [] : [{ member, task }]),
    ]);
  }

  private isExcluded(member: WorkspacePackage): boolean {
    const all = [...this.listPrerequisites(member), ...this.tasks.map((task) => ({ member, task }))];
    return all.some((each) => isUnwanted(this.workspace, each));
  }

  /** A task runner starts each script through the workspace's package manager. */
  private findUsableRunner(): TaskRunner | undefined {
    const { workspace, projectFolder } = this;
    const { taskRunner, folder } = workspace;
    const root = { ...projectFolder, folder };
    const declared = /^\w+/.exec(
      JSON.stringify(readPackageJson(folder, root.project).packageManager ?? '').slice(1),
    )?.[0];
    const programs = [taskRunner?.name, declared ?? findPackageManager(root, () => true)];
    return programs.every((name) => name && isProgramInstalled(name, root)) ? taskRunner : undefined;
  }

  private share(runner: TaskRunner, member: string | undefined, isNeeded: boolean): SharedCommand {
    const { workspace, call, tasks, rootBuilds } = this;
    const { folder } = workspace;
    const { project } = this.projectFolder;
    const formatCommand = (only: string[] | undefined): string => {
      const excluded = workspace.members
        .filter((each) => each.name && (isAuxiliaryPath(`${each.folder}/`) || this.isExcluded(each)))
        .map(({ name }) => name);
      const { version = '' } = readPackageJson(path.join(folder, 'node_modules', runner.name), project) as {
        version?: string;
      };
      const waitsForTests = workspace.members.some((each) =>
        this.listPrerequisites(each).some(({ task }) => isTestTask(task)),
      );
      const { words = [], variables = {} } =
        readShellSteps(
          [...(call?.before ?? []), runner.name].join(' '),
          { folder, variables: {} },
          { project, environment: {} },
        )[0] ?? {};
      const args = [
        ...runner.formatArguments(tasks, { only, excluded, version, waitsForTests }),
        ...(call?.after ?? []),
      ];
      return [...rootBuilds, formatSteps([{ words: [...words, ...args], folder, variables }], folder)].join(
        ' && ',
      );
    };
    const source = path.join(folder, this.listConfigFiles()[0] ?? '');
    return {
      folder,
      member,
      isNeeded,
      formatCommand,
      note: `The tests and their builds come from ${source}, with its caches off.`,
    };
  }
}

/** `detected` is the command that the folder has by itself. */
export async function planInWorkspace(
  projectFolder: ProjectFolder,
  detected: DetectedCommand | undefined,
): Promise<DetectedCommand | undefined> {
  const workspace = await findWorkspace(projectFolder.folder, projectFolder.project);
  if (!workspace) return detected;
  const tests = new WorkspaceTests(workspace, projectFolder);
  const member = workspace.members.find(({ folder }) => folder === projectFolder.folder);
  if (!member) return tests.planRoot(detected);
  return detected && !detected.isEndToEnd ? tests.planPackage(member, detected) : detected;
}
