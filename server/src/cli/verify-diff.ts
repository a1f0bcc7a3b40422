import fs from 'node:fs';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { Command, InvalidArgumentError, Option } from 'commander';
import { inMegabytes, LIMITS } from '../model/change';
import { codeOf, InputError, messageOf } from '../model/errors';
import type { Mode, Verification } from '../model/verification';
import { renderText } from '../report/text';
import { verify } from '../verify/verify';
import { interruption } from './interruption';

interface Flags {
  staged?: boolean;
  base?: string;
  diff?: string;
  testCmd?: string;
  python?: string;
  mutate?: boolean;
  flakyCheck?: boolean;
  timeout?: number;
  jobs?: number;
  failOn: 'unsafe' | 'unproven';
  json?: boolean;
  format: 'text' | 'json';
  verbose?: boolean;
}

function parser<T>(
  read: (text: string) => T,
  isValid: (value: T) => boolean,
  wanted: string,
): (text: string) => T {
  return (text) => {
    if (!isValid(read(text))) throw new InvalidArgumentError(`Give ${wanted}.`);
    return read(text);
  };
}

const seconds = parser(Number, (value) => value > 0 && Number.isFinite(value), 'a number of seconds above 0');
const whole = parser(Number, (value) => value >= 1 && Number.isInteger(value), 'a whole number, 1 or more');
const text = parser(String, (value) => value.trim() !== '', 'a value that is not empty');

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
  const { testCmd: testCommand, timeout, jobs, mutate = false, flakyCheck = false } = flags;
  // On the command line a path is relative to where it was typed.
  const python = flags.python && /[\\/]/.test(flags.python) ? path.resolve(flags.python) : flags.python;
  const request = {
    folder,
    mode: await modeOf(flags),
    overrides: { testCommand, python, timeout, jobs },
    mutate,
    flakyCheck,
  };

  const { stderr } = process;
  const inPlace = stderr.isTTY && !flags.verbose;
  const show = (line: string): void =>
    void stderr.write(inPlace ? `\r\x1b[K${line.slice(0, (stderr.columns || 80) - 1)}` : line && `${line}\n`);
  const verification = await verify(request, {
    signal: interruption(),
    onProgress: show,
    onLog: flags.verbose ? show : undefined,
  }).finally(() => show(''));

  process.stdout.write(
    flags.json || flags.format === 'json'
      ? `${JSON.stringify(verification.report, null, 2)}\n`
      : renderText(verification),
  );
  process.exitCode = fails(verification, flags.failOn) ? 1 : 0;
}

export function verifyDiff(): Command {
  return new Command('verify-diff')
    .description('run the suite on a change, in an isolated copy, and give the verdict')
    .argument('[folder]', 'any folder of the repository', '.')
    .addOption(new Option('--staged', 'verify the index alone').conflicts(['base', 'diff']))
    .addOption(
      new Option('--base <ref>', 'verify all since the merge base of REF and HEAD')
        .argParser(text)
        .conflicts('diff'),
    )
    .option('--diff <file>', 'verify a patch against the folder as it is (- is standard input)', text)
    .option('--test-cmd <command>', 'the shell command that runs the suite', text)
    .option('--python <path>', "the project's interpreter", text)
    .option('--mutate', 'also check that the tests notice faults in the change')
    .option('--flaky-check', 'rerun a would-be SAFE suite to see that it stays green')
    .option('--timeout <seconds>', 'the limit for one run of a suite (default: 600)', seconds)
    .option('--jobs <n>', 'how many mutants to test at once (default: the number of cores)', whole)
    .addOption(
      new Option('--fail-on <verdict>', 'the best verdict that exits with 1')
        .choices(['unsafe', 'unproven'])
        .default('unsafe'),
    )
    .addOption(new Option('--json', 'the same as --format json').conflicts('format'))
    .addOption(
      new Option('--format <format>', 'the form of the report').choices(['text', 'json']).default('text'),
    )
    .option('--verbose', "show each run's output on standard error")
    .action(run);
}
