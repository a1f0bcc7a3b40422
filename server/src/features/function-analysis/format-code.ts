// Formats what Verdict writes with the project's own formatter, since the project may check its formatting.
import { findToolchain } from '../../execution/runners/registry';
import type { FileText } from '../../model/runtime/tool-protocol';
import type { ProjectSession } from './project-session';

/**
 * Returns `draft` formatted, but only if the formatter would leave the existing file `model` unchanged, so that none of
 * the user's lines is reformatted. Paths are relative to the root.
 */
export async function formatCode(draft: FileText, model: FileText, session: ProjectSession): Promise<string> {
  const tools = await findToolchain(draft.file)?.loadCodeTools();
  return (
    (await tools?.format(draft, model, { ...session, suite: await session.findSuite(model.file) })) ??
    draft.text
  );
}
