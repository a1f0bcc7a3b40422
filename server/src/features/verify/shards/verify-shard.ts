// Verifies a change with one share of its mutants. The report carries all that `verdict merge` needs for the verdict.
import { createHash } from 'node:crypto';
import type { TreeEntry } from '../../../model/change';
import type { TestedMutant } from '../../../model/mutant';
import type { Report } from '../../../model/results/report';
import type { VerificationResult, TaskContext, VerifyRequest, Shard } from '../../../model/verification';
import { isVerdictRulesFile } from '../../../workspace/files/path-patterns';
import { buildVerificationResult } from '../verification-result';
import { finalizeSnapshot, type FinalSnapshot } from '../verification-snapshot';
import { readVerificationInput, type VerificationInput } from '../verification-input';
import { createFileDiffs } from '../file-diffs';
import { runPipeline } from '../verify';

/** The hash is the same on every machine that has the same files, whatever their line endings. */
function hashVerificationInput({ change, files, config, request }: VerificationInput): string {
  const hash = createHash('sha256');
  const add = (file: string, entry: TreeEntry | undefined): void => {
    const content = entry?.kind === 'file' ? entry.bytes.toString('latin1').replaceAll('\r\n', '\n') : entry;
    hash.update(JSON.stringify([file, content]));
  };
  const relevant = files.filter(({ kind, path }) => kind !== 'neutral' || isVerdictRulesFile(path));
  const changed = new Set(change.files.map(({ path }) => path));
  for (const file of change.candidate.paths.filter((other) => !changed.has(other)).sort()) {
    add(file, change.candidate.readEntry(file));
  }
  for (const { path, basePath, before, after } of relevant) {
    add(basePath, before);
    add(path, after);
  }
  const { testCommand, commandFolder, ignore, notInSuite, skipCalls } = config;
  const rules = [testCommand, commandFolder, ignore, notInSuite, skipCalls, request.mode.kind === 'patch'];
  return hash.update(JSON.stringify(rules)).digest('hex');
}

/** Covers the whole report but the checksum itself. White space and the order of keys do not affect it. */
export function computeReportChecksum(report: Report): string {
  const sortKeys = (_key: string, value: unknown): unknown =>
    value && typeof value === 'object' && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  const text = JSON.stringify({ ...report, shard: { ...report.shard, checksum: undefined } }, sortKeys);
  return createHash('sha256').update(text).digest('hex');
}

/** Drops the lists of tests that no report shows, which would be most of the snapshot's size. */
function stripUnreportedTests({ evidence, mutation, ...rest }: FinalSnapshot): FinalSnapshot {
  const isShown = ({ status }: TestedMutant): boolean => status === 'survived' || status === 'equivalent';
  return {
    ...rest,
    evidence: evidence.map((file) => ({
      ...file,
      // The HTML report names one test, and says whether there are others.
      statements: file.statements.map(({ range, status, tests }) => ({
        range,
        status,
        tests: tests.slice(0, 2),
      })),
    })),
    mutation: mutation && {
      ...mutation,
      tested: mutation.tested.map((mutant) => (isShown(mutant) ? mutant : { ...mutant, tests: [] })),
    },
  };
}

export async function verifyShard(
  request: VerifyRequest,
  shard: Shard,
  task: TaskContext,
): Promise<VerificationResult> {
  const input = await readVerificationInput({ ...request, mutate: true, shard }, task.signal);
  const change = hashVerificationInput(input);
  const snapshot = finalizeSnapshot(await runPipeline(input, task));
  const data = { ...stripUnreportedTests(snapshot), diffs: createFileDiffs(input.files) };
  const partialReason = `This is only shard ${shard.index} of ${shard.count}. Join the JSON reports of all with \`verdict merge\`.`;
  const result = buildVerificationResult(data, {
    missingShardsReason: shard.count > 1 ? partialReason : undefined,
  });
  const report = { ...result.report, shard: { ...shard, change, checksum: '', data } };
  report.shard.checksum = computeReportChecksum(report);
  return { ...result, report };
}
