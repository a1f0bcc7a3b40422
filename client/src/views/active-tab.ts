// Finds the files on disk that the active tab is about, whatever kind of editor it holds.
import path from 'node:path';
import * as vscode from 'vscode';
import { REPORT_SCHEME } from './report-provider';
import { PAGE_SCHEME } from './virtual-documents';

export interface TabContent {
  /** Empty for a tab without documents, such as the settings, and for one whose documents VS Code does not tell. */
  files: vscode.Uri[];
  /** The tab shows a version that git holds, such as the staged one, and not the working tree's. */
  isRevision: boolean;
}

/** The documents of a tab. A diff is about its right side, so that one comes first. */
type Documents = [shown: vscode.Uri, ...others: vscode.Uri[]];

export class ActiveTab implements vscode.Disposable {
  /** Every Markdown file that has been open in this window. */
  private readonly markdownFiles = new Map<string, vscode.Uri>();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly subscriptions: vscode.Disposable;
  readonly onDidChange = this.changed.event;

  constructor() {
    const fire = () => this.changed.fire();
    const addMarkdownFile = ({ languageId, uri }: vscode.TextDocument) => {
      if (languageId !== 'markdown') return;
      this.markdownFiles.set(uri.toString(), uri);
      fire();
    };
    vscode.workspace.textDocuments.forEach(addMarkdownFile);
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      vscode.window.tabGroups.onDidChangeTabs(fire),
      vscode.window.tabGroups.onDidChangeTabGroups(fire),
      vscode.window.onDidChangeActiveTextEditor(fire),
      vscode.workspace.onDidOpenTextDocument(addMarkdownFile),
    );
  }

  /** Undefined if no editor is open. The active text editor would not do: it can be the Output panel, or none. */
  read(): TabContent | undefined {
    const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
    if (!tab) return undefined;
    const documents =
      tab.input instanceof vscode.TabInputWebview
        ? this.findPreviewed(tab.input, tab.label)
        : listDocuments(tab.input);
    return {
      files: documents.flat().map(toFile),
      isRevision: documents.some(([shown]) => shown.scheme === 'git'),
    };
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  /** A preview's tab tells only the name of its file. The preview opens that file, so it is among these. */
  private findPreviewed({ viewType }: vscode.TabInputWebview, label: string): Documents[] {
    if (!viewType.endsWith('markdown.preview')) return [];
    return [...this.markdownFiles.values()]
      .filter((uri) => label.includes(path.posix.basename(uri.path)))
      .map((uri) => [uri]);
  }
}

/** Goes by the fields of the input, because the stable API has no classes for a merge or a diff of several files. */
function listDocuments(input: unknown): Documents[] {
  const { uri, modified, original, result, textDiffs } = Object(input) as Record<string, unknown>;
  if (Array.isArray(textDiffs)) {
    // VS Code lists neither added nor deleted files here.
    const focused = vscode.window.activeTextEditor?.document.uri;
    return textDiffs.length > 0 ? textDiffs.flatMap(listDocuments) : listDocuments({ uri: focused });
  }
  const [shown, ...others] = [uri, result, modified, original].filter((field) => field instanceof vscode.Uri);
  return shown ? [[shown, ...others]] : [];
}

function toFile(uri: vscode.Uri): vscode.Uri {
  if (uri.scheme === REPORT_SCHEME || uri.scheme === PAGE_SCHEME) return vscode.Uri.file(uri.query);
  // Git's documents, notebook cells and those of most extensions keep the path of their file.
  return uri.scheme === 'file' ? uri : uri.with({ scheme: 'file', query: '', fragment: '' });
}
