import { Command, Option } from 'commander';
import type { Verification } from '../model/verification';
import { renderText } from '../report/text';
import { verify } from '../verify/verify';
import { type ChangeFlags, modeOf, withChangeOptions } from './change-options';
import { asJson, observed, overridesOf, type RunFlags, withRunOptions } from './running';

interface Flags extends ChangeFlags, RunFlags {
  mutate?: boolean;
  flakyCheck?: boolean;
  witness?: boolean;
  failOn: 'unsafe' | 'unproven';
  json?: boolean;
  format: 'text' | 'json';
}

function fails({ report, inert }: Verification, failOn: Flags['failOn']): boolean {
  return report.verdict === 'UNSAFE' || (report.verdict === 'UNPROVEN' && failOn === 'unproven' && !inert);
}

async function run(folder: string, flags: Flags): Promise<void> {
  const { mutate = false, flakyCheck = false, witness } = flags;
  const request = {
    folder,
    mode: await modeOf(flags),
    overrides: overridesOf(flags),
    mutate,
    flakyCheck,
    witness,
  };
  const verification = await observed(flags, (observer) => verify(request, observer));
  process.stdout.write(
    flags.json || flags.format === 'json' ? asJson(verification.report) : renderText(verification),
  );
  process.exitCode = fails(verification, flags.failOn) ? 1 : 0;
}

export function verifyDiff(): Command {
  const command = withChangeOptions(new Command('verify-diff'), 'verify')
    .description('run the suite on a change, in an isolated copy, and give the verdict')
    .option('--mutate', 'also check that the tests notice faults in the change')
    .option('--flaky-check', 'rerun a would-be SAFE suite to see that it stays green')
    .option('--witness', 'also find out which hunks the tests depend on')
    .addOption(
      new Option('--fail-on <verdict>', 'the best verdict that exits with 1')
        .choices(['unsafe', 'unproven'])
        .default('unsafe'),
    )
    .addOption(new Option('--json', 'the same as --format json').conflicts('format'))
    .addOption(
      new Option('--format <format>', 'the form of the report').choices(['text', 'json']).default('text'),
    )
    .action(run);
  return withRunOptions(command);
}
