// Keeps the overview of each repository's newest result, and fetches it again when the server reports a change.
import * as vscode from 'vscode';
import type { OverviewFinding, ResultOverview } from '../../../server/src/hosts/lsp/protocol';
import type { ServerConnection } from './server-connection';
import type { StatusStore } from './status-store';

/** One update of a result causes a burst of messages, which this delay merges into one fetch. */
const FETCH_DELAY_MS = 30;

export type FindingWithUri = OverviewFinding & { uri: vscode.Uri };

export class OverviewStore implements vscode.Disposable {
  private byRoot = new Map<string, ResultOverview | null>();
  private timer: NodeJS.Timeout | undefined;
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly subscriptions: vscode.Disposable;
  /** Also fires after every change of a status, so a listener sees statuses and overviews that agree. */
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly server: ServerConnection,
    private readonly statuses: StatusStore,
  ) {
    const scheduleFetch = () => {
      this.timer ??= setTimeout(() => void this.fetchAll(), FETCH_DELAY_MS);
    };
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      statuses.onDidChange(scheduleFetch),
      server.onNotification('verdict/marks', scheduleFetch),
      server.onDidChangeDiagnostics(scheduleFetch),
    );
  }

  /** The findings of one repository, or else of all. */
  listFindings(root?: string): FindingWithUri[] {
    return (root ? [this.byRoot.get(root)] : [...this.byRoot.values()])
      .flatMap((overview) => overview?.files ?? [])
      .flatMap(({ uri, findings }) =>
        findings.map((finding) => ({ ...finding, uri: vscode.Uri.parse(uri) })),
      );
  }

  get(root: string): ResultOverview | undefined {
    return this.byRoot.get(root) ?? undefined;
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.subscriptions.dispose();
  }

  private async fetchAll(): Promise<void> {
    this.timer = undefined;
    const entries = await Promise.all(
      this.statuses.all.map(async ({ root }) => {
        // A request fails if the server has died, and its results are then gone too.
        const overview = await this.server.sendRequest('verdict/overview', { root }).catch(() => null);
        return [root, overview] as const;
      }),
    );
    this.byRoot = new Map(entries);
    this.changed.fire();
  }
}
