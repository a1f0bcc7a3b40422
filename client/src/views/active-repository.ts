// Decides which repository is in view. The status bar, the Verdict view and the commands all follow this.
import path from 'node:path';
import * as vscode from 'vscode';
import type { RepositoryStatus } from '../../../server/src/hosts/lsp/protocol';
import type { StatusStore } from '../server/status-store';
import {
  findRepositoryRoot,
  listRepositoryRoots,
  onDidChangeRepositories,
  toWorkspaceTarget,
} from '../server/workspace-folders';
import { ActiveTab } from './active-tab';

export interface RepositoryInView {
  /** Undefined if what is in view belongs to no repository of the workspace, or to several. */
  status: RepositoryStatus | undefined;
  /** The file or folder that a command applies to. Undefined if no file is in view, or as for `status`. */
  target: vscode.Uri | undefined;
  showsFiles: boolean;
  showsRevision: boolean;
  /** The workspace has several repositories, so a verdict must name its own. */
  hasSeveral: boolean;
  getName: (root: string) => string;
}

export class ActiveRepository implements vscode.Disposable {
  private readonly tab = new ActiveTab();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly subscriptions: vscode.Disposable;
  /** Fires when another repository may be in view. A change of a status does not fire it. */
  readonly onDidChange = this.changed.event;

  constructor(private readonly statuses: StatusStore) {
    const fire = () => this.changed.fire();
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      this.tab,
      this.tab.onDidChange(fire),
      onDidChangeRepositories(fire),
    );
  }

  read(): RepositoryInView {
    const content = this.tab.read();
    const files = content?.files ?? [];
    const target = findCommonTarget(files);
    const rootInView = target && findRepositoryRoot(target.fsPath);
    const verifiedRoots = this.statuses.all.map(({ root }) => findRepositoryRoot(root) ?? root);
    const roots = new Set([...listRepositoryRoots(), ...verifiedRoots, ...(rootInView ? [rootInView] : [])]);
    const hasSeveral = roots.size > 1;

    let status = target && this.statuses.findContaining(target);
    if (rootInView) status ??= { root: rootInView, state: 'idle' };
    // A tab that does not tell its files may show those of any repository.
    if (files.length === 0 && !(content && hasSeveral)) status = this.statuses.all.at(-1);
    return {
      status,
      target,
      showsFiles: files.length > 0,
      showsRevision: content?.isRevision ?? false,
      hasSeveral,
      getName: (root) => findShortestName(root, [...roots]),
    };
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}

/** Undefined unless the files that are in the workspace all belong to one repository. */
function findCommonTarget(files: vscode.Uri[]): vscode.Uri | undefined {
  // A diff can have thousands of files, so one of each folder is looked up.
  const samples = new Map(files.map((file) => [path.dirname(file.fsPath), file]));
  const targets = [...samples.values()].flatMap((file) => toWorkspaceTarget(file) ?? []);
  const roots = new Set(targets.map(({ fsPath }) => findRepositoryRoot(fsPath)));
  return roots.size === 1 ? targets[0] : undefined;
}

/** The folder's name, with as many of its parents as it takes to tell it from the other roots. */
function findShortestName(root: string, roots: string[]): string {
  const others = roots.filter((other) => other !== root);
  const getEnd = (folder: string, count: number) => folder.split(path.sep).slice(-count).join('/');
  let count = 1;
  while (others.some((other) => getEnd(other, count) === getEnd(root, count))) count++;
  return getEnd(root, count);
}
