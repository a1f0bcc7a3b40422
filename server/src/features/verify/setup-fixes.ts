// Collects the fixes that would settle an UNPROVEN verdict, such as a line for verdict.json.
import { groupBy } from '../../model/group-by';
import { createAdditionFix, type SettingAddition, type SetupProblem } from '../../model/setup-problem';
import { describeNarrowedSuite } from '../../model/verdict';
import type { VerificationSnapshot } from './verification-snapshot';

type Facts = Pick<VerificationSnapshot, 'facts' | 'fixable' | 'configFolder'>;

/** `leftOut` are the entries for `notInSuite` that would declare what did not run. */
export function createNarrowedSuiteProblem(signals: string[], leftOut: string[]): SetupProblem {
  return { text: describeNarrowedSuite(signals), fix: createAdditionFix('notInSuite', leftOut) };
}

/** The problems of the suites come first, as they do among the reasons. */
function listProblems({ facts, fixable }: Facts): SetupProblem[] {
  return [...facts.suiteFaults.flatMap(({ text, fix }) => (fix ? { text, fix } : [])), ...fixable];
}

/** An entry of verdict.json is relative to that file. A glob without a slash would match at any depth. */
function makeRelative(key: SettingAddition['key'], value: string, folder = '.'): string {
  if (!value.startsWith(`${folder}/`)) return value;
  const relative = value.slice(folder.length + 1);
  return key === 'knownFailures' || relative.includes('/') ? relative : `/${relative}`;
}

/** One for each setting. */
export function listSettingAdditions(snapshot: Facts): SettingAddition[] {
  const additions = listProblems(snapshot).flatMap(({ fix }) => (fix.kind === 'edit' && fix.addition) || []);
  return [...groupBy(additions, ({ key }) => key)].map(([key, group]) => ({
    key,
    values: [...new Set(group.flatMap(({ values }) => values))].map((value) =>
      makeRelative(key, value, snapshot.configFolder),
    ),
  }));
}

/** The one problem that an editor offers to fix. */
export function findSetupProblem(snapshot: Facts): SetupProblem | undefined {
  const [first] = listProblems(snapshot);
  const key = first?.fix.kind === 'edit' ? first.fix.addition?.key : undefined;
  const addition = listSettingAdditions(snapshot).find((each) => each.key === key);
  return first && addition
    ? { ...first, fix: createAdditionFix(addition.key, addition.values, snapshot.configFolder) }
    : first;
}
