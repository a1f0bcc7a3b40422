// Defines the commands that work on named functions: diagnose, converge, decompose and audit.
import { Command, Option } from 'commander';
import type { FunctionRequest } from '../../../features/function-analysis/function-request';
import type { FunctionCommandResult, PruneTestsResult } from '../../../model/results/function-results';
import { InputError } from '../../../model/errors';
import type { TaskContext } from '../../../model/verification';
import { pluralize } from '../../../model/strings';
import {
  formatRedundantTestRows,
  renderPruneTestsResult,
  renderConvergeResult,
  renderDecomposeResult,
  renderDiagnoseResult,
} from '../../../report/function-results-text';
import { createOptionParser } from '../option-parsers';
import { toSettingOverrides, type RunCliOptions, addRunOptions } from '../run-options';
import { formatJson, runWithTerminalProgress } from '../terminal-output';

interface FunctionCliOptions extends RunCliOptions {
  traceBudget?: number;
  json?: boolean;
  learn?: boolean;
  input?: string[];
  fast?: boolean;
  apply?: boolean;
  remove?: boolean;
  yes?: boolean;
}

const parseTraceBudget = createOptionParser(
  (text) => (text.trim() ? Number(text) : NaN),
  (value) => value >= 0 && Number.isFinite(value),
  'a number of seconds, or 0',
);

const createInputOption = (): Option =>
  new Option('--input <arguments>', `an input to start from, as in '("team", 3)'`).argParser(
    (input, earlier?: string[]) => [...(earlier ?? []), input],
  );

function createFunctionCommand<Result extends FunctionCommandResult>(
  name: string,
  work: (request: FunctionRequest, options: FunctionCliOptions, context: TaskContext) => Promise<Result>,
  render: (result: Result) => string,
): Command {
  return addRunOptions(new Command(name))
    .argument('<target...>', 'FILE::function or FILE::Class.method')
    .option(
      '--trace-budget <seconds>',
      'the limit for tracing the suite, or 0 for none (default: 120)',
      parseTraceBudget,
    )
    .option('--json', 'print the result as JSON')
    .action(async (targets: string[], options: FunctionCliOptions) => {
      const request = {
        targets,
        cwd: process.cwd(),
        overrides: toSettingOverrides(options),
        traceBudget: options.traceBudget,
      };
      const result = await runWithTerminalProgress(options, (context) => work(request, options, context));
      process.stdout.write(options.json ? formatJson(result) : render(result));
      process.exitCode = result.obstacle ? 1 : 0;
    });
}

/** Asks on the terminal. If standard input ends without an answer, as in a script, the answer is no. */
async function confirmTestRemoval(
  redundant: PruneTestsResult['redundant'],
  signal: AbortSignal,
): Promise<boolean> {
  const rows = formatRedundantTestRows(redundant).map((row) => `  ${row}\n`);
  process.stderr.write(`\n${rows.join('')}Delete ${pluralize(redundant.length, 'test')}? [y/N] `);
  const readline = await import('node:readline');
  const lines = readline.createInterface({ input: process.stdin, signal });
  const first = await lines[Symbol.asyncIterator]().next();
  lines.close();
  signal.throwIfAborted();
  return /^y(es)?$/i.test(String(first.value).trim());
}

async function runAuditCommand(
  request: FunctionRequest,
  { remove, yes }: FunctionCliOptions,
  context: TaskContext,
): Promise<PruneTestsResult> {
  if (yes && !remove) throw new InputError('--yes answers the question of --remove. Give both.');
  const confirm = (redundant: PruneTestsResult['redundant']) =>
    yes ? Promise.resolve(true) : confirmTestRemoval(redundant, context.signal);
  const { pruneTests } = await import('../../../features/prune-tests/prune-tests');
  return pruneTests({ ...request, confirm: remove ? confirm : undefined }, context);
}

export function createFunctionCommands(): Command[] {
  return [
    createFunctionCommand(
      'diagnose',
      async (request, { learn }, context) => {
        const { diagnose } = await import('../../../features/diagnose/diagnose');
        return diagnose({ ...request, learn }, context);
      },
      renderDiagnoseResult,
    )
      .description(
        'show what the tests miss in a function: code that they do not run, and mutants that they do not catch',
      )
      .option('--learn', "also show which kinds of mutant this project's tests tend to miss"),
    createFunctionCommand(
      'converge',
      async (request, { input = [], fast }, context) => {
        const { converge } = await import('../../../features/test-writing/converge');
        return converge({ ...request, inputs: input, fast }, context);
      },
      renderConvergeResult,
    )
      .description("write the fewest tests that catch what a function's tests miss")
      .addOption(createInputOption())
      .option('--fast', 'try fewer inputs'),
    createFunctionCommand(
      'decompose',
      async (request, { input = [], apply }, context) => {
        const { decompose } = await import('../../../features/extract/decompose');
        return decompose({ ...request, inputs: input, apply }, context);
      },
      renderDecomposeResult,
    )
      .description('propose blocks of a function to extract, and prove each with tests')
      .addOption(createInputOption())
      .option('--apply', 'write the proven extractions, and the tests that prove them'),
    createFunctionCommand('audit', runAuditCommand, renderPruneTestsResult)
      .description('find the tests of a function that add nothing to the others')
      .option('--remove', 'ask, and then delete them')
      .option('--yes', 'do not ask'),
  ];
}
