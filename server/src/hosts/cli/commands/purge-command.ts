// Defines `verdict purge`, which deletes the caches and isolated copies.
import { Command } from 'commander';
import { pluralize } from '../../../model/strings';
import { purgeCheckedFiles } from '../../../execution/checked-file';
import { formatJson } from '../terminal-output';

const NEXT_COMMAND = 'verdict verify-diff';

async function runPurgeCommand({ json }: { json?: boolean }): Promise<void> {
  const { purgeCache } = await import('../../../execution/isolation/cache-slots');
  const { folder, deleted, inUse } = await purgeCache();
  purgeCheckedFiles();
  const inUseNote = inUse > 0 ? ` Left ${inUse} that a run is using.` : '';
  const text = `Deleted ${pluralize(deleted, 'isolated copy', 'isolated copies')} from ${folder}, with all that was cached.${inUseNote} Flags and inputs are untouched.\n\nNext: ${NEXT_COMMAND}\n`;
  process.stdout.write(json ? formatJson({ folder, deleted, inUse, next: NEXT_COMMAND }) : text);
}

export function createPurgeCommand(): Command {
  return new Command('purge')
    .description('delete the caches and isolated copies; never flags or inputs')
    .option('--json', 'print the result as JSON')
    .action(runPurgeCommand);
}
