// Finds the projects in a repository, and the project that a file belongs to.
import path from 'node:path/posix';
import { detectLanguage } from '../../languages/detect-language';
import type { Language } from '../../languages/language';
import { LANGUAGES } from '../../languages/registry';
import { type ProjectFiles, listParentFolders } from '../../model/project-files';
import type { LanguageId } from '../../model/test';
import { isAuxiliaryPath, looksLikeTest } from './path-patterns';

/** A folder that is a project of one language, with the files in that language that belong to no project inside it. */
export interface SubProject {
  language: LanguageId;
  folder: string;
  files: string[];
}

/** The projects of one language. A project is the root or a folder with a manifest. */
export class ProjectLayout {
  /** Each source file is listed under its nearest project. */
  readonly filesByProject = new Map<string, string[]>([['.', []]]);
  private readonly language: Language;

  constructor(
    languageId: LanguageId,
    private readonly project: ProjectFiles,
  ) {
    this.language = LANGUAGES[languageId];
    for (const file of project.paths) {
      if (this.isManifest(file)) this.filesByProject.set(path.dirname(file), []);
    }
    for (const file of project.paths) {
      if (detectLanguage(file) === languageId) this.listFiles(this.findProjectFolder(file)).push(file);
    }
  }

  /** Lists the projects that hold `file`, nearest first. */
  listEnclosingProjects(file: string): string[] {
    return listParentFolders(file).filter((folder) => this.filesByProject.has(folder));
  }

  findProjectFolder(file: string): string {
    return this.listEnclosingProjects(file)[0] ?? '.';
  }

  private listFiles(folder: string): string[] {
    return this.filesByProject.get(folder) ?? [];
  }

  private isManifest(file: string): boolean {
    const { manifests, buildScript, packageMarker } = this.language;
    const name = path.basename(file);
    if (!manifests.includes(name)) return false;
    // A list of requirements for the tests or the docs does not make their folder a project.
    if (name.endsWith('.txt') && (looksLikeTest(file) || isAuxiliaryPath(file))) return false;
    const isOrdinaryModule =
      name === buildScript &&
      packageMarker !== undefined &&
      this.project.exists(path.join(file, '..', packageMarker));
    return !isOrdinaryModule;
  }
}
