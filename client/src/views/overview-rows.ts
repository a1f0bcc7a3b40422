// Builds the rows of the Verdict view, as plain data, from the status and the result of each repository.
import path from 'node:path';
import * as vscode from 'vscode';
import type { Location } from 'vscode-languageclient/node';
import type {
  OverviewFinding,
  GutterMarkKind,
  MutantIdentifier,
  ResultOverview,
  RepositoryStatus,
} from '../../../server/src/hosts/lsp/protocol';
import { pluralize } from '../../../server/src/model/strings';
import { MUTANT_EXPLANATION } from '../../../server/src/model/mutant';
import type { RepositoryInView } from './active-repository';
import { getSetupProblem, summarizeStatus, type StatusSummary } from './status-summary';

export type OverviewRowIcon =
  { codicon: string; tone?: StatusSummary['tone'] } | { mark: GutterMarkKind } | { file: string };

export interface OverviewRow {
  /** Unique among siblings and stable from one result to the next, so that the row stays expanded and selected. */
  key: string;
  label: string;
  description?: string;
  /** One of Verdict's messages, in which backticks enclose code. */
  tooltip?: string;
  icon: OverviewRowIcon;
  click?: { command: string; arguments: unknown[] };
  /** The `viewItem` that the menus in package.json test. */
  kind?: 'repository' | 'mutant';
  rootUri?: vscode.Uri;
  mutant?: MutantIdentifier;
  children?: OverviewRow[];
  startsExpanded?: boolean;
}

const PASSED_ICON: OverviewRowIcon = { codicon: 'check', tone: 'good' };
const FAILED_ICON: OverviewRowIcon = { codicon: 'close', tone: 'error' };
const WARNING_ICON: OverviewRowIcon = { codicon: 'warning', tone: 'warning' };
const UNKNOWN_ICON: OverviewRowIcon = { codicon: 'dash' };
const CHECK_ICONS = { passed: PASSED_ICON, failed: FAILED_ICON, 'not run': UNKNOWN_ICON };

const stripBackticks = (text: string) => text.replaceAll('`', '');

const createClickCommand = (command: string, ...args: unknown[]) => ({ command, arguments: args });

const createShowLocationCommand = (location: Location) =>
  createClickCommand('verdict.showLocation', location, true);

/** A row is cut to one line, so the tooltip repeats the whole text. */
function createTextRow(text: string, codicon: string): OverviewRow {
  return { key: text, label: stripBackticks(text), tooltip: text, icon: { codicon } };
}

/** One repository's rows, or a node for each of several. The one in view comes first, even if it is not verified. */
export function createOverviewRows(
  statuses: RepositoryStatus[],
  { status: inView, showsRevision, hasSeveral, getName }: RepositoryInView,
  getOverview: (root: string) => ResultOverview | undefined,
): OverviewRow[] {
  const [first, second] = statuses;
  if (!first) return [];
  if (!second && !hasSeveral) {
    // The error itself is shown as the view's message.
    if (first.state === 'error') return createFixRows(first);
    const verdict = createVerdictRow(first, showsRevision);
    const place = first.root === inView?.root ? '' : `in ${getName(first.root)}`;
    const description = [verdict.description, place].filter(Boolean).join(', ');
    return [{ ...verdict, description }, ...createDetailRows(first, getOverview(first.root))];
  }
  const others = statuses
    .filter(({ root }) => root !== inView?.root)
    .sort((a, b) => a.root.localeCompare(b.root));
  return [...(inView ? [inView] : []), ...others].map((status) => {
    const verdict = createVerdictRow(status, showsRevision && status === inView);
    return {
      ...verdict,
      key: status.root,
      label: getName(status.root),
      description: [verdict.label, verdict.description].filter(Boolean).join(', '),
      tooltip: `\`${status.root}\``,
      kind: 'repository',
      click: undefined,
      children: createDetailRows(status, getOverview(status.root)),
      startsExpanded: true,
    };
  });
}

