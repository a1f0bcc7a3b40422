// The commands behind "Write the missing test" and "Write all missing tests".
import path from 'node:path';
import { type CancellationToken, ErrorCodes, ResponseError } from 'vscode-languageserver/node';
import { z } from 'zod';
import { type MissingTests, type Wish, writeMissingTests } from '../contract/missing-tests';
import { InputError } from '../model/errors';
import type { Finding } from '../model/finding';
import { count } from '../model/words';
import { type Gap, isGap } from '../scaffold/goal';
import { currentText } from '../scaffold/scaffold';
import { isExcluded } from './diagnostics';
import type { Editor } from './editor';
import { editorPosition, editsBetween, type FileEdit, workspaceEdit } from './edits';
import type { TestsWritten, WriteTest } from './protocol';
import type { Repositories } from './repositories';
import type { Result } from './result';
import type { Workspace } from './workspace';

export interface Ends {
  editor: Editor;
  workspace: Workspace;
  repositories: Repositories;
}

const schema: z.ZodType<WriteTest> = z.object({
  uri: z.string(),
  finding: z.string(),
  input: z.string().optional(),
});

/** Tells a finding from the others of its file. */
export function keyOf(finding: Finding): string {
  if (finding.code === 'surviving-mutant') return finding.mutant.id;
  const { start, end } = finding.range;
  return [
    finding.code,
    start.line,
    start.column,
    end.line,
    end.column,
    'arm' in finding ? finding.arm : '',
  ].join(':');
}

export function gapsOf({ verification }: Result): Gap[] {
  return verification.findings
    .filter(isGap)
    .filter((gap) => gap.code !== 'uncovered-statement' || !isExcluded(gap));
}

function outcomeOf({ files, unmet }: MissingTests, asked: number): TestsWritten {
  const proven = [...files.values()].reduce((sum, { names }) => sum + names.length, 0);
  const [first] = unmet;
  if (!first) return { proven };
  const [{ file, range }, { status, reason }] = first;
  if (asked === 1) {
    const message = `No test could be proven, so this one is a scaffold. ${reason}`;
    return { proven, message, wantsInput: status !== 'declined' };
  }
  const rest = `${count(unmet.size, 'finding')} of ${asked} got none, the first at ${file}:${range.start.line}. ${reason}`;
  return { proven, message: `Wrote ${count(proven, 'proven test')}. ${rest}` };
}

async function write(
  { editor, workspace }: Ends,
  result: Result,
  wish: Pick<Wish, 'gaps' | 'input' | 'looksAhead'>,
  token: CancellationToken,
): Promise<TestsWritten> {
  const { verification } = result;
  const bufferOf = (file: string) => workspace.document(path.join(verification.root, file));
  const openText = (file: string): string | undefined => bufferOf(file)?.getText();
  const { overrides } = await editor.settings(result.uriOf(wish.gaps[0]?.file ?? ''));
  const title = wish.gaps.length > 1 ? 'Write all missing tests' : 'Write the missing test';
  const tests = await editor.working(title, token, (observer) =>
    writeMissingTests({ ...wish, verification, overrides, openText }, observer),
  );

  const edits: FileEdit[] = [];
  for (const [file, { before, after }] of tests.files) {
    if ((await currentText(verification.root, file, openText)) !== before)
      throw new InputError(`${file} was edited in the meantime, so nothing was added to it. Ask again.`);
    const version = bufferOf(file)?.version ?? null;
    edits.push({
      uri: result.uriOf(file),
      version,
      create: before === undefined,
      edits: editsBetween(before ?? '', after),
    });
  }
  const [first] = tests.files;
  if (first) {
    const start = editorPosition(first[1].at);
    await editor.apply(title, workspaceEdit(edits, editor), {
      uri: result.uriOf(first[0]),
      range: { start, end: start },
    });
  }
  const outcome = outcomeOf(tests, wish.gaps.length);
  if (outcome.message && !editor.hasVerdictUi) editor.tell(outcome.message);
  return outcome;
}

export function writeTest(ends: Ends, argument: unknown, token: CancellationToken): Promise<TestsWritten> {
  const { data } = schema.safeParse(argument);
  if (!data)
    throw new ResponseError(ErrorCodes.InvalidParams, 'verdict.writeTest takes { uri, finding, input? }.');
  const held = ends.repositories.holding(data.uri);
  const result = held?.repository.result;
  const gap =
    result && gapsOf(result).find((each) => each.file === held.file && keyOf(each) === data.finding);
  if (!gap) throw new InputError('That finding is not among those of the latest run.');
  return write(ends, result, { gaps: [gap], input: data.input }, token);
}

export function writeAllTests(
  ends: Ends,
  uri: string | undefined,
  token: CancellationToken,
): Promise<TestsWritten> {
  const result = ends.repositories.meant(uri)?.result;
  if (!result) throw new InputError('Nothing is verified here yet. Verify the working tree first.');
  const gaps = gapsOf(result);
  if (gaps.length === 0) throw new InputError('The latest run found no missing test.');
  return write(ends, result, { gaps, looksAhead: true }, token);
}
