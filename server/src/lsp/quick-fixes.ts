import path from 'node:path';
import {
  CodeActionKind,
  type CodeAction,
  type Location,
  type Position as EditorPosition,
  type Range,
  type WorkspaceEdit,
} from 'vscode-languageserver/node';
import type { Finding, SurvivingMutant } from '../model/finding';
import { editInWords } from '../model/flag';
import type { Position } from '../model/text';
import { brief } from '../model/words';
import { scaffoldFor, type Scaffold } from '../scaffold/scaffold';
import { diagnosticOf, isExcluded } from './diagnostics';
import type { Editor } from './editor';
import type { MarkEquivalent, ServerCommand, ShowLocationCommand } from './protocol';
import type { PlacedFinding, Result } from './result';
import { fold, type Fold } from './survivors';
import type { Workspace } from './workspace';

const SHOW_LOCATION: ShowLocationCommand = 'verdict.showLocation';
const MARK_EQUIVALENT: ServerCommand = 'verdict.markEquivalent';

/** A selection may hold hundreds of findings, and a menu cannot. */
const MAX_DIAGNOSTICS = 8;

const editorPosition = ({ line, column }: Position): EditorPosition => ({
  line: line - 1,
  character: column,
});

/**
 * For each finding on these lines a scaffold, and then for each survivor a flag. A scaffold's edit is in the
 * action, as not every editor can resolve one.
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

  const scaffolds: CodeAction[] = [];
  const flags: CodeAction[] = [];
  for (const folded of folds.slice(0, MAX_DIAGNOSTICS)) {
    const common = { kind: CodeActionKind.QuickFix, diagnostics: [diagnosticOf(folded, stale)] };
    for (const { finding } of folded) {
      const where = columnOf(finding, folded);
      const scaffold = await scaffoldFix(ends, result, finding, where);
      if (scaffold) scaffolds.push({ ...scaffold, ...common });
      if (finding.code === 'surviving-mutant') flags.push({ ...flagFix(result, finding, where), ...common });
    }
  }
  return [...scaffolds, ...flags];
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
    edit: editOf(scaffold, { uri, version }, editor),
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

function editOf(
  scaffold: Scaffold,
  textDocument: { uri: string; version: number | null },
  editor: Editor,
): WorkspaceEdit {
  const { uri } = textDocument;
  const edits = scaffold.edits.map(({ range, text }) => ({
    range: { start: editorPosition(range.start), end: editorPosition(range.end) },
    newText: text,
  }));
  const able = editor.capabilities.workspace?.workspaceEdit;
  if (scaffold.create && able?.resourceOperations?.includes('create')) {
    return {
      documentChanges: [
        { kind: 'create', uri },
        { textDocument, edits },
      ],
    };
  }
  return able?.documentChanges
    ? { documentChanges: [{ textDocument, edits }] }
    : { changes: { [uri]: edits } };
}