function createVerdictRow(status: RepositoryStatus, showsRevision: boolean): OverviewRow {
  const { icon, word, qualifiers, tone } = summarizeStatus(status, showsRevision);
  const rootUri = vscode.Uri.file(status.root);
  return {
    key: 'verdict',
    label: word.charAt(0).toUpperCase() + word.slice(1),
    description: qualifiers.join(', '),
    tooltip: 'Show the report',
    icon: { codicon: icon, tone },
    click: createClickCommand('verdict.showReport', rootUri),
    rootUri,
  };
}

function createDetailRows(status: RepositoryStatus, overview: ResultOverview | undefined): OverviewRow[] {
  const hasResult = overview && !(status.state === 'done' && status.reasonCode === 'no-changes');
  return [
    ...createReasonRows(status, overview),
    ...createFixRows(status),
    ...(hasResult ? createSummaryRows(overview) : []),
    ...(status.unsaved ?? []).map((file) => createUnsavedFileRow(status.root, file)),
    ...(overview?.files ?? []).map(createFileRow),
    ...(overview?.notes ?? []).map((note) => createTextRow(note, 'note')),
  ];
}

function removePassedIcons(row: OverviewRow): OverviewRow {
  return {
    ...row,
    icon: row.icon === PASSED_ICON ? UNKNOWN_ICON : row.icon,
    children: row.children?.map(removePassedIcons),
  };
}

/** A stale result proves nothing about the current text, so its rows show no ticks. */
function createSummaryRows(overview: ResultOverview): OverviewRow[] {
  const rows = [
    createChecksRow(overview),
    createScopeRow(overview),
    createStatementsRow(overview),
    createMutantsRow(overview),
    createHunksRow(overview),
  ].flat();
  if (!overview.stale) return rows;
  return rows.map((row) => ({ ...removePassedIcons(row), description: `(stale) ${row.description ?? ''}` }));
}

/** One row, with any further reasons folded under it, so that the rows below do not move from run to run. */
function createReasonRows(status: RepositoryStatus, overview: ResultOverview | undefined): OverviewRow[] {
  const [first = status.reason, ...more] = status.state === 'done' ? (overview?.reasons ?? []) : [];
  if (!first) return [];
  return [
    {
      ...createTextRow(first, 'info'),
      key: 'reason',
      children: more.map((reason) => createTextRow(reason, 'info')),
    },
  ];
}

function createFixRows(status: RepositoryStatus): OverviewRow[] {
  const problem = getSetupProblem(status);
  const rootUri = vscode.Uri.file(status.root);
  const createActionRow = (label: string, codicon: string, command: string): OverviewRow => ({
    key: command,
    label,
    icon: { codicon },
    click: createClickCommand(command, rootUri),
  });
  return [
    ...(problem
      ? [{ ...createActionRow(problem.fix.title, 'wrench', 'verdict.fixObstacle'), tooltip: problem.text }]
      : []),
    // This also keeps a node expanded: VS Code collapses one that had no rows when it was first shown.
    ...(status.state === 'idle'
      ? [createActionRow('Verify Working Tree', 'play', 'verdict.verifyWorkingTree')]
      : []),
    ...(status.state === 'error'
      ? [
          createActionRow('Check the Set-up', 'pulse', 'verdict.doctor'),
          createActionRow('Show Log', 'output', 'verdict.showLog'),
        ]
      : []),
  ];
}

function createChecksRow({ gates }: ResultOverview): OverviewRow {
  const worst =
    gates.find(({ state }) => state === 'failed') ?? gates.find(({ state }) => state !== 'passed');
  return {
    key: 'checks',
    label: 'Checks',
    description: worst?.text ?? `all ${gates.length} passed`,
    icon: CHECK_ICONS[worst?.state ?? 'passed'],
    children: gates.map(({ name, state, text, durationMs }) => ({
      key: name,
      label: text,
      description: state === 'not run' ? '' : `${(durationMs / 1000).toFixed(1)} s`,
      icon: CHECK_ICONS[state],
    })),
  };
}

