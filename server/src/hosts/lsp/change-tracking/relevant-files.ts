// Tells which files of one repository could affect its verdict, without starting git.
import { createUsedByTestsCheck } from '../../../features/live/change-fingerprint';
import type { ProjectTree } from '../../../model/change';
import { isInsideFolder } from '../../../model/project-files';
import { createDiskTree } from '../../../workspace/files/disk-tree';
import { createNeutralFileMatcher } from '../../../workspace/files/neutral-files';
import { isVerdictRulesFile } from '../../../workspace/files/path-patterns';
import { FLAGS_FOLDER } from '../../../workspace/store/flag-store';
import { isGitIgnored } from './gitignore-matcher';

export function isFlagsFolderOrParent(folder: string): boolean {
  return folder === FLAGS_FOLDER || isInsideFolder(FLAGS_FOLDER, folder);
}

/** Flags and verdict.json count even if git ignores them. A flag is written through a temporary file, which does not. */
function holdsRules(file: string): boolean {
  return isFlagsFolderOrParent(file) || (isVerdictRulesFile(file) && file.endsWith('.json'));
}

export class RelevantFiles {
  /** The files that the last complete run was seen to use. */
  usedFiles: ReadonlySet<string> = new Set();
  private project: ProjectTree;
  private ignoreGlobs: string[] = [];
  private isUsedByTests: (file: string) => boolean;
  /** Cached, because deciding that a file is neutral can take a search through the tests. */
  private readonly affectsVerdictCache = new Map<string, boolean>();

  constructor(private readonly root: string) {
    this.project = createDiskTree(root);
    this.isUsedByTests = createUsedByTestsCheck(this.project);
  }

  setProject(project: ProjectTree, ignoreGlobs: string[]): void {
    if (project === this.project) return;
    this.project = project;
    this.ignoreGlobs = ignoreGlobs;
    this.isUsedByTests = createUsedByTestsCheck(project);
    this.affectsVerdictCache.clear();
  }

  /** Whether a comparison sees the file. One that git tracks is seen even if an ignore rule matches it. */
  isCompared(file: string): boolean {
    return this.project.isListed(file) || holdsRules(file) || !isGitIgnored(this.root, file);
  }

  /** This can be true of a git-ignored file too, such as `.env`, since the tests run with those. */
  affectsVerdict(file: string): boolean {
    if (this.usedFiles.has(file)) return true;
    const affectsVerdict = this.affectsVerdictCache.get(file) ?? this.decideAffectsVerdict(file);
    this.affectsVerdictCache.set(file, affectsVerdict);
    return affectsVerdict;
  }

  private decideAffectsVerdict(file: string): boolean {
    // git opens a commit message or a rebase plan in the editor.
    if (file.split('/').includes('.git')) return false;
    if (holdsRules(file)) return true;
    return !createNeutralFileMatcher(this.project, this.ignoreGlobs)(file) || this.isUsedByTests(file);
  }
}
