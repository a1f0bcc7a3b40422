// Formats the text report's rows about mutants. All are shown, because the user needs a mutant's id to flag it.
import { advice } from '../model/advice';
import { type Finding, filterFindings } from '../model/results/finding';
import { describeMutantEdit } from '../model/flag';
import type { TestedMutant } from '../model/mutant';
import { testLabel, type TestId } from '../model/test';
import { toSingleLine, formatList } from '../model/strings';

function describeCoveringTests(tests: TestId[]): string {
  return tests.length > 0
    ? `Run by ${formatList(tests.map((test) => toSingleLine(testLabel(test))))}`
    : 'Run at import, in a fixture or in a child process';
}

export function formatSurvivorRows(findings: Finding[]): string[] {
  const survivors = filterFindings(findings, 'surviving-mutant');
  if (!survivors[0]) return [];
  const remedy = advice.markEquivalent(survivors.length === 1 ? survivors[0].mutant : undefined);
  return [
    ...survivors.map(
      ({ file, range, message, mutant }) =>
        `${file}:${range.start.line}  ${message}\n  ${describeCoveringTests(mutant.tests)}${advice.mutantId(mutant.id)}`,
    ),
    `If an edit makes no difference for any input, ${remedy}.`,
  ];
}

export function formatEquivalentRows(mutants: TestedMutant[]): string[] {
  return mutants.flatMap((mutant) => {
    if (mutant.status !== 'equivalent') return [];
    const { file, range, id, reason = 'none is given' } = mutant;
    return `${file}:${range.start.line}  ${describeMutantEdit(mutant)}${advice.mutantId(id)}\n  Reason: ${toSingleLine(reason)}`;
  });
}
