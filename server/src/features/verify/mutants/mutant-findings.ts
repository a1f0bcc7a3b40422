// Turns the outcomes of mutants into findings, notes and the reason why some have no outcome.
import type { SurvivingMutant } from '../../../model/results/finding';
import { describeMutantEdit } from '../../../model/flag';
import { groupBy } from '../../../model/group-by';
import type { Mutant, TestedMutant } from '../../../model/mutant';
import { formatList, pluralize } from '../../../model/strings';
import { type TestId, testLabel } from '../../../model/test';
import type { MutationState } from './mutation-state';

const MAX_BLOCKED_WRITES_SHOWN = 3;

function describeFlakyTests(tests: TestId[]): string {
  if (tests.length === 0) return '';
  const labels = tests.map((test) => testLabel(test) || 'the test command');
  return ` With this edit ${formatList(labels)} both failed and passed, which does not count as catching it. Look for a flaky test.`;
}

export function createSurvivorFinding(mutant: Mutant & { flakyTests?: TestId[] }): SurvivingMutant {
  const flakiness = describeFlakyTests(mutant.flakyTests ?? []);
  const message = `The tests still pass with ${describeMutantEdit(mutant, 80)}. ${mutant.hint}${flakiness}`;
  return { code: 'surviving-mutant', file: mutant.file, range: mutant.range, mutant, message };
}

export function listSurvivorFindings({ tested }: MutationState): SurvivingMutant[] {
  const survivors = tested.filter(({ status }) => status === 'survived');
  const groups = groupBy(survivors, ({ id, file, group }) => (group === undefined ? id : `${file}:${group}`));
  return [...groups.values()].map(([first, ...others]) => {
    const finding = createSurvivorFinding(first);
    if (others.length === 0) return finding;
    const message = `No test checks the classes that this expression gives: they pass with ${describeMutantEdit(first, 80)}, and with ${pluralize(others.length, 'other edit')} of it.`;
    return { ...finding, message };
  });
}

/** Says which file operation of a mutant was refused, and how to fix that. Undefined if none was. */
export function describeBlockedWrite(mutant: TestedMutant): string | undefined {
  if (mutant.status !== 'error' || !mutant.refused) return undefined;
  const { operation, file } = mutant.refused;
  return (
    `With ${describeMutantEdit(mutant, 80)} at ${mutant.file}:${mutant.range.start.line} the tests tried to ${operation} ${file}, ` +
    'outside the isolated copy. That was refused, so the mutant was not judged. ' +
    'Have the test use a temporary folder, or put `verdict: no mutate` in a comment on that line.'
  );
}

export function listBlockedWriteNotes({ tested }: MutationState): string[] {
  const notes = tested.flatMap((mutant) => describeBlockedWrite(mutant) ?? []);
  const hidden = notes.length - MAX_BLOCKED_WRITES_SHOWN;
  if (hidden <= 0) return notes;
  return [
    ...notes.slice(0, MAX_BLOCKED_WRITES_SHOWN),
    `${pluralize(hidden, 'more mutant was', 'more mutants were')} stopped in that way.`,
  ];
}

export function explainIncompleteMutation({ tested, notRun }: MutationState): string | undefined {
  if (notRun.length > 0) {
    return `${pluralize(notRun.length, 'mutant was', 'mutants were')} not run. Mutants need a green suite, and \`mutation.maxMutants\` in verdict.json bounds their number.`;
  }
  const blocked = tested.filter(describeBlockedWrite).length;
  if (blocked > 0) {
    return `${pluralize(blocked, 'mutant was', 'mutants were')} kept from changing a file outside the isolated copy, and could not be judged.`;
  }
  const errors = tested.filter(({ status }) => status === 'error').length;
  if (errors === 0) return undefined;
  return `With ${pluralize(errors, 'mutant')} in place the command ran no test, or its tests failed without the mutant too. Give a command that starts the tests directly, and look for a flaky test.`;
}
