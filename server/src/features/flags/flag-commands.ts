// Adds and removes flags, each of which records a person's decision that a mutant is equivalent. Runs no test.
import { InputError } from '../../model/errors';
import { describeMutantEdit, type EquivalenceFlag } from '../../model/flag';
import type { Mutant } from '../../model/mutant';
import { flattenStatements } from '../../model/statement';
import { containsSpan } from '../../model/positions';
import { formatList } from '../../model/strings';
import { generateMutants } from '../mutation/generate-mutants';
import { readConfig } from '../../workspace/settings/config';
import { readFlags, removeFlag } from '../../workspace/store/flag-store';
import { sortByNameSimilarity } from '../../model/name-similarity';
import { locateTarget, resolveTarget, type CommandTarget } from '../function-analysis/resolve-target';
import { generateValueMutants } from '../verify/data/data-mutants';
import { flagMutant, type StoredFlag, toStoredFlag } from './flag-mutant';

const MAX_SUGGESTED_IDS = 5;

/** Every mutant of the file, whether or not a test reaches it. */
async function listFileMutants({
  location,
  tree,
  file,
  lines,
  statements,
}: CommandTarget): Promise<Mutant[]> {
  const { skipCalls } = await readConfig(
    { base: tree, candidate: tree, files: [] },
    { mode: { kind: 'working-tree' }, overrides: {} },
    location.folder,
  );
  const targets = flattenStatements(statements).map((statement) => ({ statement, tests: [], untaken: [] }));
  return (
    await generateMutants({ path: file, lines, statements, targets, dropsArgument: () => true }, skipCalls)
  ).flat();
}

function formatSimilarIds<T extends EquivalenceFlag>(
  id: string,
  known: T[],
  describe: (item: T) => string,
): string {
  const nearest = sortByNameSimilarity(id, known, (item) => item.id);
  return (
    formatList(
      nearest.map((item) => `${item.id} (${describe(item)})`),
      MAX_SUGGESTED_IDS,
    ) || 'none'
  );
}

type FlagTarget = Pick<CommandTarget, 'tree' | 'name' | 'label' | 'file' | 'definitions' | 'functions'>;

async function readTargetMutants({ target, cwd, signal }: FlagRequest): Promise<[FlagTarget, Mutant[]]> {
  const { tree, file } = await locateTarget(target, cwd, signal);
  const valueMutants = generateValueMutants(file, tree.readText(file) ?? '');
  if (valueMutants.length > 0)
    return [{ tree, file, label: file, name: undefined, definitions: [], functions: [] }, valueMutants];
  const resolved = await resolveTarget(target, cwd, signal);
  return [resolved, await listFileMutants(resolved)];
}

function findMutantById(id: string, target: FlagTarget, fileMutants: Mutant[]): Mutant {
  const { name, label, file, definitions, functions } = target;
  const targetMutants = fileMutants.filter(
    ({ span }) => !name || definitions.some((definition) => containsSpan(definition.span, span)),
  );
  const mutant = fileMutants.find((other) => other.id === id);
  if (mutant && targetMutants.includes(mutant)) return mutant;
  if (mutant) {
    const enclosing = functions.findLast(({ span }) => containsSpan(span, mutant.span));
    const place = `${file}:${mutant.range.start.line}${enclosing ? `, in ${enclosing.name}` : ''}`;
    throw new InputError(`${label} has no mutant ${id}. That one is at ${place}.`);
  }
  const similarIds = formatSimilarIds(
    id,
    targetMutants,
    (other) => `line ${other.range.start.line}, ${describeMutantEdit(other, 24)}`,
  );
  throw new InputError(
    `${label} has no mutant ${id}. It has ${similarIds}. An id changes with its statement: \`verdict verify-diff --mutate\` gives those of the survivors.`,
  );
}

export interface FlagRequest {
  target: string;
  ids: string[];
  /** The folder that `target` is relative to. */
  cwd: string;
  signal: AbortSignal;
}

/** Writes nothing if any id is unknown or any stored flag cannot be read. */
export async function addFlags(request: FlagRequest, reason: string | undefined): Promise<StoredFlag[]> {
  const [target, fileMutants] = await readTargetMutants(request);
  const mutants = request.ids.map((id) => findMutantById(id, target, fileMutants));
  // Throws if a stored flag is damaged.
  readFlags(target.tree);
  return mutants.map((mutant) => flagMutant(target.tree.root, mutant, reason));
}

/** Reads only the stored flags, since the function or the file may be gone. */
export async function removeFlags({ target, ids, cwd, signal }: FlagRequest): Promise<StoredFlag[]> {
  const { tree, file } = await locateTarget(target, cwd, signal);
  const flagsById = readFlags(tree);
  const fileFlags = [...flagsById.values()].filter((flag) => flag.file === file);
  const flags = ids.map((id) => {
    const flag = flagsById.get(id);
    if (flag?.file === file) return flag;
    const hint = flag
      ? `That one is in ${flag.file}`
      : `It has ${formatSimilarIds(id, fileFlags, (other) => describeMutantEdit(other, 24))}`;
    throw new InputError(`${file} has no flag ${id}. ${hint}.`);
  });
  for (const flag of flags) removeFlag(tree, flag);
  return flags.map(toStoredFlag);
}
