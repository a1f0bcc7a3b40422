// Defines `verdict flag`, which records that a surviving mutant is equivalent, or removes that record.
import { Command, Option } from 'commander';
import type { StoredFlag } from '../../../features/flags/flag-mutant';
import { describeMutantEdit } from '../../../model/flag';
import { toSingleLine, pluralize } from '../../../model/strings';
import { formatJson } from '../terminal-output';

interface FlagCliOptions {
  reason?: string;
  remove?: boolean;
  json?: boolean;
}

const NEXT_COMMAND = 'verdict verify-diff --mutate';

function renderFlagResult(flags: StoredFlag[], remove: boolean): string {
  const headline = remove
    ? `Removed ${pluralize(flags.length, 'flag')}.`
    : `Flagged ${pluralize(flags.length, 'mutant')} as equivalent.`;
  const rows = flags.flatMap((flag) => {
    const row = `  ${flag.id}  ${flag.file}  ${describeMutantEdit(flag)}`;
    if (remove) return [row];
    const reason = flag.reason
      ? toSingleLine(flag.reason)
      : 'No reason is given. --reason adds one for reviewers.';
    return [row, `    ${reason}`];
  });
  return [headline, ...rows, '', `Commit .verdict/ with your change. Next: ${NEXT_COMMAND}`, ''].join('\n');
}

async function runFlagCommand(
  target: string,
  typedIds: string[],
  { reason, remove = false, json }: FlagCliOptions,
): Promise<void> {
  const ids = [...new Set(typedIds.map((id) => id.trim().toLowerCase()))];
  // No test is started, so Ctrl+C may end the process at once.
  const request = { target, ids, cwd: process.cwd(), signal: new AbortController().signal };
  const { addFlags, removeFlags } = await import('../../../features/flags/flag-commands');
  const flags = await (remove ? removeFlags(request) : addFlags(request, reason));
  const report = { flagged: remove ? [] : flags, removed: remove ? flags : [], next: NEXT_COMMAND };
  process.stdout.write(json ? formatJson(report) : renderFlagResult(flags, remove));
}

export function createFlagCommand(): Command {
  return new Command('flag')
    .description('mark a mutant that no test catches as equivalent: it makes no difference for any input')
    .argument('<target>', 'FILE, FILE::function or FILE::Class.method')
    .argument('<mutant-id...>', 'an id that `verdict verify-diff --mutate` printed')
    .option('--reason <text>', 'why it is equivalent, for reviewers')
    .addOption(new Option('--remove', 'remove the flag').conflicts('reason'))
    .option('--json', 'print the result as JSON')
    .action(runFlagCommand);
}
