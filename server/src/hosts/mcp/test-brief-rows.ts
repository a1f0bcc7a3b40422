// Tells an agent, for each finding that a test could close, what to reach, which test to copy and where to write.
import type { TestBrief } from '../../features/proposed-tests/test-brief';
import { describeMutantEdit, formatFlagCommand } from '../../model/flag';
import { toSingleLine } from '../../model/strings';

const MAX_BRIEFS_SHOWN = 8;
/** The conditions nearest to the finding. */
const MAX_CONDITIONS = 4;
const MAX_ROW_LENGTH = 700;

const EQUIVALENT_MUTANT_ADVICE =
  'If no input can tell a mutant from the original, write no test for it. Tell the user why, with the command that flags it as equivalent, and leave that decision to them.';

function formatBrief({ file, line, subject, conditions, nearestTest, testFile, mutant }: TestBrief): string {
  const where = conditions.length > 0 ? ` where ${conditions.slice(-MAX_CONDITIONS).join(' and ')}` : '';
  const parts = [
    `Reach ${file}:${line}${subject ? ` through ${subject}` : ''}${where}.`,
    mutant && `Catch ${describeMutantEdit(mutant)}.`,
    nearestTest && `Nearest test: "${nearestTest.name}" at ${nearestTest.file}:${nearestTest.line}.`,
    testFile && `Write in: ${testFile}.`,
    mutant && `If equivalent: ${formatFlagCommand(mutant)} --reason "…"`,
  ];
  return toSingleLine(parts.filter(Boolean).join(' '), MAX_ROW_LENGTH);
}

/** `prove_test` judges against the files as they are, so it is mentioned only for a change that is on disk. */
export function formatTestBriefs(briefs: TestBrief[], isOnDisk: boolean): string[] {
  if (briefs.length === 0) return [];
  const rows = [...new Set(briefs.map(formatBrief))];
  const hidden = rows.length - MAX_BRIEFS_SHOWN;
  return [
    isOnDisk
      ? 'If you write a missing test yourself, give it to prove_test as edits before you save it:'
      : 'For the missing tests:',
    ...rows.slice(0, MAX_BRIEFS_SHOWN),
    ...(hidden > 0 ? [`… and ${hidden} more, which deep_context has in the part testBriefs.`] : []),
    ...(briefs.some(({ mutant }) => mutant) ? [EQUIVALENT_MUTANT_ADVICE] : []),
  ];
}
