// Runs the test audit: applies each rule to the changed tests and sources, to find tests that are missing or weak.
import { getLanguage } from '../../languages/registry';
import type { TestAudit, AuditFinding } from '../../model/results/test-audit';
import type { AuditRunEvidence } from '../../model/verification';
import type { ClassifiedFile } from '../../model/change';
import type { ProjectFiles } from '../../model/project-files';
import { memoizeByObject } from '../../model/memoize';
import { isAuxiliaryPath } from '../../workspace/files/path-patterns';
import { analyzeChangedTestFile, type ChangedTestFile } from './changed-test-file';
import { isCosmeticEdit } from './ignored-edits/cosmetic-edits';
import { type AuditedFile, isBuildOutput, needsTest } from './audited-file';
import type { AuditContext, AuditRuleCheck } from './audit-context';
import { TestSourceLinks } from './test-source-links';
import { AuditImportGraph } from './audit-import-graph';
import { excludeMovedCode } from './ignored-edits/moved-code';
import { findWeakAssertions } from './rules/weak-assertions';
import { findCopiedImplementation } from './rules/copied-implementation';
import { findHappyPathOnlyTests } from './rules/happy-path-only';
import { findHeavyMocking } from './rules/heavy-mocking';
import { findMockedChangedSource } from './rules/mocked-changed-source';
import { findMissingNearbyTests } from './rules/missing-nearby-tests';
import { findUnrelatedTests } from './rules/unrelated-tests';

const AUDIT_RULE_CHECKS: AuditRuleCheck[] = [
  findMissingNearbyTests,
  findWeakAssertions,
  findMockedChangedSource,
  findUnrelatedTests,
  findCopiedImplementation,
  findHappyPathOnlyTests,
  findHeavyMocking,
];

/** The audit is only advice, so a failure in it, such as code that is too deep or unreadable, must not stop a verdict. */
async function ignoreErrors<T>(work: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch {
    return undefined;
  }
}

/** A verification audits its files twice: before the run and after it. */
const excludeUntestableEdits = memoizeByObject((file: AuditedFile): AuditedFile => {
  if (file.changed.length > 0 && isCosmeticEdit(file)) {
    return { ...file, changed: [], removed: [], removedDefinitions: [] };
  }
  return getLanguage(file.path).auditConventions?.excludeTypeOnlyEdits?.(file) ?? file;
});

async function analyzeChangedTestFiles(files: AuditedFile[]): Promise<ChangedTestFile[]> {
  const testFiles: ChangedTestFile[] = [];
  for (const file of files) {
    if (file.kind !== 'test' || !file.after || isAuxiliaryPath(file.path)) continue;
    const testFile = await ignoreErrors(() => analyzeChangedTestFile(file));
    if (testFile) testFiles.push(testFile);
  }
  return testFiles;
}

function compareByPosition(a: AuditFinding, b: AuditFinding): number {
  if (a.file === b.file) return a.range.start.line - b.range.start.line;
  return a.file < b.file ? -1 : 1;
}

function decideAuditStatus(
  { sources, testFiles }: AuditContext,
  findings: AuditFinding[],
): TestAudit['status'] {
  const needingTests = sources.filter(needsTest).length;
  const missingTests = findings.filter(({ code }) => code === 'missing-nearby-tests').length;
  if (missingTests > 0 && missingTests === needingTests) return 'missing';
  if (findings.length > 0) return 'weak';
  const changesTests = testFiles.some(
    ({ changedTests, changesSupportCode }) => changedTests.length > 0 || changesSupportCode,
  );
  return needingTests > 0 || changesTests ? 'present' : 'not_applicable';
}

/** Without `runEvidence`, tests are linked to sources by imports and names alone. */
export async function runTestAudit(
  project: ProjectFiles,
  files: ClassifiedFile[],
  analyzed: AuditedFile[],
  runEvidence?: AuditRunEvidence,
): Promise<TestAudit> {
  const mode = runEvidence ? 'runtime_augmented' : 'heuristic_only';
  const codeFiles = analyzed.map(excludeUntestableEdits);
  const sources = excludeMovedCode(
    codeFiles.filter(({ kind, path }) => kind === 'source' && !isBuildOutput(path)),
  );
  const testFiles = await analyzeChangedTestFiles(codeFiles);
  const importGraph = new AuditImportGraph(project);
  const links = await ignoreErrors(() =>
    TestSourceLinks.create(testFiles, sources, importGraph, runEvidence),
  );
  if (!links) return { status: 'not_applicable', mode, findings: [] };

  const context: AuditContext = { files, sources, testFiles, importGraph, links };
  const findings: AuditFinding[] = [];
  for (const rule of AUDIT_RULE_CHECKS) findings.push(...((await ignoreErrors(() => rule(context))) ?? []));
  findings.sort(compareByPosition);
  return { status: decideAuditStatus(context, findings), mode, findings };
}
