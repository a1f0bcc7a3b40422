// The answers of the commands about one function, as text.
import type { Answer, Audit, Behavior, Behaviors, Convergence, Diagnosis, Residual } from '../model/contract';
import { editInWords } from '../model/flag';
import { testLabel } from '../model/test';
import { brief, count, listOf } from '../model/words';

type Section = [title: string, rows: string[]];

const RESIDUALS: Record<Residual['status'], string> = {
  'needs-input': 'Needs an input',
  declined: 'Declined',
  unproven: 'Not proven',
  'candidate-equivalent': 'Candidate-equivalent',
};

function page(headline: string, sections: Section[], { targets, obstacle, limits, next }: Answer): string {
  const blocks = [...sections, ['Not measured', limits] as Section]
    .filter(([, rows]) => rows.length > 0)
    .map(([title, rows]) => [title, ...rows.map((row) => row.replace(/^/gm, '  '))].join('\n'));
  return `${[`${listOf(targets)}: ${obstacle ?? headline}`, ...blocks, `Next: ${next}`].join('\n\n')}\n`;
}

export function tally({ total, pinned, crashOnly, unpinned }: Behaviors): string {
  return `${pinned} of ${count(total, 'behavior')} pinned, ${crashOnly} held only by a crash, ${unpinned} unpinned.`;
}

const edit = (behavior: Behavior): string =>
  `${behavior.file}:${behavior.line}  ${editInWords(behavior)} (${behavior.id})`;

export function renderDiagnosis(diagnosis: Diagnosis): string {
  const {
    behaviors,
    unpinned,
    crashOnly,
    equivalent,
    unmeasured,
    unreached,
    seams,
    learned = [],
  } = diagnosis;
  const sections: Section[] = [
    ['Never run', unreached.map(({ file, line, message }) => `${file}:${line}  ${message}`)],
    ['Unpinned', unpinned.map((each) => `${edit(each)}\n  ${each.hint}`)],
    ['Held only by a crash', crashOnly.map(edit)],
    ['Flagged as equivalent', equivalent.map(edit)],
    ['Not known', unmeasured.map(edit)],
    [
      'Seams: blocks that could be functions of their own',
      seams.map(({ file, line, endLine, head }) => `${file}:${line}-${endLine}  ${head}`),
    ],
    [
      "What this project's tests have missed so far",
      learned.map(({ kind, survived, tested }) => `${kind}: ${survived} of ${tested}`),
    ],
  ];
  return page(tally(behaviors), sections, diagnosis);
}

function residualRow(residual: Residual): string {
  const { file, line, id, reason } = residual;
  return id ? `${edit(residual as Behavior)}\n  ${reason}` : `${file}:${line}  ${reason}`;
}

export function renderConvergence(convergence: Convergence): string {
  const { behaviors, tests, written, residuals, refuted, isComplete } = convergence;
  const wrote =
    tests.length > 0 ? `Wrote ${count(tests.length, 'test')} to ${listOf(written)}.` : 'Wrote nothing.';
  const sections: Section[] = [
    [
      "Written. They pin today's behavior: confirm that it is right",
      tests.map((test) => brief(testLabel(test))),
    ],
    [
      'Flagged as equivalent, and told apart after all',
      refuted.map((each) => `${edit(each)}\n  Take the flag back with --remove.`),
    ],
    ...Object.entries(RESIDUALS).map(([status, title]): Section => [
      title,
      residuals.filter((each) => each.status === status).map(residualRow),
    ]),
  ];
  return page(
    `${wrote} ${tally(behaviors)}${isComplete ? ' Its suite is mutation-complete.' : ''}`,
    sections,
    convergence,
  );
}

export function redundantRows(redundant: Audit['redundant']): string[] {
  return redundant.map(({ file, line, name }) => `${file}:${line}  ${brief(name)}`);
}

export function renderAudit(audit: Audit): string {
  const { kept, redundant, removed } = audit;
  const reach = `${count(kept.length + redundant.length, 'test reaches', 'tests reach')} it`;
  const headline = `${reach}, and ${redundant.length > 0 ? `${redundant.length} can go` : 'none can be seen to be redundant'}.`;
  const title =
    removed.length > 0 ? 'Removed' : 'Redundant: the others reach the same code and catch the same mutants';
  return page(headline, [[title, redundantRows(redundant)]], audit);
}
