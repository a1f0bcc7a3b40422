// Provides the quick fixes for findings: add a test skeleton, write a proven test, and show or flag a mutant.
import path from 'node:path';
import { CodeActionKind, type CodeAction, type Location, type Range } from 'vscode-languageserver/node';
import { type Finding, isExcludedFromCoverage, type SurvivingMutant } from '../../../model/results/finding';
import { describeMutantEdit } from '../../../model/flag';
import { toSingleLine } from '../../../model/strings';
import { type TestGap, isTestGap } from '../../../features/function-analysis/test-gap';
import type { Skeleton } from '../../../features/test-writing/skeleton/create-skeleton';
import { toDiagnostic } from './diagnostics';
import { toEditorPosition, createWorkspaceEdit } from '../editor/workspace-edits';
import type { ServerDependencies } from '../server-dependencies';
import type {
  MarkEquivalentParams,
  MutantIdentifier,
  ServerCommand,
  ShowLocationCommand,
  ShowMutantCommand,
  WriteTestParams,
} from '../protocol';
import type { RepositoryController } from '../repository/repository-controller';
import type { PlacedFinding, EditorResult } from '../repository/editor-result';
import { listTestGaps, getFindingKey } from '../repository/test-gaps';
import { groupSurvivorsByLine, type FindingGroup } from './finding-groups';

const SHOW_LOCATION: ShowLocationCommand = 'verdict.showLocation';
const SHOW_MUTANT: ShowMutantCommand = 'verdict.showMutant';
const WRITE_TEST: ServerCommand = 'verdict.writeTest';
const WRITE_ALL_TESTS: ServerCommand = 'verdict.writeAllTests';
const MARK_EQUIVALENT: ServerCommand = 'verdict.markEquivalent';

/** A selection may hold hundreds of findings, and a menu cannot. */
const MAX_DIAGNOSTICS = 8;

/**
 * A skeleton's edit is part of its action, because not every editor can resolve an action later. A proven test is
 * a command, because listing the fixes must not run tests.
 */
export async function provideQuickFixes(
  dependencies: ServerDependencies,
  repository: RepositoryController,
  file: string,
  selection: Range,
): Promise<CodeAction[]> {
  const { result } = repository;
  const isOnSelectedLines = ({ range }: PlacedFinding) =>
    range.start.line <= selection.end.line && selection.start.line <= range.end.line;
  const unedited = result?.getFileView(file)?.findings.filter(({ isEdited }) => !isEdited) ?? [];
  const groups = groupSurvivorsByLine(unedited)
    .filter((group) => group.some(isOnSelectedLines))
    .slice(0, MAX_DIAGNOSTICS);
  if (!result || groups.length === 0) return [];
  const gaps = groups
    .flat()
    .map(({ finding }) => finding)
    .filter(isTestGap)
    .filter(formatGoalForTitle);
  const skeletonByGap = await repository.view.skeletons.get(result, gaps);
  const options = repository.view.getDisplayOptions();

  const tests: CodeAction[] = [];
  const skeletons: CodeAction[] = [];
  const mutantActions: CodeAction[] = [];
  for (const group of groups) {
    const diagnostic = toDiagnostic(group, options);
    if (!diagnostic) continue;
    const common = { kind: CodeActionKind.QuickFix, diagnostics: [diagnostic] };
    for (const finding of group.map((placed) => placed.finding).filter(isTestGap)) {
      const suffix = formatColumnSuffix(finding, group);
      const skeleton = skeletonByGap.get(finding);
      if (skeleton) {
        tests.push({ ...createWriteTestAction(result, finding, suffix), ...common, isPreferred: true });
        skeletons.push({
          ...createSkeletonAction(dependencies, result, finding, skeleton, suffix),
          ...common,
        });
      }
      if (finding.code === 'surviving-mutant') {
        mutantActions.push(
          ...createMutantActions(dependencies, result, finding, suffix).map((fix) => ({ ...fix, ...common })),
        );
      }
    }
  }
  if (tests.length > 0 && listTestGaps(result).length > 1) {
    const title = 'Write all missing tests';
    tests.push({
      title,
      kind: CodeActionKind.QuickFix,
      command: { title, command: WRITE_ALL_TESTS, arguments: [result.toUri(file)] },
    });
  }
  return [...skeletons, ...tests, ...mutantActions];
}

function createWriteTestAction(result: EditorResult, finding: Finding, suffix: string): CodeAction {
  const argument: WriteTestParams = { uri: result.toUri(finding.file), finding: getFindingKey(finding) };
  return {
    title: `Write the missing test ${formatGoalForTitle(finding) ?? ''}${suffix}`,
    command: { title: 'Write the missing test', command: WRITE_TEST, arguments: [argument] },
  };
}

/** Distinguishes fixes that would have the same title, as for the same edit at two places of a line. */
function formatColumnSuffix(finding: Finding, group: FindingGroup): string {
  const withSameGoal = group.filter(
    (other) => formatGoalForTitle(other.finding) === formatGoalForTitle(finding),
  );
  return withSameGoal.length > 1 ? ` at column ${finding.range.start.column + 1}` : '';
}

function createSkeletonAction(
  { editor, workspace }: ServerDependencies,
  result: EditorResult,
  gap: TestGap,
  skeleton: Skeleton,
  suffix: string,
): CodeAction {
  const uri = result.toUri(skeleton.file);
  const version = workspace.findDocument(path.join(result.verification.root, skeleton.file))?.version ?? null;
  const start = toEditorPosition(skeleton.at);
  const location: Location = { uri, range: { start, end: start } };
  return {
    title: `Add a test ${formatGoalForTitle(gap) ?? ''}${suffix} (${skeleton.file})`,
    edit: createWorkspaceEdit([{ ...skeleton, uri, version }], editor),
    ...(editor.hasVerdictUi && {
      command: { title: 'Show the test', command: SHOW_LOCATION, arguments: [location] },
    }),
  };
}

/** Flagging is a command and not an edit: the reason is not known yet, and an edit would leave the flag unsaved. */
function createMutantActions(
  { editor }: ServerDependencies,
  result: EditorResult,
  { file, mutant }: SurvivingMutant,
  suffix: string,
): CodeAction[] {
  const edit = describeMutantEdit(mutant, 24).replaceAll('`', '') + suffix;
  const identifier: MutantIdentifier & MarkEquivalentParams = { uri: result.toUri(file), id: mutant.id };
  const createAction = (title: string, command: string, ...args: unknown[]): CodeAction => ({
    title: `${title}: ${edit}`,
    command: { title, command, arguments: args },
  });
  return [
    ...(editor.hasVerdictUi ? [createAction('Show mutant', SHOW_MUTANT, identifier)] : []),
    createAction('Mark as equivalent', MARK_EQUIVALENT, identifier, edit),
  ];
}

function formatGoalForTitle(finding: Finding): string | undefined {
  switch (finding.code) {
    case 'uncovered-statement':
      return isExcludedFromCoverage(finding) ? undefined : 'that runs this statement';
    case 'untaken-branch':
      return `in which ${toSingleLine(finding.condition.replaceAll('`', ''), 60)}`;
    case 'surviving-mutant':
      return `that tells ${toSingleLine(finding.mutant.original, 24)} from ${toSingleLine(finding.mutant.replacement, 24) || 'its removal'}`;
    default:
      return undefined;
  }
}
