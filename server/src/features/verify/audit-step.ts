// Audits the tests of a change, either as a step of a verification or alone for `verdict audit-diff`.
import { runTestAudit } from '../test-audit/run-test-audit';
import { isBuildOutput } from '../test-audit/audited-file';
import type { TestAudit } from '../../model/results/test-audit';
import type { Change, ClassifiedFile } from '../../model/change';
import type { AuditRunEvidence, ChangeSource } from '../../model/verification';
import { analyzeChangedFiles, type AnalyzedFile } from './analyze-files';
import { readChangeInput } from './verification-input';

export function auditChangedTests(
  change: Change,
  files: ClassifiedFile[],
  analyzed: AnalyzedFile[],
  runEvidence?: AuditRunEvidence,
): Promise<TestAudit> {
  return runTestAudit(change.candidate, files, analyzed, runEvidence);
}

/** Runs no test. If `coverageFiles` is empty, coverage reports are read from the usual places. */
export async function auditChange(
  folder: string,
  mode: ChangeSource,
  coverageFiles: string[],
  signal: AbortSignal,
): Promise<{ changedFiles: string[]; audit: TestAudit }> {
  const request = { folder, mode, overrides: {}, mutate: false, flakyCheck: false };
  const { change, files } = await readChangeInput(request, signal);
  const handWritten = files.filter(({ path }) => !isBuildOutput(path));
  const { analyzed } = await analyzeChangedFiles(change, handWritten, signal, 'edits');
  const audit = await auditChangedTests(change, files, analyzed);
  const { readExternalCoverage } = await import('../test-audit/external-coverage/read-external-coverage');
  const runtime = readExternalCoverage(change.candidate, analyzed, coverageFiles);
  return {
    changedFiles: [...new Set(files.map(({ path }) => path))],
    audit: { ...audit, mode: runtime?.files.length ? 'runtime_augmented' : audit.mode, runtime },
  };
}
