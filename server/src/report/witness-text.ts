// Describes in words which hunks the tests depend on, the result of `--witness`.
import type { ChangedTestsOnBase, WitnessResult, HunkResult } from '../model/results/witness-result';
import { pluralize, formatList } from '../model/strings';

const BROKEN_IMPORT_NOTE = 'only because an import breaks';

const HUNK_STATUSES: Record<HunkResult['status'], string> = {
  witnessed: 'needed',
  unwitnessed: 'not needed by any test',
  inconclusive: 'not known',
};

function describeChangedTestsOnBase({
  result,
  reason = '',
  tests = [],
  breaksImport,
}: ChangedTestsOnBase): string {
  const examples = tests.length > 0 ? `: ${formatList(tests, 1)}` : '';
  const caveat = breaksImport ? `, but ${BROKEN_IMPORT_NOTE}` : '';
  return {
    discriminates: `The changed tests fail on the old code${caveat}${examples}.`,
    'passes-on-both':
      'The changed tests pass on the old code too, so they do not show what the change is for.',
    'no-changed-tests': 'No test changed.',
    inconclusive: `Whether the changed tests fail on the old code is not known: ${reason}.`,
  }[result];
}

function formatHunkDetail({ reason, tests = [], breaksImport, inert }: HunkResult): string {
  if (breaksImport) return BROKEN_IMPORT_NOTE;
  if (tests.length > 0) return `by ${tests[0] ?? ''}${tests.length > 1 ? ' and others' : ''}`;
  return reason ?? (inert ? 'only comments, formatting or types' : '');
}

/** The sentences about the change as a whole. The editor's view shows them too. */
export function formatWitnessSummary({
  contrast,
  sufficiency,
  interactions,
  pairsUnsettled,
}: WitnessResult): string[] {
  const sufficientHunks = sufficiency?.hunks.length
    ? `with only ${formatList(sufficiency.hunks, 10)}`
    : 'with no hunk at all';
  const search =
    sufficiency?.search === 'exhaustive'
      ? 'no fewer are enough'
      : 'the search was cut short, so fewer may be enough';
  return [
    describeChangedTestsOnBase(contrast),
    ...(sufficiency ? [`The tests pass ${sufficientHunks} (${search}).`] : []),
    ...interactions.map(
      ([one, other]) => `The tests pass without ${one} or without ${other}, but not without both.`,
    ),
    ...(pairsUnsettled > 0
      ? [
          `For ${pluralize(pairsUnsettled, 'pair')} of hunks it is not known whether the tests pass without both.`,
        ]
      : []),
  ];
}

export function formatWitnessRows(witness: WitnessResult): string[] {
  const rows = witness.hunks.map((hunk) =>
    [
      `${hunk.file}:${hunk.range.start.line}`,
      hunk.id.slice(hunk.id.lastIndexOf('#')),
      HUNK_STATUSES[hunk.status],
      formatHunkDetail(hunk),
    ]
      .filter(Boolean)
      .join('  '),
  );
  return [...formatWitnessSummary(witness), ...rows];
}
