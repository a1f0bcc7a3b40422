// Provides the quick fixes for findings: add a test skeleton, write a proven test, and show or flag a mutant.
import path from 'node:path';
import {
  CodeActionKind,
  type CodeAction,
  type Diagnostic,
  type Location,
  type Range,
} from 'vscode-languageserver/node';
import { type Finding, isExcludedFromCoverage } from '../../../model/results/finding';
import { groupBy } from '../../../model/group-by';
import { toSingleLine } from '../../../model/strings';
import { type TestGap, isTestGap } from '../../../features/function-analysis/test-gap';
import { getPathKey, groupByPath } from '../../../features/test-writing/skeleton/code-path';
import type { Skeleton } from '../../../features/test-writing/skeleton/create-skeleton';
import { toDiagnostic } from './diagnostics';
import { toEditorPosition, createWorkspaceEdit } from '../editor/workspace-edits';
import type { ServerDependencies } from '../server-dependencies';
import type { ServerCommand, ShowLocationCommand, WriteTestParams } from '../protocol';
import type { RepositoryController } from '../repository/repository-controller';
import type { PlacedFinding, EditorResult } from '../repository/editor-result';
import { listTestGaps, getFindingKey } from '../repository/test-gaps';
import { groupSurvivorsByLine } from './finding-groups';
import { createMutantActions } from './mutant-actions';

const SHOW_LOCATION: ShowLocationCommand = 'verdict.showLocation';
const WRITE_TEST: ServerCommand = 'verdict.writeTest';
const WRITE_ALL_TESTS: ServerCommand = 'verdict.writeAllTests';

/** A selection may hold hundreds of findings, and a menu cannot. */
const MAX_DIAGNOSTICS = 8;

/** A finding on the selected lines. It has no skeleton if no test can be written for it. */
interface Offer {
  gap: TestGap;
  diagnostic: Diagnostic;
  skeleton: Skeleton | undefined;
}

type TestOffer = Offer & { skeleton: Skeleton };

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

  const offers = groups.flatMap((group) => {
    const diagnostic = toDiagnostic(group, options);
    const findings = group.map(({ finding }) => finding).filter(isTestGap);
    return diagnostic ? findings.map((gap) => ({ gap, diagnostic, skeleton: skeletonByGap.get(gap) })) : [];
  });
  const testable = offers.filter((offer): offer is TestOffer => offer.skeleton !== undefined);
  const isMutant = ({ gap }: Offer): boolean => gap.code === 'surviving-mutant';
  const getPath = ({ skeleton }: TestOffer) => skeleton.path;
  // One test reaches all the code on a path, but each mutant may need another assertion.
  const testGroups = [
    ...groupByPath(
      testable.filter((offer) => !isMutant(offer)),
      getPath,
    ),
    ...testable.filter(isMutant).map((offer): [TestOffer] => [offer]),
  ];
  const formatSuffix = (gap: TestGap): string =>
    formatPlaceSuffix(gap, [...new Set([...testGroups.map(([first]) => first), ...offers.filter(isMutant)])]);
  const toQuickFix = (action: CodeAction, fixed: Offer[]): CodeAction => ({
    ...action,
    kind: CodeActionKind.QuickFix,
    diagnostics: [...new Set(fixed.map(({ diagnostic }) => diagnostic))],
  });

  const tests = testGroups.map((group): CodeAction => {
    const [{ gap }] = group;
    return toQuickFix({ ...createWriteTestAction(result, gap, formatSuffix(gap)), isPreferred: true }, group);
  });
  const byPath = groupBy(testGroups, ([{ skeleton }]) => getPathKey(skeleton.path));
  const skeletonActions = [...byPath.values()].flatMap((onPath) => {
    const [[{ gap, skeleton }]] = onPath;
    if (skeleton.edits.length === 0) return [];
    return toQuickFix(
      createSkeletonAction(dependencies, result, gap, skeleton, formatSuffix(gap)),
      onPath.flat(),
    );
  });
  const mutantActions = offers.flatMap((offer) => {
    const { gap } = offer;
    if (gap.code !== 'surviving-mutant') return [];
    return createMutantActions(dependencies, result, gap, formatSuffix(gap)).map((action) =>
      toQuickFix(action, [offer]),
    );
  });
  if (tests.length > 0 && listTestGaps(result).length > 1) {
    const title = 'Write all missing tests';
    tests.push({
      title,
      kind: CodeActionKind.QuickFix,
      command: { title, command: WRITE_ALL_TESTS, arguments: [result.toUri(file)] },
    });
  }
  return [...skeletonActions, ...tests, ...mutantActions];
}

function createWriteTestAction(result: EditorResult, finding: Finding, suffix: string): CodeAction {
  const argument: WriteTestParams = { uri: result.toUri(finding.file), finding: getFindingKey(finding) };
  return {
    title: `Write the missing test ${formatGoalForTitle(finding) ?? ''}${suffix}`,
    command: { title: 'Write the missing test', command: WRITE_TEST, arguments: [argument] },
  };
}

/** Distinguishes fixes that would have the same title, as for the same edit at two places of a line. */
function formatPlaceSuffix(gap: TestGap, offers: Offer[]): string {
  const { line, column } = gap.range.start;
  const withSameGoal = offers.filter((other) => formatGoalForTitle(other.gap) === formatGoalForTitle(gap));
  if (withSameGoal.length < 2) return '';
  const onLine = withSameGoal.filter((other) => other.gap.range.start.line === line);
  if (onLine.length === withSameGoal.length) return ` at column ${column + 1}`;
  return ` at line ${line}${onLine.length > 1 ? `, column ${column + 1}` : ''}`;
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
    title: `Add a test skeleton ${formatGoalForTitle(gap) ?? ''}${suffix} (${skeleton.file})`,
    edit: createWorkspaceEdit([{ ...skeleton, uri, version }], editor),
    ...(editor.hasVerdictUi && {
      command: { title: 'Show the test', command: SHOW_LOCATION, arguments: [location] },
    }),
  };
}

function formatGoalForTitle(finding: Finding): string | undefined {
  switch (finding.code) {
    case 'uncovered-statement':
      return isExcludedFromCoverage(finding) ? undefined : 'that runs this statement';
    case 'untaken-branch':
      return `in which ${toSingleLine(finding.condition.replaceAll('`', ''), 60)}`;
    case 'surviving-mutant': {
      const [original, replacement] = [finding.mutant.original, finding.mutant.replacement].map((code) =>
        toSingleLine(code.replace(/^,\s*/, ''), 24),
      );
      return `that fails ${replacement ? `if ${original} becomes ${replacement}` : `without ${original}`}`;
    }
    default:
      return undefined;
  }
}
