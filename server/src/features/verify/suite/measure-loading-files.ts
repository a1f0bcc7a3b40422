// Shortens the run with written probes to the test files that were seen to load a changed file.
import { addSkippedFiles } from '../../../execution/reuse/stored-run';
import { isTextProbe } from '../../../execution/text-probes';
import { isGreen, type Probe, type Suite, type TestRun } from '../../../model/run';
import type { VerificationContext } from '../verification-context';

/** Undefined if code other than those test files may reach a probe. */
function findLoadingTestFiles(plain: TestRun, probes: Probe[]): string[] | undefined {
  const { plainLoads, reused } = plain;
  const sawEveryLoad =
    !plain.hasUnprobedLoad &&
    plain.unobserved.size === 0 &&
    plain.servedInMemory.size === 0 &&
    (!reused || reused.isWhole) &&
    probes.every((probe) => isTextProbe(probe) && plainLoads.some(({ file }) => file === probe.file));
  const testFiles = [...new Set(plainLoads.map(({ testFile = '' }) => testFile))];
  return sawEveryLoad && testFiles.every((file) => plain.collected.has(file)) ? testFiles : undefined;
}

/** The other test files keep their results from `plain`. Undefined if the whole suite must run with the probes. */
export async function measureLoadingFiles(
  suite: Suite,
  plain: TestRun,
  probes: Probe[],
  { executor, change, progress }: VerificationContext,
): Promise<TestRun | undefined> {
  const files = isGreen(plain) ? findLoadingTestFiles(plain, probes) : undefined;
  if (!files || files.length === plain.collected.size) return undefined;
  progress('Measuring the changed statements in the test files that load them');
  const partial = await executor.run(suite, change.candidate, { kind: 'selection', files, probes });
  const others = new Set(
    [...plain.collected].filter((file) => !files.includes(file) && !partial.collected.has(file)),
  );
  const probed = addSkippedFiles(partial, plain, others, new Set());
  // A test may need what another file leaves on the disk.
  const countPassed = ({ results }: TestRun): number =>
    results.filter(({ outcome }) => outcome === 'passed').length;
  return isGreen(probed) && countPassed(probed) === countPassed(plain) ? probed : undefined;
}
