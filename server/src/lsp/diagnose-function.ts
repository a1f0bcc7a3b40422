// The command behind "Diagnose function". It needs no verification and no change.
import path from 'node:path';
import { type CancellationToken, ErrorCodes, ResponseError } from 'vscode-languageserver/node';
import { z } from 'zod';
import { diagnose } from '../contract/diagnose';
import { resolveTarget } from '../contract/target';
import { InputError } from '../model/errors';
import { renderDiagnosis } from '../report/contract';
import type { Cursor } from './protocol';
import type { Ends } from './write-tests';

const place = z.number().int().nonnegative();
const schema: z.ZodType<Cursor> = z.object({
  uri: z.string(),
  position: z.object({ line: place, character: place }),
});

export async function diagnoseFunction(
  { editor, workspace }: Ends,
  argument: unknown,
  token: CancellationToken,
): Promise<string> {
  const { data } = schema.safeParse(argument);
  const file = data && workspace.fileOf(data.uri);
  if (!file)
    throw new ResponseError(ErrorCodes.InvalidParams, 'verdict.diagnoseFunction takes { uri, position }.');
  const [cwd, { overrides }] = [path.dirname(file), await editor.settings(data.uri)];

  const text = await editor.working('Diagnose function', token, async (observer) => {
    const { lines, functions } = await resolveTarget(path.basename(file), cwd, observer.signal);
    if (
      (workspace.document(file)?.getText() ?? lines.text).replaceAll('\r', '') !==
      lines.text.replaceAll('\r', '')
    )
      throw new InputError(`Save ${path.basename(file)} first: the tests run on what is on disk.`);
    const line = data.position.line + 1;
    const around = functions.findLast(
      ({ span }) => lines.position(span.start).line <= line && line <= lines.position(span.end).line,
    );
    if (!around) throw new InputError('Put the cursor in a function to diagnose it.');
    return renderDiagnosis(
      await diagnose({ targets: [`${path.basename(file)}::${around.name}`], cwd, overrides }, observer),
    );
  });
  if (!editor.hasVerdictUi) editor.tell(text);
  return text;
}
