// Creates a skeleton for a finding: a skipped test, in the project's own style, that the user fills in.
import { findLanguage } from '../../../languages/registry';
import type { Finding } from '../../../model/results/finding';
import type { VerifiedProject } from '../../../model/verification';
import { isTestGap } from '../../function-analysis/test-gap';
import { analyzeGap, describeTestGoal } from '../gap-context';
import { type OpenBufferReader, readCurrentText } from '../test-file/current-text';
import { planTestInsertion, type TestInsertion } from '../test-file/insert-test';
import { createPlacementQuery } from '../test-file/placement-query';
import { chooseTestFile, createTestFileContext } from '../test-file/test-placement';

export interface Skeleton extends Pick<TestInsertion, 'edits' | 'at'> {
  /** The test file, relative to the root. */
  file: string;
  create: boolean;
  /** The text that the edits apply to. Undefined for a file that is to be created. */
  basis: string | undefined;
}

/** Undefined if no test can be written for the finding, or if the test file cannot be read as text. */
export async function createSkeleton(
  finding: Finding,
  verification: VerifiedProject,
  openText: OpenBufferReader,
): Promise<Skeleton | undefined> {
  const source = verification.files.find(({ file }) => file === finding.file);
  if (!isTestGap(finding) || !source || !findLanguage(finding.file)?.testWriting) return undefined;
  const context = await analyzeGap(finding, source.text);
  const query = createPlacementQuery(finding, context, verification);
  if (!query) return undefined;
  const placement = chooseTestFile(query);
  const basis = await readCurrentText(verification.root, placement.file, openText);
  if (basis === null) return undefined;

  const text = basis ?? '';
  const { edits, at } = await planTestInsertion(text, source.text, {
    ...createTestFileContext(placement, text, query),
    ...describeTestGoal(finding, context),
    sourceFile: finding.file,
    subject: context.subject,
    throws: context.throws,
    isSourceLoaded: source.statements.some(({ status }) => status === 'covered'),
  });
  return { file: placement.file, create: basis === undefined, basis, edits, at };
}
