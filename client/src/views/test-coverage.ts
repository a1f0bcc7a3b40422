// Publishes the coverage of the change through the Testing API, for the Test Coverage view, the Explorer and the editor.
// The controller lists no tests, so that it does not repeat the tree of the user's test extension.
import * as vscode from 'vscode';
import type { ChangeCoverageResult, RepositoryStatus } from '../../../server/src/hosts/lsp/protocol';
import type { ServerConnection } from '../server/server-connection';
import type { StatusStore } from '../server/status-store';
import { ChangedFileCoverage } from './changed-file-coverage';

const RUN_NAME = 'Verdict: changed code only';

/** VS Code 1.96 and later can show the coverage of one test. */
interface PerTestCoverageProfile {
  loadDetailedCoverageForTest(
    run: vscode.TestRun,
    file: vscode.FileCoverage,
    test: vscode.TestItem,
  ): Promise<vscode.FileCoverageDetail[]>;
}

export class TestCoveragePublisher implements vscode.Disposable {
  /** Created with the first coverage, because a controller adds the Testing view to the activity bar. */
  private testing: { controller: vscode.TestController; profile: vscode.TestRunProfile } | undefined;
  /** The repositories whose last run has been published. */
  private readonly publishedRoots = new Set<string>();
  private showsCoverage = false;
  private readonly subscription: vscode.Disposable;

  constructor(
    private readonly server: ServerConnection,
    statuses: StatusStore,
  ) {
    this.subscription = statuses.onDidChange((root) => this.handleState(root, statuses.get(root)?.state));
  }

  dispose(): void {
    this.subscription.dispose();
    this.testing?.controller.dispose();
  }

  /** During a run, and while its result is stale, the last coverage stays on show. */
  private handleState(root: string, state: RepositoryStatus['state'] | undefined): void {
    switch (state) {
      case 'stale':
        return;
      case 'running':
        this.publishedRoots.delete(root);
        return;
      case 'done':
        if (this.publishedRoots.has(root)) return;
        this.publishedRoots.add(root);
        void this.publish();
        return;
      default:
        if (this.publishedRoots.delete(root)) void this.publish();
    }
  }

  /** VS Code shows one run's coverage at a time, so each run has that of every repository. */
  private async publish(): Promise<void> {
    const results = await Promise.all([...this.publishedRoots].map((root) => this.fetchCoverage(root)));
    const measured = results.flatMap((result) => (result?.files.length ? result : []));
    // A run without coverage closes the coverage on show, which may be that of the user's own run.
    if (measured.length === 0 && !this.showsCoverage) return;
    this.showsCoverage = measured.length > 0;

    const { controller, profile } = (this.testing ??= createController());
    const preserveFocus = true;
    const request = new vscode.TestRunRequest(undefined, undefined, profile, false, preserveFocus);
    const run = controller.createTestRun(request, RUN_NAME, false);
    for (const [repository, { files, tests }] of measured.entries()) {
      const items = tests.map((label, index) => controller.createTestItem(`${repository}.${index}`, label));
      for (const { uri, statements } of files)
        run.addCoverage(new ChangedFileCoverage(uri, statements, items));
    }
    run.end();
  }

  private async fetchCoverage(root: string): Promise<ChangeCoverageResult | null> {
    const isWanted = vscode.workspace.getConfiguration('verdict', vscode.Uri.file(root)).get('testCoverage');
    // A request fails if the server has died, and its results are then gone too.
    return isWanted ? this.server.sendRequest('verdict/coverage', { root }).catch(() => null) : null;
  }
}

function createController(): { controller: vscode.TestController; profile: vscode.TestRunProfile } {
  const controller = vscode.tests.createTestController('verdict', 'Verdict');
  // "Rerun Last Run" calls this.
  const verify = () => void vscode.commands.executeCommand('verdict.verifyWorkingTree');
  const profile = controller.createRunProfile(
    'Verify Working Tree',
    vscode.TestRunProfileKind.Coverage,
    verify,
  );
  const listDetails = (file: vscode.FileCoverage, test?: vscode.TestItem) =>
    Promise.resolve(file instanceof ChangedFileCoverage ? file.listDetails(test) : []);
  profile.loadDetailedCoverage = (_run, file) => listDetails(file);
  Object.assign(profile, {
    loadDetailedCoverageForTest: (_run, file, test) => listDetails(file, test),
  } satisfies PerTestCoverageProfile);
  return { controller, profile };
}
