// Provides each repository's text report as a read-only document, with links, and updates it with each result.
import path from 'node:path';
import * as vscode from 'vscode';
import type { ReportDocument, ShowLocationCommand } from '../../../server/src/hosts/lsp/protocol';
import { showReportBeside } from './editor-columns';
import type { ServerConnection } from '../server/server-connection';
import type { StatusStore } from '../server/status-store';

export const REPORT_SCHEME = 'verdict-report';

/** The extension in the name selects the grammar. */
function toReportUri(root: string): vscode.Uri {
  return vscode.Uri.from({
    scheme: REPORT_SCHEME,
    path: `/${path.basename(root)}.verdict-report`,
    query: root,
  });
}

export function showReport(root: string): Promise<void> {
  return showReportBeside(toReportUri(root));
}

export function registerReportProvider(server: ServerConnection, statuses: StatusStore): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  const fetchReport = (uri: vscode.Uri) => server.sendRequest('verdict/report', { root: uri.query });

  return vscode.Disposable.from(
    changed,
    statuses.onDidChange((root) => changed.fire(toReportUri(root))),
    vscode.workspace.registerTextDocumentContentProvider(REPORT_SCHEME, {
      onDidChange: changed.event,
      async provideTextDocumentContent(uri) {
        const report = await fetchReport(uri);
        const status = statuses.get(uri.query);
        if (status?.state === 'error') return `[ERROR] ${status.reason}\n`;
        if (status?.state === 'running') return report?.text ?? `[RUNNING] ${status.reason}\n`;
        return report?.text ?? 'Nothing is verified yet. Run "Verdict: Verify Working Tree".\n';
      },
    }),
    vscode.languages.registerDocumentLinkProvider(
      { scheme: REPORT_SCHEME },
      { provideDocumentLinks: async ({ uri }) => (await fetchReport(uri))?.links.map(toDocumentLink) },
    ),
  );
}

/** The link runs a command, because a plain link would open the file on top of the report. */
function toDocumentLink({
  range: { start, end },
  target,
}: ReportDocument['links'][number]): vscode.DocumentLink {
  const link = new vscode.DocumentLink(
    new vscode.Range(start.line, start.character, end.line, end.character),
    vscode.Uri.from({
      scheme: 'command',
      path: 'verdict.showLocation' satisfies ShowLocationCommand,
      query: encodeURIComponent(JSON.stringify([target])),
    }),
  );
  link.tooltip = 'Go to this place';
  return link;
}
