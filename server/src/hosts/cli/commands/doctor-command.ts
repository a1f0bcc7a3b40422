// Defines `verdict doctor`, which checks that a project's set-up allows a SAFE verdict.
import fs from 'node:fs';
import path from 'node:path';
import { Command } from 'commander';
import { InputError } from '../../../model/errors';
import type { VerifyRequest } from '../../../model/verification';
import { renderDoctorChecks } from '../../../report/doctor-text';
import { toSettingOverrides, type RunCliOptions, addRunOptions } from '../run-options';
import { formatJson, runWithTerminalProgress } from '../terminal-output';

async function runDoctorCommand(folder: string, options: RunCliOptions & { json?: boolean }): Promise<void> {
  if (!fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(`${folder} is not a folder.`);
  }
  const request: VerifyRequest = {
    folder: path.resolve(folder),
    mode: { kind: 'working-tree' },
    overrides: toSettingOverrides(options),
    mutate: false,
    flakyCheck: false,
  };
  const { runDoctor } = await import('../../../features/verify/setup-checks');
  const checks = await runWithTerminalProgress(options, (context) => runDoctor(request, context));
  const passed = checks.every((check) => check.passed);
  process.stdout.write(options.json ? formatJson({ passed, checks }) : renderDoctorChecks(checks));
  process.exitCode = passed ? 0 : 1;
}

export function createDoctorCommand(): Command {
  const command = new Command('doctor')
    .description('check git, the settings and the runner, and run the suite once to see what it leaves out')
    .argument('[folder]', 'any folder of the repository', '.')
    .option('--json', 'print the result as JSON')
    .action(runDoctorCommand);
  return addRunOptions(command);
}
