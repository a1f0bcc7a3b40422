// Converts the coverage of one changed file to the types of the Testing API.
import * as vscode from 'vscode';
import type { CoveredRange, CoveredStatementRange } from '../../../server/src/hosts/lsp/protocol';

const countRan = (ranges: CoveredRange[]) =>
  new vscode.TestCoverageCount(ranges.filter(({ ran }) => ran).length, ranges.length);

const toRange = ({ range: { start, end } }: CoveredRange) =>
  new vscode.Range(start.line, start.character, end.line, end.character);

export class ChangedFileCoverage extends vscode.FileCoverage {
  /** VS Code 1.96 and later offer these as a filter. Earlier versions ignore the field. */
  readonly includesTests: vscode.TestItem[];

  constructor(
    uri: string,
    private readonly statements: CoveredStatementRange[],
    private readonly allTests: vscode.TestItem[],
  ) {
    const branches = statements.flatMap((statement) => statement.branches);
    super(vscode.Uri.parse(uri), countRan(statements), branches.length > 0 ? countRan(branches) : undefined);
    const indexes = new Set(statements.flatMap(({ tests }) => tests));
    this.includesTests = [...indexes].flatMap((index) => allTests[index] ?? []);
  }

  /** What `test` ran, or else what the whole suite did. */
  listDetails(test?: vscode.TestItem): vscode.StatementCoverage[] {
    const index = test && this.allTests.indexOf(test);
    const didRun = ({ ran, tests }: CoveredRange) => (index === undefined ? ran : tests.includes(index));
    return this.statements.map((statement) => {
      const branches = statement.branches.map(
        (branch) =>
          new vscode.BranchCoverage(didRun(branch), toRange(branch), branch.condition.replaceAll('`', '')),
      );
      return new vscode.StatementCoverage(didRun(statement), toRange(statement), branches);
    });
  }
}
