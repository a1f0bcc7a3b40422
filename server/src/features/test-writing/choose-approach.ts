// Decides which search is tried first for a gap.
import { querySyntax } from '../../languages/registry';
import type { TestSubject } from '../../languages/shared/test-writing/test-subject';
import { getTestWriting } from '../function-analysis/get-test-writing';
import type { TestGap } from '../function-analysis/test-gap';
import { findSettingsName } from './amplification/starting-tests';
import { analyzeGap } from './gap-context';
import { findEnclosingCode, findEntryPoint } from './input-search/entry-points';
import type { InputSearchRequest } from './input-search/search-request';
import type { SeedPool } from './input-search/values/seed-pool';

/** `call` and `vary` try the other search for what is left. A component and a setting get only varied tests. */
export type Approach = 'call' | 'vary' | 'render' | 'show effect';

/** A direct call would make a request itself, and cannot reach the guards of a router. */
async function needsGeneratedTest(
  subject: TestSubject,
  { source, testFile }: InputSearchRequest,
): Promise<boolean> {
  const { seedGenerator } = getTestWriting(source.file);
  const inputs = await querySyntax(source.file, source.lines.text, (_language, root) =>
    seedGenerator?.readSubjectInputs(root, subject, source.file, testFile.file),
  );
  const { awaitedCalls = [], routePaths = [], callbacks = [] } = inputs ?? {};
  return awaitedCalls.length + routePaths.length > 0 || callbacks.some(({ result }) => result);
}

export async function chooseApproach(
  gap: TestGap,
  search: InputSearchRequest,
  seedPool: SeedPool,
): Promise<Approach> {
  const { subject } = await analyzeGap(gap, search.source.lines.text);
  if (subject.isRendered) return 'render';
  if (findSettingsName(gap.file) && !findEnclosingCode(gap, search).enclosingFunction) return 'show effect';
  const entryPoint = await findEntryPoint(gap, search);
  const needsTest =
    entryPoint && (entryPoint.subject.isRegistered === true || seedPool.needsExistingTest(entryPoint));
  return needsTest === true || (await needsGeneratedTest(subject, search)) ? 'vary' : 'call';
}
