// Defines `verdict audit-diff`, which looks for weak tests in a change without running anything.
import { Command } from 'commander';
import { version } from '../../../../../package.json';
import { toAuditReport } from '../../../model/results/test-audit';
import { renderTestAudit } from '../../../report/test-audit-text';
import { type ChangeCliOptions, readChangeSource, addChangeOptions } from '../change-options';
import { createInterruptSignal } from '../interrupt-signal';
import { parseNonEmptyText } from '../option-parsers';
import { formatJson } from '../terminal-output';

interface AuditDiffCliOptions extends ChangeCliOptions {
  coverage?: string[];
  json?: boolean;
}

async function runAuditDiff(folder: string, options: AuditDiffCliOptions): Promise<void> {
  const mode = await readChangeSource(options);
  const { auditChange } = await import('../../../features/verify/audit-step');
  const { changedFiles, audit } = await auditChange(
    folder,
    mode,
    options.coverage ?? [],
    createInterruptSignal(),
  );
  process.stdout.write(
    options.json
      ? formatJson({ reportVersion: 1, engineVersion: version, changedFiles, audit: toAuditReport(audit) })
      : renderTestAudit(audit),
  );
}

export function createAuditDiffCommand(): Command {
  return addChangeOptions(new Command('audit-diff'), 'audit')
    .description('look for weak tests in a change, without running anything')
    .option(
      '--coverage <file>',
      'an LCOV, Istanbul or V8 file, or a folder of them; may be repeated (default: those in the usual places)',
      (file, earlier: string[] | undefined) => [...(earlier ?? []), parseNonEmptyText(file)],
    )
    .option('--json', 'print the audit as JSON')
    .action(runAuditDiff);
}
