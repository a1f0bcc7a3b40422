import fs from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { Command, Option } from 'commander';
import { inMegabytes, LIMITS } from '../model/change';
import { codeOf, InputError, messageOf } from '../model/errors';
import type { Mode, Verification } from '../model/verification';
import { renderText } from '../report/text';
import { verify } from '../verify/verify';
import { asJson, observed, overridesOf, type RunFlags, text, withRunOptions } from './running';

interface Flags extends RunFlags {
  staged?: boolean;
  base?: string;
  diff?: string;
  mutate?: boolean;
  flakyCheck?: boolean;
  witness?: boolean;
  failOn: 'unsafe' | 'unproven';
  json?: boolean;
  format: 'text' | 'json';
}

async function readPatch(file: string): Promise<Mode> {
  if (file === '-')
    return { kind: 'patch', name: 'The standard input', content: await buffer(process.stdin) };
  try {
    if (fs.statSync(file).size <= LIMITS.patchBytes)
      return { kind: 'patch', name: file, content: fs.readFileSync(file) };
  } catch (error) {
    throw new InputError(
      `Cannot read ${file}: ${codeOf(error) === 'ENOENT' ? 'there is no such file' : messageOf(error)}.`,
    );
  }
  throw new InputError(`${file} is over the limit of ${inMegabytes(LIMITS.patchBytes)} for a patch.`);
}

async function modeOf({ staged, base, diff }: Flags): Promise<Mode> {
  if (diff !== undefined) return readPatch(diff);
  return base === undefined ? { kind: staged ? 'staged' : 'working-tree' } : { kind: 'base', ref: base };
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
  const command = new Command('verify-diff')
    .description('run the suite on a change, in an isolated copy, and give the verdict')
    .argument('[folder]', 'any folder of the repository', '.')
    .addOption(new Option('--staged', 'verify the index alone').conflicts(['base', 'diff']))
    .addOption(
      new Option('--base <ref>', 'verify all since the merge base of REF and HEAD')
        .argParser(text)
        .conflicts('diff'),
    )
    .option('--diff <file>', 'verify a patch against the folder as it is (- is standard input)', text)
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
