// Finds the removed statements that must have run on the base: those with nothing in their place, and those of a
// definition that may have been called although no code names it.
import { containsSpan } from '../../../model/positions';
import { flattenStatements, type Statement } from '../../../model/statement';
import type { AnalyzedFile } from '../analyze-files';
import { type Removal, type RemovalContext, requireStatementsRan, wasMoved } from './removal-proof';

async function isRegisteredByBaseClass(
  file: string,
  statement: Statement,
  { base }: RemovalContext,
): Promise<boolean> {
  const declaration =
    statement.category.includes('class') && (await base.findClass({ file, statement, rest: [] }));
  if (!declaration) return false;
  const { classes } = await base.findLineage(declaration);
  return classes.slice(1).some(({ registersSubclasses }) => registersSubclasses);
}

/** The literal starts of the names that are built at run time and looked up in the module, as in `handlers[kind]`. */
export async function listComputedPrefixes(
  { path }: AnalyzedFile,
  { candidate }: RemovalContext,
): Promise<string[]> {
  if (!candidate.tree.exists(path)) return [];
  const importers = (await candidate.graph.findImporters([path])).map(({ file }) => file);
  const prefixes: string[] = [];
  for (const user of await candidate.filterSourceFiles([...new Set([path, ...importers])])) {
    const aliases = user === path ? [''] : await candidate.listModuleAliases(user, path);
    if (aliases.length === 0) continue;
    for (const { prefix, receiver } of (await candidate.readNameUsage(user, [])).computedUses) {
      if (receiver.kind === 'named' && aliases.includes(receiver.name.join('.'))) prefixes.push(prefix);
    }
  }
  return prefixes;
}

/** Without such a definition, its name falls back to what was defined or imported before it, and no use breaks. */
function replacesEarlierBinding(definition: Statement, statements: Statement[]): boolean {
  const names = definition.binding?.names ?? [];
  const owner = flattenStatements(statements).findLast(
    (statement) =>
      statement !== definition && statement.binding && containsSpan(statement.span, definition.span),
  );
  const listBindings = (block: Statement[]): Statement[] =>
    block.flatMap((statement) => (statement.binding ? statement : listBindings(statement.children)));
  return listBindings(owner?.children ?? statements).some(
    ({ binding, span, exclusionLine }) =>
      span.start < definition.span.start &&
      exclusionLine === undefined &&
      binding?.names.some((name) => names.includes(name)),
  );
}

async function findImplicitlyUsedDefinitions(
  file: AnalyzedFile,
  context: RemovalContext,
): Promise<Statement[]> {
  const definitions = file.removedDefinitions.filter(
    (definition) =>
      definition.binding?.kind !== 'import' && !wasMoved(flattenStatements([definition]), context),
  );
  const hasExports = definitions.some(
    ({ binding }) => binding?.kind === 'definition' && binding.exports.length > 0,
  );
  const prefixes = hasExports ? await listComputedPrefixes(file, context) : [];
  const boundNames = new Set(
    flattenStatements(file.candidate.outline.statements).flatMap(({ binding }) => binding?.names ?? []),
  );
  const isStillBound = ({ binding }: Statement): boolean =>
    binding?.names.some((name) => boundNames.has(name)) ?? false;
  const used: Statement[] = [];
  for (const definition of definitions) {
    const { kind, exports = [], isUsedImplicitly } = definition.binding ?? {};
    const isLookedUp =
      kind === 'definition' && exports.some((name) => prefixes.some((prefix) => name.startsWith(prefix)));
    if (
      isUsedImplicitly ||
      isLookedUp ||
      (isStillBound(definition) && replacesEarlierBinding(definition, file.base.outline.statements)) ||
      (await isRegisteredByBaseClass(file.basePath, definition, context))
    ) {
      used.push(definition);
    }
  }
  return used;
}

export async function findRemovedStatements(file: AnalyzedFile, context: RemovalContext): Promise<Removal[]> {
  const definitions = await findImplicitlyUsedDefinitions(file, context);
  const groups = [
    ...(file.after ? file.removed : []),
    ...definitions.map((definition) => flattenStatements([definition])),
  ];
  return groups.map((statements) => requireStatementsRan(file, statements));
}
