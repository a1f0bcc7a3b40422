import path from 'node:path';
import { CodeActionKind, type CodeAction, type Location, type Range } from 'vscode-languageserver/node';
import type { Finding, SurvivingMutant } from '../model/finding';
import { editInWords } from '../model/flag';
import { brief } from '../model/words';
import { scaffoldFor } from '../scaffold/scaffold';
import { diagnosticOf, isExcluded } from './diagnostics';
import { editorPosition, workspaceEdit } from './edits';
import type { Editor } from './editor';
import type { MarkEquivalent, ServerCommand, ShowLocationCommand, WriteTest } from './protocol';
import type { PlacedFinding, Result } from './result';
import { fold, type Fold } from './survivors';
import type { Workspace } from './workspace';
import { gapsOf, keyOf } from './write-tests';

const SHOW_LOCATION: ShowLocationCommand = 'verdict.showLocation';
const WRITE_TEST: ServerCommand = 'verdict.writeTest';
const WRITE_ALL: ServerCommand = 'verdict.writeAllTests';
const MARK_EQUIVALENT: ServerCommand = 'verdict.markEquivalent';

/** A selection may hold hundreds of findings, and a menu cannot. */
const MAX_DIAGNOSTICS = 8;

/**
 * For each finding on these lines a scaffold and a proven test, and then for each survivor a flag. A scaffold's edit
 * is in the action, as not every editor can resolve one. The proven test is a command, since listing runs nothing.
 */
export async function quickFixes(
  ends: { editor: Editor; workspace: Workspace },
  result: Result,
  file: string,
  asked: Range,
): Promise<CodeAction[]> {
  const stale = result.staleReason() !== undefined;
  const isNear = ({ range }: PlacedFinding) =>
    range.start.line <= asked.end.line && asked.start.line <= range.end.line;
  const folds = fold(result.view(file)?.findings ?? []).filter((each) => each.some(isNear));

  const tests: CodeAction[] = [];
  const scaffolds: CodeAction[] = [];
  const flags: CodeAction[] = [];
  for (const folded of folds.slice(0, MAX_DIAGNOSTICS)) {
    const common = { kind: CodeActionKind.QuickFix, diagnostics: [diagnosticOf(folded, stale)] };
    for (const { finding } of folded) {
      const where = columnOf(finding, folded);
      const scaffold = await scaffoldFix(ends, result, finding, where);
      if (scaffold) tests.push({ ...testFix(result, finding, where), ...common, isPreferred: true });
      if (scaffold) scaffolds.push({ ...scaffold, ...common });
      if (finding.code === 'surviving-mutant') flags.push({ ...flagFix(result, finding, where), ...common });
    }
  }
  if (tests.length > 0 && gapsOf(result).length > 1) {
    const title = 'Write all missing tests';
    tests.push({
      title,
      kind: CodeActionKind.QuickFix,
      command: { title, command: WRITE_ALL, arguments: [result.uriOf(file)] },
    });
  }
  return [...scaffolds, ...tests, ...flags];
}

function testFix(result: Result, finding: Finding, where: string): CodeAction {
  const argument: WriteTest = { uri: result.uriOf(finding.file), finding: keyOf(finding) };
  return {
    title: `Write the missing test ${goalOf(finding) ?? ''}${where}`,
    command: { title: 'Write the missing test', command: WRITE_TEST, arguments: [argument] },
  };
}

/** Tells apart the same edit at two places of a line. */
function columnOf(finding: Finding, folded: Fold): string {
  const alike = folded.filter((other) => goalOf(other.finding) === goalOf(finding));
  return alike.length > 1 ? ` at column ${finding.range.start.column + 1}` : '';
}

async function scaffoldFix(
  { editor, workspace }: { editor: Editor; workspace: Workspace },
  result: Result,
  finding: Finding,
  where: string,
): Promise<CodeAction | undefined> {
  const { verification } = result;
  const bufferOf = (each: string) => workspace.document(path.join(verification.root, each));
  const goal = goalOf(finding);
  const scaffold = goal && (await scaffoldFor(finding, verification, (each) => bufferOf(each)?.getText()));
  if (!scaffold) return undefined;
  const uri = result.uriOf(scaffold.file);
  const version = bufferOf(scaffold.file)?.version ?? null;
  const at = editorPosition(scaffold.at);
  const test: Location = { uri, range: { start: at, end: at } };
  return {
    title: `Add a test ${goal}${where} (${scaffold.file})`,
    edit: workspaceEdit([{ ...scaffold, uri, version }], editor),
    ...(editor.hasVerdictUi && {
      command: { title: 'Show the test', command: SHOW_LOCATION, arguments: [test] },
    }),
  };
}

/** A command and not an edit: the reason is not known yet, and an edit would leave the flag in an unsaved buffer. */
function flagFix(result: Result, { file, mutant }: SurvivingMutant, where: string): CodeAction {
  const edit = editInWords(mutant, 24).replaceAll('`', '') + where;
  const argument: MarkEquivalent = { uri: result.uriOf(file), id: mutant.id };
  return {
    title: `Mark as equivalent: ${edit}`,
    command: { title: 'Mark as equivalent', command: MARK_EQUIVALENT, arguments: [argument, edit] },
  };
}

function goalOf(finding: Finding): string | undefined {
  switch (finding.code) {
    case 'uncovered-statement':
      return isExcluded(finding) ? undefined : 'that runs this statement';
    case 'untaken-branch':
      return `in which ${brief(finding.condition.replaceAll('`', ''), 60)}`;
    case 'surviving-mutant':
      return `that tells ${brief(finding.mutant.original, 24)} from ${brief(finding.mutant.replacement, 24) || 'its removal'}`;
    default:
      return undefined;
  }
}
