// Writes the parts of a hover that describe mutants and list the covering tests.
import type { SurvivingMutant } from '../../../model/results/finding';
import { describeMutantEdit } from '../../../model/flag';
import { type Mutant, MUTANT_EXPLANATION, type TestedMutant } from '../../../model/mutant';
import { testLabel, type TestId } from '../../../model/test';
import type { LineIndex } from '../../../model/positions';
import { pluralize } from '../../../model/strings';
import type { Markup } from '../../../report/markup';

const MAX_LISTED_TESTS = 5;

export function formatCoveringTests(tests: TestId[], markup: Markup): string {
  if (tests.length === 0) return `${markup.strong('Run')} at import, in a fixture or in a child process.`;
  const names = tests.slice(0, MAX_LISTED_TESTS).map((test) => `- ${markup.code(testLabel(test))}`);
  if (tests.length > MAX_LISTED_TESTS) names.push(`- and ${tests.length - MAX_LISTED_TESTS} more`);
  const unit = tests.every(({ name }) => name === '') ? 'test file' : 'test';
  return [markup.strong(`Run by ${pluralize(tests.length, unit)}:`), ...names].join('\n');
}

function formatMutantDiff(
  { range: { start, end }, original, replacement }: Mutant,
  lines: LineIndex,
): string {
  const indent = /^\s*/.exec(lines.getLine(start.line))?.[0] ?? '';
  const before = lines.getLine(start.line).slice(0, start.column);
  const after = lines.getLine(end.line).slice(end.column);
  const formatSide = (sign: string, code: string) =>
    (before + code + after)
      .split(/\r?\n/)
      .map((line) => `${sign} ${line.startsWith(indent) ? line.slice(indent.length) : line}`);
  return [...formatSide('-', original), ...formatSide('+', replacement)].join('\n');
}

/**
 * If the same tests ran over all survivors, they are listed once. The hint of `shownInDiagnostic` is left out,
 * because the editor already shows it.
 */
export function explainSurvivors(
  survivors: SurvivingMutant[],
  lines: LineIndex,
  markup: Markup,
  shownInDiagnostic: SurvivingMutant | undefined,
): string[] {
  if (survivors.length === 0) return [];
  const testLists = survivors.map(({ mutant }) => formatCoveringTests(mutant.tests, markup));
  const hasSameTests = new Set(testLists).size === 1;
  const formatTitle = (index: number): string =>
    survivors.length === 1 ? 'Mutant not caught.' : `Mutant ${index + 1} of ${survivors.length} not caught.`;
  const paragraphs = survivors.flatMap((survivor, index) => [
    `${markup.strong(formatTitle(index))} ${survivor === shownInDiagnostic ? MUTANT_EXPLANATION : markup.prose(survivor.mutant.hint)}`,
    markup.block(formatMutantDiff(survivor.mutant, lines), 'diff'),
    ...(hasSameTests ? [] : testLists.slice(index, index + 1)),
  ]);
  const remedy =
    'If an edit makes no difference for any input, no test can catch it. Choose the quick fix "Mark as equivalent".';
  return [...paragraphs, remedy, ...(hasSameTests ? testLists.slice(0, 1) : [])];
}

/** Describes the mutants of a line that are not findings: the flagged and the killed. */
export function describeOtherMutants(
  mutants: TestedMutant[],
  markup: Markup,
  formatUnmarkLink: (mutant: Mutant) => string,
): string[] {
  const killed = mutants.filter(({ status }) => status === 'killed').length;
  const flagged = mutants.filter((mutant) => mutant.status === 'equivalent');
  const paragraphs = flagged.map((mutant) => {
    const description = `${describeMutantEdit(mutant)}. ${mutant.reason ?? 'No reason is given.'}`;
    return `${markup.strong('Marked as equivalent:')} ${markup.prose(description)}${formatUnmarkLink(mutant)}`;
  });
  if (killed > 0) {
    const total = pluralize(mutants.length - flagged.length, flagged.length > 0 ? 'other mutant' : 'mutant');
    paragraphs.push(`The tests catch ${killed} of ${total} on this line.`);
  }
  return paragraphs;
}
