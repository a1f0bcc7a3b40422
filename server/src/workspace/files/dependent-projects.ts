// Finds the projects of a repository whose suites could notice a change in another project, in any language. A parsed
// import makes a dependency, and so does a mention in a manifest or a string, since a missed one is a suite not run.
import path from 'node:path/posix';
import { LANGUAGES } from '../../languages/registry';
import { groupBy } from '../../model/group-by';
import { memoizeByKey } from '../../model/memoize';
import { isInsideFolder, type ProjectFiles } from '../../model/project-files';
import { escapeRegExp } from '../../model/strings';
import { ImportGraph } from '../imports/import-graph';
import { isAuxiliaryPath, isFixture, looksLikeTest } from './path-patterns';
import type { SubProject } from './project-layout';

const SETTINGS_FILE =
  /(?<!lock)\.(jsonc?|toml|cfg|ini)$|(requirements|constraints).*\.(txt|in)$|(^|\/)Pipfile$/;
const NEVER_MATCHES = '$^.';

const joinAlternatives = (words: string[]): string =>
  `(${[...new Set(words)].map(escapeRegExp).join('|') || NEVER_MATCHES})`;

/** The ways in which other code may refer to one project. */
class ProjectReferences {
  private readonly names: string[];
  /** `shop` or `core`, for a package `shop` in the folder `libs/core`. */
  private readonly word: RegExp;
  /** `'../core/data'`, `"cd libs/core"` */
  private readonly pathInString: RegExp;
  /** `'shop.apps.Config'`, `"python -m shop"` */
  private readonly nameInString: RegExp;
  /** `Shop>=1`, `"file:../core"` */
  private readonly inManifest: RegExp;
  /** The word, or the name of one of the project's source files. */
  private readonly inCommand: RegExp;

  constructor(
    private readonly target: SubProject,
    private readonly graph: ImportGraph,
  ) {
    const { folder, language, files } = target;
    const sources = files.filter((file) => {
      const inProject = path.relative(folder, file);
      return !looksLikeTest(inProject) && !isAuxiliaryPath(inProject);
    });
    this.names = LANGUAGES[language].imports.scanner.listProjectNames(folder, sources, graph.project);
    const name = joinAlternatives(this.names);
    const folderName = joinAlternatives(folder === '.' ? [] : [path.basename(folder)]);
    const fileName = joinAlternatives(sources.map((file) => path.basename(file)));
    const lastFolders = folder.includes('/')
      ? escapeRegExp(folder.split('/').slice(-2).join('/'))
      : `${folderName}/\\w*`;
    const folderPath = `((?<![\\w@-]|[\\w-]/)(\\./)?${lastFolders}|\\.\\./([\\w.-]+/)*${folderName})(?![\\w-])`;

    this.word = new RegExp(`(?<!\\w)(${name}|${folderName})(?!\\w)`);
    this.pathInString = new RegExp(`['"\`]([^'"\`\\n]*[\\s=])?${folderPath}`);
    this.nameInString = new RegExp(`['"\`]${name}['"\`./:]|(-m|import|from) ${name}\\b`);
    // Package indexes ignore case, and take `-`, `_` and `.` for one another.
    const distribution = name.replace(/[-_]|\\\./g, '[-_.]');
    this.inManifest = new RegExp(`(?<![\\w@/.-])${distribution}(?![\\w-])|${folderPath}`, 'i');
    this.inCommand = new RegExp(`${this.word.source}|\\b${fileName}`);
  }

  /** `settings` are the files of settings in the project's own folder. */
  async isUsedBy({ folder, language, files }: SubProject, settings: string[]): Promise<boolean> {
    const readText = (file: string): string => this.graph.project.readText(file) ?? '';
    const isNested = isInsideFolder(folder, this.target.folder);
    const leadsOutside = (file: string): boolean =>
      isNested && referencesOutsideFolder(file, readText(file), folder);
    const { startsProcess, loadsModuleByName } = LANGUAGES[language];
    if (language !== this.target.language) {
      return files.some(
        (file) =>
          startsProcess.test(readText(file)) && (this.inCommand.test(readText(file)) || leadsOutside(file)),
      );
    }
    // The root's manifest lists its workspaces without depending on them.
    const manifests = folder === '.' ? [] : settings;
    if (manifests.some((file) => this.inManifest.test(readText(file)) || leadsOutside(file))) return true;
    for (const file of files) {
      if (leadsOutside(file)) return true;
      const text = readText(file);
      if (!this.word.test(text)) continue;
      const loadsByName =
        (startsProcess.test(text) || loadsModuleByName.test(text)) && this.nameInString.test(text);
      if (loadsByName || this.pathInString.test(text) || (await this.isImportedBy(file))) return true;
    }
    return false;
  }

  private async isImportedBy(file: string): Promise<boolean> {
    const namesProject = (specifier: string): boolean =>
      this.names.some(
        (name) =>
          specifier === name || (specifier.startsWith(name) && /[./]/.test(specifier.charAt(name.length))),
      );
    return (await this.graph.readImports(file)).some(
      (entry) =>
        namesProject(entry.specifier) ||
        (this.word.test([entry.specifier, ...entry.names].join()) &&
          this.graph.resolve(entry, file).some((imported) => this.target.files.includes(imported))),
    );
  }
}

/** Whether a string in `file` is a relative path that leads out of `folder`. */
function referencesOutsideFolder(file: string, text: string, folder: string): boolean {
  return [...text.matchAll(/['"](?:file:|link:)?(\.\.(?:\/[^'"\n]*)?)['"]/g)].some(
    ([, relative = '']) => !isInsideFolder(`${path.join(file, '..', relative).replace(/\/$/, '')}/`, folder),
  );
}

export class DependentProjectFinder<Project extends SubProject> {
  private readonly graph: ImportGraph;
  private readonly directDependents = new Map<Project, Promise<Project[]>>();
  private settingsByFolder: Map<string, string[]> | undefined;

  constructor(
    private readonly projects: Project[],
    tree: ProjectFiles,
  ) {
    this.graph = new ImportGraph({
      paths: tree.paths,
      isListed: (file) => tree.isListed(file),
      exists: (file) => tree.exists(file),
      // Each file is searched once for every project that is affected.
      readText: memoizeByKey((file) => tree.readText(file)),
    });
  }

  /** Returns `start` and the projects that depend on it, directly or indirectly. */
  async addDependents(start: Project): Promise<Project[]> {
    const found = new Set([start]);
    for (const project of found) {
      const dependents = this.directDependents.get(project) ?? this.findDirectDependents(project);
      this.directDependents.set(project, dependents);
      for (const dependent of await dependents) found.add(dependent);
    }
    return [...found];
  }

  private async findDirectDependents(target: Project): Promise<Project[]> {
    // A project among a suite's fixtures is the input of a test.
    const candidates = this.projects.filter(
      (other) =>
        other !== target &&
        (other.folder !== '.' || other.files.length > 0) &&
        !isFixture(`${other.folder}/`),
    );
    if (candidates.length === 0) return [];
    this.settingsByFolder ??= groupBy(
      this.graph.project.paths.filter((file) => SETTINGS_FILE.test(file)),
      (file) => path.dirname(file.replace(/requirements\/(?=[^/]*$)/, '')),
    );
    const references = new ProjectReferences(target, this.graph);
    const dependents: Project[] = [];
    for (const candidate of candidates) {
      const settings = this.settingsByFolder.get(candidate.folder) ?? [];
      if (await references.isUsedBy(candidate, settings)) dependents.push(candidate);
    }
    return dependents;
  }
}
