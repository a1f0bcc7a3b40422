// Formats what Verdict writes with a project's own Prettier, since its suite may check that.
import path from 'node:path';
import { languageOf } from '../languages/parser';
import { upwards } from '../model/files';
import type { FileText, FormatterQuestion } from '../model/tools';
import { dependenciesOf, packageJson } from '../project/layout';
import { askScript } from '../sandbox/process';
import type { Workshop } from './workshop';

/** Only if Prettier would leave `model` as it is, so that no line of the user's is touched. Paths start at the root. */
export async function formatted(
  draft: FileText,
  model: FileText,
  { tree, harness }: Workshop,
): Promise<string> {
  const usesPrettier =
    languageOf(draft.file) === 'javascript' &&
    upwards(draft.file).some((folder) => dependenciesOf(packageJson(folder, tree)).includes('prettier'));
  if (!usesPrettier) return draft.text;
  const absolute = ({ file, text }: FileText): FileText => ({ file: path.join(tree.root, file), text });
  const question: FormatterQuestion = { draft: absolute(draft), model: absolute(model) };
  return (
    (await askScript<string>('formatter', question, { cwd: tree.root, signal: harness.signal })) ?? draft.text
  );
}
