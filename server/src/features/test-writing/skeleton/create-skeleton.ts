// Creates a skeleton for a finding: a skipped test, made from the nearest test of its file, that the user fills in.
import { LineIndex } from '../../../model/positions';
import type { Finding } from '../../../model/results/finding';
import type { VerifiedProject } from '../../../model/verification';
import { isTestGap } from '../../function-analysis/test-gap';
import { formatInputExample } from '../input-example';
import type { OpenBufferReader } from '../test-file/current-text';
import { planTestInsertion, type TestInsertion } from '../test-file/insert-test';
import type { CodePath } from './code-path';
import { planSkeleton } from './skeleton-plan';

/** It has no edits if the test file has a skeleton for its path already. `at` is then where that one starts. */
export interface Skeleton extends Pick<TestInsertion, 'edits' | 'at'> {
  /** The test file, relative to the root. */
  file: string;
  create: boolean;
  /** The text that the edits apply to. Undefined for a file that is to be created. */
  basis: string | undefined;
  path: CodePath;
  /** The call that the skeleton makes, as the user would give it as an input. */
  inputExample: string | undefined;
}

/** Undefined if no test can be written for the finding, or if the test file cannot be read as text. */
export async function createSkeleton(
  finding: Finding,
  verification: VerifiedProject,
  openText: OpenBufferReader,
): Promise<Skeleton | undefined> {
  const plan = isTestGap(finding) ? await planSkeleton(finding, verification, openText) : undefined;
  if (!plan) return undefined;
  const { basis, draft, existing, sourceText, templates } = plan;
  const { place, conditions, start } = plan.path;
  const { edits, at } = existing
    ? { edits: [], at: new LineIndex(basis ?? '').toPosition(existing.span.start) }
    : await planTestInsertion(basis ?? '', sourceText, { ...draft, template: templates[0] });
  const inputExample = formatInputExample(finding.file, draft.subject, templates[0]);
  const path = { place, conditions, start };
  return { file: draft.file, create: basis === undefined, basis, edits, at, path, inputExample };
}
