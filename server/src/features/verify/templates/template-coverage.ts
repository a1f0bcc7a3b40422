// Measures the changed statements of templates, and words their findings for a template's author.
import { isDeepStrictEqual } from 'node:util';
import { isNeverRendered, outlineTemplate } from '../../../languages/templates/outline-template';
import type { ProjectTree } from '../../../model/change';
import { groupBy } from '../../../model/group-by';
import { filterFindings, type Finding } from '../../../model/results/finding';
import type { Probe } from '../../../model/run';
import type { TemplateEvent } from '../../../model/runtime/framework-protocol';
import { formatList } from '../../../model/strings';
import { type AnalyzedFile, hasNoTestableChange } from '../analyze-files';
import { CoverageSites } from '../coverage/coverage-sites';
import { type ProbedAndPlainRuns, ProbeEvidence, type ProbeReading } from '../coverage/probe-evidence';
import type { VerificationState } from '../verification-state';
import { listTemplateEvents } from './find-templates';

/** Why the sites that the engine reported are not those of the outline, or why it reported none. */
function explainUnusableEvents(
  { path, candidate }: AnalyzedFile,
  events: TemplateEvent[],
): string | undefined {
  const refusal = events.find(({ error }) => error);
  if (refusal) return `${refusal.syntax.engine} refuses to compile it (${refusal.error ?? ''})`;
  const differing = events.find(
    ({ syntax, tagLines }) =>
      !isDeepStrictEqual(syntax, events[0]?.syntax) ||
      !isDeepStrictEqual(tagLines, outlineTemplate(path, candidate.lines, syntax).tagLines),
  );
  return (
    differing && `a loader, an extension or a second engine changes how ${differing.syntax.engine} reads it`
  );
}

class TemplateEvidence extends ProbeEvidence {
  constructor(
    runs: ProbedAndPlainRuns[],
    private readonly eventsByFile: Map<string, TemplateEvent[]>,
    private readonly causeByFile: Map<string, string | undefined>,
  ) {
    super(runs);
  }

  override read(probe: Probe): ProbeReading {
    const cause = this.causeByFile.get(probe.file);
    if (cause) return { status: 'unknown', cause };
    const wanted = probe.placement.kind === 'hook' ? probe.placement.sites : [];
    const events = this.eventsByFile.get(probe.file);
    return !events ||
      wanted.length === 0 ||
      events.some(({ sites }) => wanted.some((site) => sites?.includes(site)))
      ? super.read(probe)
      : { status: 'unknown', cause: 'the tag around it reads its content in a way of its own' };
  }
}

/** A line often holds several statements, and gets one finding for all that were not rendered. */
function mergeFindingsByLine(findings: Finding[], templates: AnalyzedFile[]): Finding[] {
  const neverRendered = new Set(
    templates.flatMap(({ path, changed, candidate }) =>
      changed
        .filter(({ statement }) => isNeverRendered(statement))
        .map(({ statement }) => `${path}:${candidate.lines.toPosition(statement.head.start).line}`),
    ),
  );
  const uncovered = filterFindings(findings, 'uncovered-statement');
  const byLine = groupBy(uncovered, ({ file, range }) => `${file}:${range.start.line}`);
  return [
    ...[...byLine].map(([place, [first, ...others]]) => ({
      ...first,
      range: { start: first.range.start, end: (others.at(-1) ?? first).range.end },
      ...(neverRendered.has(place)
        ? {
            message:
              'This line is never rendered: the template extends another, and it is outside the blocks.',
            hint: `move ${place} into a block, or remove it`,
          }
        : { message: 'No test renders this line.', hint: `add a test that renders ${place}` }),
    })),
    ...filterFindings(findings, 'untaken-branch').map((finding) => ({
      ...finding,
      message: `No test renders this branch: add one in which ${finding.condition}.`,
    })),
  ];
}

/** Adds to `state.coverage`. */
export function addTemplateCoverage(
  state: VerificationState,
  runs: ProbedAndPlainRuns[],
  tree: ProjectTree,
): void {
  const { templates, coverage } = state;
  const eventsByFile = groupBy(
    listTemplateEvents(runs.flatMap(({ probed }) => probed ?? [])),
    ({ file }) => file,
  );
  const causeByFile = new Map(
    templates.map((file) => [file.path, explainUnusableEvents(file, eventsByFile.get(file.path) ?? [])]),
  );
  const measured = new CoverageSites(templates, tree).measure(
    new TemplateEvidence(runs, eventsByFile, causeByFile),
  );
  coverage.files.push(...measured.files);
  coverage.covered.push(...measured.covered);
  coverage.findings.push(...mergeFindingsByLine(measured.findings, templates));
  coverage.unknownReasons.push(...measured.unknownReasons);

  // A removal or a move has no statement to measure, and can still leave a template that does not compile.
  const excused: string[] = [];
  for (const file of templates.filter(({ after, changed }) => after && changed.length === 0)) {
    const isLoaded = eventsByFile.has(file.path);
    const cause =
      isLoaded || (file.before && hasNoTestableChange(file))
        ? causeByFile.get(file.path)
        : 'no test renders it';
    if (cause) coverage.unknownReasons.push(`${file.path} could not be measured: ${cause}.`);
    else if (!isLoaded) excused.push(file.path);
  }
  if (excused.length > 0) {
    state.notes.push(
      `Taken for templates like those beside them, and changed only in comments or layout: ${formatList(excused, 10)}.`,
    );
  }
}
