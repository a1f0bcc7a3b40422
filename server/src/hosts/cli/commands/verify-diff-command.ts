// Defines `verdict verify-diff`, which runs the suite on a change and prints the verdict.
import { Command } from 'commander';
import type { Shard } from '../../../model/verification';
import { verifyShard } from '../../../features/verify/shards/verify-shard';
import { verify } from '../../../features/verify/verify';
import { type ChangeCliOptions, readChangeSource, addChangeOptions } from '../change-options';
import {
  needsDiffs,
  printReportAndSetExitCode,
  type ReportCliOptions,
  addReportOptions,
} from '../report-options';
import { createOptionParser } from '../option-parsers';
import { toSettingOverrides, type RunCliOptions, addRunOptions } from '../run-options';
import { runWithTerminalProgress } from '../terminal-output';

interface VerifyDiffCliOptions extends ChangeCliOptions, RunCliOptions, ReportCliOptions {
  mutate?: boolean;
  flakyCheck?: boolean;
  witness?: boolean;
  reuse: boolean;
  shard?: Shard;
}

const parseShard = createOptionParser(
  (text): Shard => {
    const [, index, count] = /^(\d{1,4})\/(\d{1,4})$/.exec(text) ?? [];
    return { index: Number(index), count: Number(count) };
  },
  ({ index, count }) => index >= 1 && index <= count,
  'I/N, with I from 1 to N, as in 2/4',
);

async function runVerifyDiff(folder: string, options: VerifyDiffCliOptions): Promise<void> {
  const { mutate = false, flakyCheck = false, witness, reuse, shard } = options;
  const mode = await readChangeSource(options);
  const overrides = toSettingOverrides(options);
  const request = {
    folder,
    mode,
    overrides,
    mutate,
    flakyCheck,
    witness,
    reuse,
    includesDiffs: needsDiffs(options),
  };
  const result = await runWithTerminalProgress(options, (context) =>
    shard ? verifyShard(request, shard, context) : verify(request, context),
  );
  printReportAndSetExitCode(result, options);
}

export function createVerifyDiffCommand(): Command {
  const command = addChangeOptions(new Command('verify-diff'), 'verify')
    .description('run the suite on a change, in an isolated copy, and give the verdict')
    .option(
      '--mutate',
      'also check that the tests fail on mutants: small deliberate edits of the changed code',
    )
    .option('--flaky-check', 'rerun a would-be SAFE suite to see that it stays green')
    .option('--witness', 'also find out which hunks the tests depend on')
    .option('--no-reuse', 'run every test and mutant, even if its inputs are unchanged since it last ran')
    .option(
      '--shard <i/n>',
      'test one share of the mutants, for `verdict merge`; implies --mutate',
      parseShard,
    )
    .action(runVerifyDiff);
  return addRunOptions(addReportOptions(command));
}
