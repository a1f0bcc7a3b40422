// Converts file edits to an LSP workspace edit in the best form that the editor supports, and applies them.
import path from 'node:path';
import { diffLines } from 'diff';
import type {
  Location,
  Position as EditorPosition,
  TextEdit,
  WorkspaceEdit,
} from 'vscode-languageserver/node';
import type { PendingFileEdit } from '../../../features/function-analysis/pending-edits';
import { InputError } from '../../../model/errors';
import { LineIndex, type Position } from '../../../model/positions';
import type { Skeleton } from '../../../features/test-writing/skeleton/create-skeleton';
import { readCurrentText } from '../../../features/test-writing/test-file/current-text';
import type { EditorConnection } from './editor-connection';
import type { ServerDependencies } from '../server-dependencies';

interface VersionedFileEdit extends Pick<Skeleton, 'create' | 'edits'> {
  uri: string;
  version: number | null;
}

export const toEditorPosition = ({ line, column }: Position): EditorPosition => ({
  line: line - 1,
  character: column,
});

export const toModelPosition = ({ line, character }: EditorPosition): Position => ({
  line: line + 1,
  column: character,
});

/** Only the lines that differ are replaced, so the editor keeps its marks and folds elsewhere. */
function computeLineEdits(before: string, after: string): Skeleton['edits'] {
  const lines = new LineIndex(before);
  const edits: { start: number; end: number; text: string }[] = [];
  let offset = 0;
  for (const { added, removed, value } of diffLines(before, after)) {
    const start = offset;
    if (!added) offset += value.length;
    if (!added && !removed) continue;
    const adjacent = edits.at(-1)?.end === start ? edits.pop() : undefined;
    edits.push({
      start: adjacent?.start ?? start,
      end: offset,
      text: (adjacent?.text ?? '') + (added ? value : ''),
    });
  }
  return edits.map(({ text, ...span }) => ({ range: lines.toRange(span), text }));
}

export function createWorkspaceEdit(files: VersionedFileEdit[], editor: EditorConnection): WorkspaceEdit {
  const toTextEdits = ({ edits }: VersionedFileEdit): TextEdit[] =>
    edits.map(({ range, text }) => ({
      range: { start: toEditorPosition(range.start), end: toEditorPosition(range.end) },
      newText: text,
    }));
  const capability = editor.capabilities.workspace?.workspaceEdit;
  const shouldCreate = ({ create }: VersionedFileEdit): boolean =>
    create && capability?.resourceOperations?.includes('create') === true;
  if (!capability?.documentChanges && !files.some(shouldCreate)) {
    return { changes: Object.fromEntries(files.map((file) => [file.uri, toTextEdits(file)])) };
  }
  return {
    documentChanges: files.flatMap((file) => [
      ...(shouldCreate(file) ? [{ kind: 'create' as const, uri: file.uri }] : []),
      { textDocument: { uri: file.uri, version: file.version }, edits: toTextEdits(file) },
    ]),
  };
}

/** Applies all edits as one step and shows `reveal`. Applies none if a file or its buffer has changed meanwhile. */
export async function applyPendingEdits(
  { editor, workspace }: ServerDependencies,
  title: string,
  pendingEdits: PendingFileEdit[],
  reveal: Location,
): Promise<void> {
  const edits: VersionedFileEdit[] = [];
  for (const { file, before, after } of pendingEdits) {
    const { dir, base } = path.parse(file);
    const buffer = workspace.findDocument(file);
    const version = buffer?.version ?? null;
    if ((await readCurrentText(dir, base, () => buffer?.getText())) !== before) {
      throw new InputError(
        `${base} was edited in the meantime, so nothing was changed. Save it, and try again.`,
      );
    }
    const create = before === undefined;
    edits.push({ uri: workspace.toUri(file), version, create, edits: computeLineEdits(before ?? '', after) });
  }
  await editor.applyEdit(title, createWorkspaceEdit(edits, editor), reveal);
}
