// Compares the project as an earlier run found it with the project now, and says which results the difference touches.
// Native code reads files unobserved. So a changed file that no process used is harmless only if it is of a kind that
// native code has no use for: a name is needed beside the observation, and never replaces it.
import path from 'node:path/posix';
import { detectLanguage } from '../../languages/detect-language';
import type { ProjectTree } from '../../model/change';
import { memoizeByKey } from '../../model/memoize';
import { listFolderAndParents } from '../../model/project-files';
import { escapeRegExp } from '../../model/strings';
import type { LanguageId } from '../../model/test';
import {
  hasTestName,
  isProse,
  isTestSupportFile,
  isVerdictRulesFile,
} from '../../workspace/files/path-patterns';
import { TOOLCHAINS } from '../runners/registry';
import { stampOutsidePath } from './outside-inputs';
import type { InputSet, RunInputs } from './run-inputs';
import { FOLDER_DIGEST, type TreeDigests } from './tree-digester';

export interface ProjectState {
  files: TreeDigests;
  callerVariables: Map<string, string>;
}

/** Node's own SQLite opens its files unobserved. */
const NODE_DATABASE = 'node:sqlite';
/** Vite replaces it with the files that match, in its main process. */
const GLOB_IMPORT = 'import.meta.glob';

/** Code that calls one of these has it read any of the project's files, unobserved. */
const NATIVE_BUNDLER = String.raw`(from |\()['"](esbuild|rolldown|tsup|tsdown|@swc/core|@rspack/core)['"]`;

function listDifferingKeys(before: Map<string, string>, now: Map<string, string>): string[] {
  const changed = [...now].filter(([key, value]) => before.get(key) !== value).map(([key]) => key);
  return [...changed, ...[...before.keys()].filter((key) => !now.has(key))];
}

export class InputChanges {
  /** The files and folders that were edited, added or removed. */
  readonly paths: string[];
  private readonly hasOtherSearchPath: boolean;
  /** Whether a file's text shows that it depends on something that has changed, or that cannot be compared. */
  private readonly namesChangedInput: (file: string) => boolean;
  private readonly stampListing = memoizeByKey((folder) => stampOutsidePath(folder, true));
  private readonly stampPath = memoizeByKey((file) => stampOutsidePath(file, false));

  /** The changes to `excusedPaths` are left out. */
  constructor(
    private readonly before: ProjectState,
    private readonly now: ProjectState,
    tree: ProjectTree,
    excusedPaths: string[] = [],
  ) {
    this.paths = listDifferingKeys(before.files, now.files).filter((file) => !excusedPaths.includes(file));
    const variables = listDifferingKeys(before.callerVariables, now.callerVariables);
    this.hasOtherSearchPath = variables.includes('PATH');
    const pattern = new RegExp(
      [
        NODE_DATABASE,
        ...(this.paths.length > 0 ? [NATIVE_BUNDLER] : []),
        ...variables.map((name) => `\\b${escapeRegExp(name)}\\b`),
        ...(this.paths.some((file) => !this.isEdited(file)) ? [escapeRegExp(GLOB_IMPORT)] : []),
      ].join('|'),
    );
    this.namesChangedInput = memoizeByKey(
      (file) => !isProse(file) && pattern.test(tree.readText(file) ?? ''),
    );
  }

  /** `paths` are the changes to look at. */
  affects(inputs: InputSet, paths = this.paths): boolean {
    const { read, checked, listed, outside, searchedPath, unobservable } = inputs;
    const isListed = (file: string): boolean =>
      listFolderAndParents(path.dirname(file)).some((folder) => listed.has(folder));
    return (
      unobservable !== undefined ||
      (searchedPath && this.hasOtherSearchPath) ||
      paths.some(
        (file) => read.has(file) || (!this.isEdited(file) && (checked.has(file) || isListed(file))),
      ) ||
      [...outside.values()].some(
        (each) => (each.isListed ? this.stampListing : this.stampPath)(each.path) !== each.stamp,
      ) ||
      [...read].some(this.namesChangedInput)
    );
  }

  /** Whether no change could matter to a run in these languages, unless the run was seen to use the path. */
  isHarmlessIfUnused(languages: Set<LanguageId>): boolean {
    return this.paths.every((file) => {
      const language = detectLanguage(file);
      // A new or deleted file is never harmless: a glob in the command may match it, unobserved.
      return (
        this.isEdited(file) &&
        (language ? !languages.has(language) : isProse(file) || isVerdictRulesFile(file))
      );
    });
  }

  /** The test files that no change can affect, if each runs on its own. */
  listUnaffectedTestFiles({ shared, setUp, byTestFile, skippable }: RunInputs): string[] {
    const ofTests = [...byTestFile.values()];
    const isTestFile = (file: string): boolean => hasTestName(file) || isTestSupportFile(file);
    const isTraceable = (file: string): boolean => {
      if (TOOLCHAINS.some(({ startupFile }) => startupFile.test(file))) return false;
      // Any other new or missing file may change how an import resolves, which runners cache for all test files.
      if (!this.isEdited(file)) return isTestFile(file) || this.isFolder(file);
      if (detectLanguage(file) || isProse(file) || isVerdictRulesFile(file)) return true;
      return ofTests.some(({ read }) => read.has(file));
    };
    // The runner lists folders to find the tests, and reads each for its options. It does so again in each run.
    const isReadForTestDiscovery = (file: string): boolean =>
      byTestFile.has(file)
        ? hasTestName(file)
        : !shared.read.has(file) && (hasTestName(file) || this.isFolder(file) || file.endsWith('.snap'));
    if (
      !this.paths.every(isTraceable) ||
      this.affects(setUp) ||
      this.affects(
        shared,
        this.paths.filter((file) => !isReadForTestDiscovery(file)),
      )
    )
      return [];
    return [...byTestFile]
      .filter(([file, own]) => skippable.has(file) && !this.affects(own))
      .map(([file]) => file);
  }

  private isFolder(file: string): boolean {
    return [this.before, this.now].every(({ files }) => (files.get(file) ?? FOLDER_DIGEST) === FOLDER_DIGEST);
  }

  isEdited(file: string): boolean {
    return this.before.files.has(file) && this.now.files.has(file);
  }
}
