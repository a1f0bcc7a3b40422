// Renders the results of diagnose, converge, decompose and audit as text.
import { advice } from '../model/advice';
import {
  type FunctionCommandResult,
  type PruneTestsResult,
  type Behavior,
  type BehaviorCounts,
  type ExtractionCandidate,
  type ConvergeResult,
  type DecomposeResult,
  type DiagnoseResult,
  type UnresolvedGap,
  listProvenCandidates,
} from '../model/results/function-results';
import { formatFlagCommands, isBlockingMutant } from '../model/results/blocking-mutants';
import { describeMutantEdit } from '../model/flag';
import { testLabel } from '../model/test';
import { toSingleLine, pluralize, indentLines, formatList } from '../model/strings';
import { joinBlocks, renderSection } from './text-sections';

type TextSection = [title: string, rows: string[]];

const UNRESOLVED_GAP_TITLES: Record<UnresolvedGap['status'], string> = {
  'needs-input': 'Needs an input',
  declined: 'Declined',
  unproven: 'Not proven',
  'candidate-equivalent': 'No input showed a difference, so these may be equivalent',
};

function renderCommandResult(
  headline: string,
  sections: TextSection[],
  result: FunctionCommandResult,
): string {
  return joinBlocks([
    `${formatList(result.targets)}: ${result.obstacle ?? headline}`,
    ...sections.map(([title, rows]) => renderSection(title, rows)),
    renderSection('Not measured', result.limits),
    `Next: ${result.next}`,
  ]);
}

export function formatBehaviorCounts({ total, pinned, crashOnly }: BehaviorCounts): string {
  if (total === 0) return 'It has no mutant (a small deliberate edit) to test.';
  const crashes = crashOnly > 0 ? `, and ${crashOnly} more only by crashing` : '';
  return `The tests catch ${pinned} of ${pluralize(total, 'mutant (a small deliberate edit)', 'mutants (small deliberate edits)')} with an assertion${crashes}.`;
}

const formatBehaviorRow = (behavior: Behavior): string =>
  `${behavior.file}:${behavior.line}  ${describeMutantEdit(behavior)}${advice.mutantId(behavior.id)}`;

export function renderDiagnoseResult(result: DiagnoseResult): string {
  const { behaviors, unpinned, crashOnly, equivalent, unmeasured, unreached, seams, learned = [] } = result;
  const sections: TextSection[] = [
    ['Never run', unreached.map(({ file, line, message }) => `${file}:${line}  ${message}`)],
    [
      'Mutants that no test catches',
      unpinned.map((behavior) => `${formatBehaviorRow(behavior)}\n  ${behavior.hint}`),
    ],
    ['Caught because the code crashes, and not by an assertion', crashOnly.map(formatBehaviorRow)],
    ['Marked as equivalent', equivalent.map(formatBehaviorRow)],
    ['Not known', unmeasured.map(formatBehaviorRow)],
    [
      'Blocks that could be extracted as functions',
      seams.map(({ file, line, endLine, head }) => `${file}:${line}-${endLine}  ${head}`),
    ],
    [
      "What this project's tests have missed so far",
      learned.map(({ kind, survived, tested }) => `${kind}: ${survived} of ${tested}`),
    ],
  ];
  return renderCommandResult(formatBehaviorCounts(behaviors), sections, result);
}

function formatUnresolvedGapRow(gap: UnresolvedGap): string {
  const { file, line, id, reason } = gap;
  return id ? `${formatBehaviorRow(gap as Behavior)}\n  ${reason}` : `${file}:${line}  ${reason}`;
}

function buildTestWritingSections({
  tests,
  written,
  refuted,
  residuals,
}: ConvergeResult | DecomposeResult): TextSection[] {
  return [
    [
      'Written. They assert what the code does today: check that it is right',
      written.length > 0 ? tests.map((test) => toSingleLine(testLabel(test))) : [],
    ],
    [
      'Marked as equivalent, but an input shows a difference',
      refuted.map((behavior) => `${formatBehaviorRow(behavior)}\n  ${advice.unmarkEquivalent(behavior)}.`),
    ],
    ...Object.entries(UNRESOLVED_GAP_TITLES).map(([status, title]): TextSection => [
      title,
      residuals.filter((gap) => gap.status === status).map(formatUnresolvedGapRow),
    ]),
  ];
}

export function renderConvergeResult(result: ConvergeResult): string {
  const { behaviors, tests, written, isComplete } = result;
  const wrote =
    tests.length > 0
      ? `Wrote ${pluralize(tests.length, 'test')} to ${formatList(written)}.`
      : 'Wrote nothing.';
  return renderCommandResult(
    `${wrote} ${formatBehaviorCounts(behaviors)}${isComplete ? ' No more tests are needed.' : ''}`,
    buildTestWritingSections(result),
    result,
  );
}

export function formatCandidateRow(candidate: ExtractionCandidate): string {
  const { file, line, endLine, call } = candidate;
  const row = `${file}:${line}-${endLine}  ${call}`;
  return candidate.status === 'proven' ? row : `${row}\n${indentLines(candidate.reason)}`;
}

export function formatDecomposeHeadline({ candidates, applied, written, tests }: DecomposeResult): string {
  if (candidates.length === 0) return 'No extraction is proposed.';
  const proven = listProvenCandidates({ candidates }).length;
  const share = `${proven} of ${pluralize(candidates.length, 'extraction')} proven`;
  const proof = proven > 0 && tests.length > 0 ? `, with ${pluralize(tests.length, 'new test')}` : '';
  return `${share}${proof}. ${applied.length > 0 ? `Wrote ${formatList(written)}.` : 'Wrote nothing.'}`;
}

export function renderDecomposeResult(result: DecomposeResult): string {
  const { candidates, applied, refusals, residuals } = result;
  const blocking = residuals.filter(isBlockingMutant);
  const formatCandidates = (wanted: ExtractionCandidate['status']): string[] =>
    candidates.filter(({ status }) => status === wanted).map(formatCandidateRow);
  const sections: TextSection[] = [
    [applied.length > 0 ? 'Proven and applied' : 'Proven', formatCandidates('proven')],
    ['Rejected', formatCandidates('rejected')],
    ['Unproven', formatCandidates('unproven')],
    ['Not extracted', refusals],
    ['Mutants in the way', blocking.map(formatUnresolvedGapRow)],
    [
      'To mark them as equivalent, run this with the ids of those that make no difference for any input',
      formatFlagCommands(blocking),
    ],
    ...buildTestWritingSections({ ...result, residuals: residuals.filter((gap) => !isBlockingMutant(gap)) }),
  ];
  return renderCommandResult(formatDecomposeHeadline(result), sections, result);
}

export function formatRedundantTestRows(redundant: PruneTestsResult['redundant']): string[] {
  return redundant.map(({ file, line, name }) => `${file}:${line}  ${toSingleLine(name)}`);
}

export function renderPruneTestsResult(audit: PruneTestsResult): string {
  const { kept, redundant, removed } = audit;
  const reach = `${pluralize(kept.length + redundant.length, 'test reaches', 'tests reach')} it`;
  const conclusion =
    redundant.length > 0 ? `${redundant.length} can be removed` : 'none was found to be redundant';
  const headline = `${reach}, and ${conclusion}.`;
  const title =
    removed.length > 0 ? 'Removed' : 'Redundant: the others reach the same code and catch the same mutants';
  return renderCommandResult(headline, [[title, formatRedundantTestRows(redundant)]], audit);
}
