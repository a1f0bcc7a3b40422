// Inserts the probes that are text into their files. The other kind is added to the syntax tree by the runtime.
import type { ProjectTree, TreeEntry } from '../model/change';
import { groupBy } from '../model/group-by';
import type { Probe } from '../model/run';
import type { RunPlan } from '../model/runtime/run-protocol';
import { replaceFileText } from '../workspace/files/edit-tree';
import { findToolchain } from './runners/registry';

export const isTextProbe = ({ placement }: Probe): boolean => placement.kind === 'text';

/** A file that its probes would break is left as it is, and its probes are `unplaced`. So is a probe without text. */
export async function insertTextProbes(
  tree: ProjectTree,
  probes: Probe[],
  runFolder: string,
): Promise<{ tree: ProjectTree; unplaced: number[] }> {
  const edits: [string, TreeEntry][] = [];
  const unplaced = [
    probes.filter(({ placement }) => placement.kind === 'text' && placement.wraps.length === 0),
  ];
  for (const [file, fileProbes] of groupBy(probes.filter(isTextProbe), (probe) => probe.file)) {
    const text = await findToolchain(file)?.instrument?.(
      file,
      tree.readText(file) ?? '',
      fileProbes,
      runFolder,
    );
    if (text === undefined) unplaced.push(fileProbes);
    else edits.push(replaceFileText(tree, file, text));
  }
  return {
    tree: edits.length > 0 ? tree.withEdits(edits) : tree,
    unplaced: unplaced.flat().map(({ id }) => id),
  };
}

/** Both texts of each file in which `probed` differs from `plain`. Undefined if there is none. */
export function listInMemoryFiles(plain: ProjectTree, probed: ProjectTree): RunPlan['inMemory'] {
  const files = [...probed.overlay].filter(([file, entry]) => entry !== plain.overlay.get(file));
  const entries = files.map(([file]) => {
    const texts = { plain: plain.readText(file) ?? '', probed: probed.readText(file) ?? '' };
    return [file, texts] as const;
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
