// Defines `verdict merge`, which joins the reports of a change's shards into one verdict.
import fs from 'node:fs';
import path from 'node:path';
import { Command } from 'commander';
import { InputError, createReadError } from '../../../model/errors';
import type { ShardReportFile } from '../../../features/verify/shards/merge-shards';
import { printReportAndSetExitCode, type ReportCliOptions, addReportOptions } from '../report-options';

/** For a folder, reads every JSON file at any depth, because CI systems download artifacts into subfolders. */
function readShardReports(name: string): ShardReportFile[] {
  try {
    if (!fs.statSync(name).isDirectory()) return [{ name, bytes: fs.readFileSync(name) }];
  } catch (error) {
    throw createReadError(name, error);
  }
  const files = fs
    .readdirSync(name, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.json'));
  if (files.length === 0) throw new InputError(`${name} holds no .json file.`);
  return files.flatMap((file) => readShardReports(path.join(name, file)));
}

export function createMergeCommand(): Command {
  return addReportOptions(new Command('merge'))
    .description("join the reports of a change's shards into one verdict")
    .argument('<report...>', 'a JSON report of verify-diff --shard, or a folder of them')
    .action(async (names: string[], options: ReportCliOptions) => {
      const { mergeShards } = await import('../../../features/verify/shards/merge-shards');
      printReportAndSetExitCode(mergeShards(names.flatMap(readShardReports)), options);
    });
}