function createScopeRow({ scope, suites }: ResultOverview): OverviewRow {
  const icons = { full: PASSED_ICON, narrowed: WARNING_ICON, unknown: UNKNOWN_ICON };
  return {
    key: 'scope',
    label: 'Tests run',
    description: scope?.text ?? 'not measured',
    icon: icons[scope?.scope ?? 'unknown'],
    children: [
      ...suites.map(({ folder, command }) => ({
        ...createTextRow(`\`${command}\``, 'terminal'),
        description: folder,
      })),
      ...(scope?.signals ?? []).map((signal) => createTextRow(signal, 'filter')),
    ],
  };
}

function createStatementsRow({
  statements: { covered, total, unmeasured, text },
}: ResultOverview): OverviewRow {
  const iconIfNoneMissed = total > 0 && unmeasured === 0 ? PASSED_ICON : UNKNOWN_ICON;
  return {
    key: 'statements',
    label: 'Changed statements',
    tooltip:
      "The percentages that Verdict gives to VS Code's coverage views count only these, and not the rest of a file.",
    description: text || 'none',
    icon: covered + unmeasured < total ? WARNING_ICON : iconIfNoneMissed,
  };
}

function createMutantsRow({ mutants }: ResultOverview): OverviewRow {
  const row = { key: 'mutants', label: 'Mutants', tooltip: MUTANT_EXPLANATION };
  if (!mutants?.total) return { ...row, description: 'none tested', icon: UNKNOWN_ICON };
  const iconWithoutSurvivors = mutants.notRun > 0 ? UNKNOWN_ICON : PASSED_ICON;
  return {
    ...row,
    description: mutants.text,
    icon: mutants.survived > 0 ? WARNING_ICON : iconWithoutSurvivors,
  };
}

function createHunksRow({ hunks }: ResultOverview): OverviewRow | [] {
  if (!hunks) return [];
  const { witnessed, total, summary } = hunks;
  return {
    key: 'hunks',
    label: 'Hunks',
    description: `${witnessed} of ${total} needed by a test`,
    icon: witnessed < total ? { codicon: 'lightbulb' } : PASSED_ICON,
    children: summary.map((text) => createTextRow(text, 'info')),
    startsExpanded: true,
  };
}

function createUnsavedFileRow(root: string, file: string): OverviewRow {
  return {
    key: `unsaved ${file}`,
    label: path.basename(file),
    description: 'unsaved, not verified',
    tooltip: `Verdict reads files from disk. Save \`${file}\` to have it verified.`,
    icon: { codicon: 'save' },
    click: createClickCommand('vscode.open', vscode.Uri.file(path.resolve(root, file))),
  };
}

function createFileRow({ file, uri, findings }: ResultOverview['files'][number]): OverviewRow {
  const { dir, base } = path.posix.parse(file);
  return {
    key: `file ${file}`,
    label: base,
    description: [dir && `${dir}/`, pluralize(findings.length, 'finding')].filter(Boolean).join(' · '),
    tooltip: `\`${file}\``,
    icon: { file: base },
    children: findings.map((finding) => createFindingRow(uri, finding)),
    startsExpanded: true,
  };
}

function createFindingRow(
  uri: string,
  { code, label, message, range, standing, mark, mutantId }: OverviewFinding,
): OverviewRow {
  return {
    // The key leaves out the line, which moves with each edit above it.
    key: mutantId ?? `${code} ${label}`,
    // The line and the freshness come first, since a narrow view cuts a row's end.
    label: `${range.start.line + 1}: ${standing === 'current' ? '' : `(${standing}) `}${stripBackticks(label)}`,
    tooltip: message,
    icon: mark ? { mark } : { codicon: 'lightbulb' },
    click: createShowLocationCommand({ uri, range }),
    ...(mutantId && { kind: 'mutant', mutant: { uri, id: mutantId } }),
  };
}
