import path from 'node:path';
import {
  CodeActionKind,
  type CodeAction,
  type Location,
  type Position as EditorPosition,
  type Range,
  type WorkspaceEdit,
} from 'vscode-languageserver/node';
import type { Finding } from '../model/finding';
import type { Position } from '../model/text';
import { scaffoldFor, type Scaffold } from '../scaffold/scaffold';
import { diagnosticOf, isExcluded } from './diagnostics';
import type { Editor } from './editor';
import { brief } from './markup';
import type { ShowLocationCommand } from './protocol';
import type { Result } from './result';
import type { Workspace } from './workspace';

const SHOW_LOCATION: ShowLocationCommand = 'verdict.showLocation';

/** A selection may hold hundreds of findings, and a menu cannot. */
const MAX_FIXES = 8;

const editorPosition = ({ line, column }: Position): EditorPosition => ({
  line: line - 1,
  character: column,
});

/** A scaffold for each finding on these lines. The edit is in the action, as not every editor can resolve one. */
export async function quickFixes(
  { editor, workspace }: { editor: Editor; workspace: Workspace },
  result: Result,
  file: string,
  asked: Range,
): Promise<CodeAction[]> {
  const { verification } = result;
  const bufferOf = (each: string) => workspace.document(path.join(verification.root, each));
  const stale = result.staleReason() !== undefined;
  const near = (result.view(file)?.findings ?? []).filter(
    ({ range }) => range.start.line <= asked.end.line && asked.start.line <= range.end.line,
  );

  const actions: CodeAction[] = [];
  for (const placed of near.slice(0, MAX_FIXES)) {
    const goal = goalOf(placed.finding);
    const scaffold =
      goal && (await scaffoldFor(placed.finding, verification, (each) => bufferOf(each)?.getText()));
    if (!scaffold) continue;
    const uri = result.uriOf(scaffold.file);
    const version = bufferOf(scaffold.file)?.version ?? null;
    const at = editorPosition(scaffold.at);
    const test: Location = { uri, range: { start: at, end: at } };
    actions.push({
      title: `Add a test ${goal} (${scaffold.file})`,
      kind: CodeActionKind.QuickFix,
      diagnostics: [diagnosticOf(placed, stale)],
      edit: editOf(scaffold, { uri, version }, editor),
      ...(editor.hasVerdictUi && {
        command: { title: 'Show the test', command: SHOW_LOCATION, arguments: [test] },
      }),
    });
  }
  return actions;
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
