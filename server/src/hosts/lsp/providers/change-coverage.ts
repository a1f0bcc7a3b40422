// Answers `verdict/coverage` with the changed statements and branches that were measured, and the tests that ran them.
import { type TestId, testLabel } from '../../../model/test';
import type { ChangeCoverageResult, CoveredStatementRange } from '../protocol';
import type { EditorResult } from '../repository/editor-result';

export function createChangeCoverage(result: EditorResult): ChangeCoverageResult | null {
  if (result.stage !== 'complete' || result.getStaleReason()) return null;
  const indexByLabel = new Map<string, number>();
  const toIndex = (test: TestId): number => {
    const label = testLabel(test);
    const index = indexByLabel.get(label) ?? indexByLabel.size;
    indexByLabel.set(label, index);
    return index;
  };

  const files = result.verification.files.flatMap(({ file, statements: all }) => {
    const lines = result.getLineMap(file);
    const statements = all.flatMap((statement): CoveredStatementRange | [] => {
      const range = lines?.toCurrentRange(statement.range);
      if (!range || statement.status === 'excluded' || statement.status === 'unknown') return [];
      const branches = (statement.branches ?? []).map((branch) => ({
        range: lines?.toCurrentRange(branch.range) ?? range,
        ran: branch.isTaken,
        tests: branch.tests.map(toIndex),
        condition: branch.condition,
      }));
      return { range, ran: statement.status === 'covered', tests: statement.tests.map(toIndex), branches };
    });
    // With a part left out, the rest could read as a file that is fully covered.
    const isMeasured = statements.length > 0 && all.every(({ status }) => status !== 'unknown');
    return isMeasured ? { uri: result.toUri(file), statements } : [];
  });
  return { files, tests: [...indexByLabel.keys()] };
}
