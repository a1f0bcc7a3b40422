// Finds the repositories and the project folders of the workspace.
import path from 'node:path';
import * as vscode from 'vscode';
import { resolveRealPath, toRelativeIfInside, tryStat } from '../../../server/src/workspace/files/disk-paths';

/** The parts of the built-in Git extension's API that are used. */
interface GitApi {
  repositories: { rootUri: vscode.Uri }[];
  onDidOpenRepository: vscode.Event<unknown>;
  onDidCloseRepository: vscode.Event<unknown>;
}

interface GitExtension {
  enabled: boolean;
  getAPI(version: 1): GitApi;
}

const getGitExtension = () => vscode.extensions.getExtension<GitExtension>('vscode.git');

function getGitApi(): GitApi | undefined {
  const git = getGitExtension();
  return git?.isActive && git.exports.enabled ? git.exports.getAPI(1) : undefined;
}

const listFolderUris = () => (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri);
const listSourceControlRoots = () => (getGitApi()?.repositories ?? []).map(({ rootUri }) => rootUri);

/** The real path of the innermost repository that holds a file or folder. It needs neither git nor the server. */
export function findRepositoryRoot(file: string): string | undefined {
  for (let folder = resolveRealPath(file); ; folder = path.dirname(folder)) {
    // In a submodule or a linked worktree, `.git` is a file.
    const git = path.join(folder, '.git');
    if (tryStat(git)?.isFile() || tryStat(path.join(git, 'HEAD'))) return folder;
    if (folder === path.dirname(folder)) return undefined;
  }
}

/** Whether `root` lies in a workspace folder or contains one. */
export function isInWorkspace(root: string): boolean {
  return listFolderUris()
    .map(({ fsPath }) => resolveRealPath(fsPath))
    .some((folder) => (toRelativeIfInside(root, folder) ?? toRelativeIfInside(folder, root)) !== undefined);
}

/**
 * The file itself if it is in a workspace folder, or else a workspace folder of the same repository, whose settings
 * then apply. Undefined for any other file, which the user has not trusted.
 */
export function toWorkspaceTarget(file: vscode.Uri): vscode.Uri | undefined {
  if (vscode.workspace.getWorkspaceFolder(file)) return file;
  const root = findRepositoryRoot(file.fsPath);
  if (!root || !isInWorkspace(root)) return undefined;
  return listFolderUris().find(({ fsPath }) => findRepositoryRoot(fsPath) === root) ?? vscode.Uri.file(root);
}

/** The roots of the workspace folders' repositories and of those that Source Control found in the workspace. */
export function listRepositoryRoots(): string[] {
  return [...listFolderUris(), ...listSourceControlRoots()]
    .flatMap(({ fsPath }) => findRepositoryRoot(fsPath) ?? [])
    .filter(isInWorkspace);
}

/** Source Control finds its repositories some time after the window has opened. */
export function onDidChangeRepositories(listener: () => void): vscode.Disposable {
  const subscriptions = [vscode.workspace.onDidChangeWorkspaceFolders(listener)];
  const subscribe = () => {
    const git = getGitApi();
    if (git) subscriptions.push(git.onDidOpenRepository(listener), git.onDidCloseRepository(listener));
    listener();
  };
  // Without Source Control, the workspace folders and the files in view still tell which repositories there are.
  getGitExtension()
    ?.activate()
    .then(subscribe, () => undefined);
  return new vscode.Disposable(() => void vscode.Disposable.from(...subscriptions).dispose());
}

/**
 * The workspace folders. A folder that only contains repositories is replaced by those that Source Control
 * found in it.
 */
export function listProjectFolders(): vscode.Uri[] {
  const roots = listSourceControlRoots();
  const isBelow = (outer: vscode.Uri, inner: vscode.Uri) =>
    Boolean(toRelativeIfInside(outer.fsPath, inner.fsPath));
  const outermost = roots.filter((root) => !roots.some((other) => isBelow(other, root)));
  return listFolderUris().flatMap((uri) => {
    const contained = outermost.filter((root) => isBelow(uri, root));
    return contained.length > 0 ? contained : uri;
  });
}
