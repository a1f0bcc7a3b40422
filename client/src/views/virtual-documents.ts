// Provides read-only documents for text that the server returned once, such as a diagnosis or a mutant.
import * as vscode from 'vscode';
import { findRepositoryRoot } from '../server/workspace-folders';

export const PAGE_SCHEME = 'verdict-page';

const texts = new Map<string, string>();
const changed = new vscode.EventEmitter<vscode.Uri>();

export function registerVirtualDocuments(): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(PAGE_SCHEME, {
    onDidChange: changed.event,
    provideTextDocumentContent: (uri) =>
      texts.get(uri.toString()) ?? 'This text is from an earlier window. Run the command again.\n',
  });
}

/**
 * Replaces any document of that name in the repository of `subject`, the URI of the file or folder that the text is
 * about. The name's extension selects the grammar.
 */
export function setVirtualDocument(name: string, text: string, subject: string): vscode.Uri {
  const file = vscode.Uri.parse(subject).fsPath;
  const query = findRepositoryRoot(file) ?? file;
  const uri = vscode.Uri.from({ scheme: PAGE_SCHEME, path: `/${name}`, query });
  texts.set(uri.toString(), text);
  changed.fire(uri);
  return uri;
}
