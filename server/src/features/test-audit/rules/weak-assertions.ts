// The audit rules `test-without-assertions` and `snapshot-only-test`: a changed test does not assert on a value.
import type { ParsedTestCase } from '../../../languages/shared/test-audit/test-code';
import type { AuditFinding } from '../../../model/results/test-audit';
import { indexBySpan } from '../../../model/span-index';
import {
  toFindingLocation,
  listTestSpans,
  type ChangedTestFile,
  formatTestTitle,
} from '../changed-test-file';
import { findHookSpans, collectTransitiveSignalKinds } from '../test-code-queries';
import type { AuditContext } from '../audit-context';

/** A test needs no assertion if its name, docstring or a comment says that it checks that nothing is thrown. */
const DOES_NOT_THROW_WORDING =
  /(\bnot|n'?t|\bno|\bnever|\bwithout) (an? |any )?(raise|raising|throw|crash|error|exception|fail|warn|hang|blow)/i;
const DOCSTRING_OR_COMMENT = /"""[^]*?"""|(#|\/\/) .*/g;

async function checkTestAssertions(
  { importGraph }: AuditContext,
  file: ChangedTestFile,
  test: ParsedTestCase,
): Promise<AuditFinding[]> {
  const spans = [...listTestSpans(test), ...findHookSpans(file.code, test, 'teardown')];
  const kinds = await collectTransitiveSignalKinds(importGraph, file.path, spans, 'assertion');
  if (kinds.has('assertion')) return [];
  const location = toFindingLocation(file, test.head);
  if (kinds.has('snapshot')) {
    const message = `${formatTestTitle(test)} only compares snapshots, which an update rewrites to whatever the code does. Also assert the value that matters.`;
    return [{ code: 'snapshot-only-test', ...location, severity: 'low', message }];
  }
  const text = file.auditedFile.candidate.lines.text.slice(test.span.start, test.span.end);
  const descriptions = [
    formatTestTitle(test).replaceAll('_', ' '),
    ...(text.match(DOCSTRING_OR_COMMENT) ?? []),
  ];
  if (descriptions.some((description) => DOES_NOT_THROW_WORDING.test(description))) return [];
  const message = `${formatTestTitle(test)} asserts nothing, so it passes whatever the result is. Assert on the result or on its effect.`;
  return [{ code: 'test-without-assertions', ...location, severity: 'medium', message }];
}

export async function findWeakAssertions(context: AuditContext): Promise<AuditFinding[]> {
  const findings: AuditFinding[] = [];
  for (const file of context.testFiles) {
    const hasSubtests = (test: ParsedTestCase): boolean =>
      indexBySpan(file.code.tests)
        .findInside(test.span)
        .some((other) => other !== test);
    for (const test of file.changedTests) {
      if (!hasSubtests(test)) findings.push(...(await checkTestAssertions(context, file, test)));
    }
  }
  return findings;
}
