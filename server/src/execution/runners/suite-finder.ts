// Finds the suite that a folder belongs to, among the projects of one language.
import { detectLanguage } from '../../languages/detect-language';
import type { Change } from '../../model/change';
import { isInsideFolder } from '../../model/project-files';
import type { SuiteProject } from '../../model/run';
import type { LanguageId } from '../../model/test';
import { mayContainTests } from '../../workspace/files/path-patterns';
import { ProjectLayout } from '../../workspace/files/project-layout';
import type { InterpreterFinder } from './python/interpreter';
import { getToolchain } from './registry';
import type { DetectedCommand } from './runner-spec';

export interface FoundProject {
  project: SuiteProject;
  detected: DetectedCommand | undefined;
  testFiles: string[];
}

/** A project is judged by the paths inside it, whatever it is called itself. */
export function filterTestFiles(files: string[], projectFolder: string): string[] {
  return files.filter((file) => mayContainTests(file, projectFolder));
}

export class SuiteFinder {
  readonly layout: ProjectLayout;
  private readonly commandsByFolder = new Map<string, Promise<DetectedCommand | undefined>>();

  constructor(
    readonly language: LanguageId,
    private readonly change: Change,
    private readonly interpreters: InterpreterFinder,
  ) {
    this.layout = new ProjectLayout(language, change.candidate);
  }

  /** The nearest folder above `file` that has a suite. */
  async findSuiteFolder(file: string): Promise<string | undefined> {
    for (const folder of this.layout.listEnclosingProjects(file))
      if (await this.detect(folder)) return folder;
    return undefined;
  }

  async describe(folder: string): Promise<FoundProject> {
    const testFiles: string[] = [];
    for (const [inner, files] of this.layout.filesByProject) {
      const isOwn =
        isInsideFolder(`${inner}/`, folder) && ((await this.findSuiteFolder(`${inner}/_`)) ?? '.') === folder;
      if (isOwn) testFiles.push(...filterTestFiles(files, folder));
    }
    const detected = await this.detect(folder);
    return {
      project: { folder, language: this.language, runner: detected?.runner },
      detected,
      testFiles,
    };
  }

  private detect(folder: string): Promise<DetectedCommand | undefined> {
    const detected = this.commandsByFolder.get(folder) ?? this.tryRunners(folder);
    this.commandsByFolder.set(folder, detected);
    return detected;
  }

  /** Its own files, and those of the packages below it that have tests but no runner. */
  private async listSuiteFiles(folder: string): Promise<string[]> {
    const groups = [this.layout.filesByProject.get(folder) ?? []];
    for (const [inner, files] of this.layout.filesByProject) {
      const lacksRunner =
        inner !== folder &&
        isInsideFolder(inner, folder) &&
        filterTestFiles(files, folder).length > 0 &&
        !(await this.detect(inner));
      if (lacksRunner) groups.push(files);
    }
    return groups.flat();
  }

  private async tryRunners(folder: string): Promise<DetectedCommand | undefined> {
    const { language, layout, change } = this;
    const present = await this.listSuiteFiles(folder);
    const deleted = change.files
      .filter(
        ({ after, path }) =>
          !after && detectLanguage(path) === language && layout.findProjectFolder(path) === folder,
      )
      .map(({ path }) => path);
    const toolchain = getToolchain(language);
    // Looking for an interpreter is slow, and is of no use in a folder without a file in its language.
    if (toolchain.usesInterpreter && present.length + deleted.length === 0) return undefined;

    // A change that deletes the last test is still checked by the runner that had it.
    const hadTests =
      filterTestFiles(present, folder).length === 0 && filterTestFiles(deleted, folder).length > 0;
    const candidate = {
      folder,
      project: hadTests ? change.base : change.candidate,
      base: change.base,
      findProjectFolder: (file: string) => layout.findProjectFolder(file),
      files: present,
      testFiles: filterTestFiles(hadTests ? deleted : present, folder),
      python: toolchain.usesInterpreter ? await this.interpreters.findInterpreter(folder) : undefined,
    };
    return toolchain.detectSuite(candidate);
  }
}
