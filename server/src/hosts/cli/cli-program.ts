// Assembles the `verdict` command from its subcommands, runs it, and turns errors into messages and exit codes.
// A subcommand imports its feature when it runs, so that the others do not spend time loading it.
import { Command, CommanderError, Option } from 'commander';
import { version } from '../../../../package.json';
import { InputError, errorMessage } from '../../model/errors';
import { createAuditDiffCommand } from './commands/audit-diff-command';
import { createFunctionCommands } from './commands/function-commands';
import { createDoctorCommand } from './commands/doctor-command';
import { createFlagCommand } from './commands/flag-command';
import { InterruptedError } from './interrupt-signal';
import { createMergeCommand } from './commands/merge-command';
import { createPurgeCommand } from './commands/purge-command';
import { createVerifyDiffCommand } from './commands/verify-diff-command';

const BAD_INPUT_EXIT_CODE = 2;

function reportErrorAndGetExitCode(error: unknown): number {
  // Commander has printed its own message.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : BAD_INPUT_EXIT_CODE;
  const isExpected = error instanceof InputError || error instanceof InterruptedError;
  console.error(`verdict: ${isExpected ? '' : 'internal error: '}${errorMessage(error)}`);
  if (!isExpected && process.argv.includes('--verbose')) console.error(error);
  return error instanceof InterruptedError ? error.exitCode : BAD_INPUT_EXIT_CODE;
}

/** The servers are passed in, because one host never imports another. */
export async function runCli(serve: Record<'lsp' | 'mcp', () => Promise<void>>): Promise<void> {
  const program = new Command('verdict')
    .description('Runs your suite on a change and answers SAFE, UNSAFE or UNPROVEN.')
    .version(version)
    .configureOutput({ outputError: (message, write) => write(message.replace(/^error:/, 'verdict:')) })
    .exitOverride();
  const commands = [
    createVerifyDiffCommand(),
    createMergeCommand(),
    createAuditDiffCommand(),
    ...createFunctionCommands(),
    createFlagCommand(),
    createDoctorCommand(),
    createPurgeCommand(),
  ];
  for (const command of commands) program.addCommand(command.copyInheritedSettings(program));
  program
    .command('lsp')
    .description('start the language server')
    .option('--stdio', 'communicate over standard input and output')
    .addOption(new Option('--clientProcessId <id>').hideHelp())
    .action(serve.lsp);
  program.command('mcp').description('serve coding agents over standard input and output').action(serve.mcp);

  // The reader of a pipe may close it before the report ends.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  try {
    await program.parseAsync();
  } catch (error) {
    process.exitCode = reportErrorAndGetExitCode(error);
  }
}
