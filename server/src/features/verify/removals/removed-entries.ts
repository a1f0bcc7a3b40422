// Finds the removed entries of tables that held code. The table's statement runs with or without such an entry, so a
// test must have called the entry's code on the base.
import { getLanguage } from '../../../languages/registry';
import type { TableValue } from '../../../languages/shared/removals/removal-support';
import { tokenizeStatement } from '../../../languages/shared/syntax/syntax-tokens';
import { queryTableValues } from '../../../languages/source-queries';
import { containsSpan } from '../../../model/positions';
import { flattenStatements, listOwnSpans, type Statement } from '../../../model/statement';
import type { AnalyzedFile } from '../analyze-files';
import {
  isMeasurable,
  type ProbeSite,
  quoteBaseCode,
  type Removal,
  type RemovalContext,
} from './removal-proof';
import { listComputedPrefixes } from './removed-statements';
import type { Definition, SourceIndex } from './source-index';

const FUNCTION_BODY = 'function body';

const toPathKey = ({ path }: TableValue): string => path.join('\0');
const toSyntaxKey = ({ normalizedSyntax }: TableValue): string => normalizedSyntax;
const toFullKey = (value: TableValue): string => `${toPathKey(value)}\0${toSyntaxKey(value)}`;

/** The values of `from` that are left when each value of `others` takes away one with the same key. */
function subtractValues(
  from: TableValue[],
  others: TableValue[],
  getKey: (value: TableValue) => string,
): TableValue[] {
  const counts = new Map<string, number>();
  for (const key of others.map(getKey)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return from.filter((value) => {
    const count = counts.get(getKey(value)) ?? 0;
    counts.set(getKey(value), count - 1);
    return count <= 0;
  });
}

function readValues(file: string, statement: Statement, index: SourceIndex): Promise<TableValue[]> {
  return queryTableValues(file, index.readText(file), listOwnSpans(statement));
}

/** An entry of `module.exports` is checked by its name, unless an importer uses the module as a table. */
async function isPlainExport(
  { path }: TableValue,
  { binding }: Statement,
  file: AnalyzedFile,
  context: RemovalContext,
): Promise<boolean> {
  const name = path.at(-1) ?? '';
  if (binding?.names.length !== 0 || !binding.exports.includes(name)) return false;
  return !(await listComputedPrefixes(file, context)).some((prefix) => name.startsWith(prefix));
}

/** The values that an edit takes out of a statement, with nothing in their place. */
function findDroppedValues(before: TableValue[], after: TableValue[], gainsCode: boolean): TableValue[] {
  const added = subtractValues(after, before, toFullKey);
  const dropped = subtractValues(subtractValues(before, after, toFullKey), added, toPathKey);
  // If the table itself gave way to other code, that code is in its place.
  return dropped.filter(
    ({ table }) => !gainsCode || after.some(({ path }) => table.every((key, index) => key === path[index])),
  );
}

/** The values that the change writes anywhere. A dropped value that is among them has only moved. */
async function listAddedValues({ sources, base, candidate }: RemovalContext): Promise<TableValue[]> {
  const added: TableValue[] = [];
  for (const { path, basePath, changed, edited } of sources) {
    for (const { statement } of changed) {
      const before = edited.find(({ after }) => after === statement)?.before;
      const oldValues = before ? await readValues(basePath, before, base) : [];
      added.push(...subtractValues(await readValues(path, statement, candidate), oldValues, toFullKey));
    }
  }
  return added;
}

/** The probes of the functions inside a definition: the methods of a class, or what a factory returns. */
function listInnerFunctionSites({ file, statement }: Definition): ProbeSite[] {
  return flattenStatements(statement.children).flatMap((inner) => {
    const isFunction = inner.category.startsWith('function') && isMeasurable(inner);
    const lambdas = inner.branches.filter(({ name }) => name === FUNCTION_BODY);
    return [...(isFunction ? [inner] : []), ...lambdas].map(({ placement }) => ({ file, placement }));
  });
}

/** Whether a `return` of the definition holds a function, or names one that is defined inside it. */
function returnsFunction({ children }: Statement): boolean {
  const statements = flattenStatements(children);
  const innerNames = statements.flatMap(({ binding }) =>
    binding?.kind === 'definition' ? binding.names : [],
  );
  return statements.some(
    (statement) =>
      statement.category === 'return_statement' &&
      (statement.branches.some(({ name }) => name === FUNCTION_BODY) ||
        tokenizeStatement(statement).some((token) => innerNames.includes(token))),
  );
}

/** Gives no site for a value that holds no code of the project. */
async function findCallSites(
  file: string,
  statement: Statement,
  { code, span }: TableValue,
  index: SourceIndex,
  removedDefinitions: Statement[] = [],
): Promise<ProbeSite[]> {
  if (!code) return [];
  if (code.kind === 'function') {
    const [body] = statement.branches.filter(
      (branch) => branch.name === FUNCTION_BODY && branch.conditionalStart === span.start,
    );
    return body && containsSpan(span, body.span) ? [{ file, placement: body.placement }] : [];
  }
  const definition = await index.resolve(file, code.name, span);
  if (!definition || definition.statement.exclusionLine !== undefined) return [];
  const { statement: target, rest } = definition;
  const owner = await index.findClass(definition);
  if (owner) {
    // Putting an object into a table runs its constructor, whether or not the entry is ever used.
    const { constructorNames } = getLanguage(file).removals;
    const constructors = target.children.filter(({ binding }) =>
      binding?.names.some((name) => constructorNames.includes(name)),
    );
    const methods = { ...target, children: target.children.filter((child) => !constructors.includes(child)) };
    return code.kind === 'call' || rest.length === 0
      ? listInnerFunctionSites({ ...definition, statement: methods })
      : [];
  }
  const isFunction =
    target.category.startsWith('function') || target.branches.some(({ name }) => name === FUNCTION_BODY);
  // A function that is removed with its entry is proven by any test that called it.
  if (
    code.kind === 'reference' &&
    target.category.startsWith('function') &&
    isMeasurable(target) &&
    removedDefinitions.includes(target)
  )
    return [{ file: definition.file, placement: target.placement }];
  if (code.kind === 'reference') return isFunction ? [{ file, placement: code.called }] : [];
  // `handler.bind(this)` holds the function itself, and `requireRole('admin')` holds the function that it returns.
  if (rest.length > 0)
    return isFunction && target.placement ? [{ file: definition.file, placement: target.placement }] : [];
  return returnsFunction(target) ? listInnerFunctionSites(definition) : [];
}

/** For each entry of the statement that holds code, the probes of which one shows that the code was called. */
export async function listEntryCallSites(
  file: string,
  statement: Statement,
  index: SourceIndex,
): Promise<ProbeSite[][]> {
  const sites: ProbeSite[][] = [];
  for (const value of await readValues(file, statement, index))
    sites.push(await findCallSites(file, statement, value, index));
  return sites.filter(({ length }) => length > 0);
}

export async function findRemovedEntries(context: RemovalContext): Promise<Removal[]> {
  const { sources, base, candidate } = context;
  const dropped = new Map<TableValue, { file: AnalyzedFile; statement: Statement }>();
  for (const file of sources.filter(({ after }) => after)) {
    // A removed statement such as `app.get('/a', handler)` is an entry too. A removed variable is checked by its name.
    const removed = file.removed.flat().filter(({ binding }) => !binding);
    for (const { before, after } of [
      ...file.edited,
      ...removed.map((statement) => ({ before: statement, after: undefined })),
    ]) {
      if (!isMeasurable(before)) continue;
      const oldValues = await readValues(file.basePath, before, base);
      if (!oldValues.some(({ code }) => code)) continue;
      const newValues = after ? await readValues(file.path, after, candidate) : [];
      const oldTokens = new Set(tokenizeStatement(before));
      const gainsCode =
        after !== undefined && tokenizeStatement(after).some((token) => !oldTokens.has(token));
      for (const value of findDroppedValues(oldValues, newValues, gainsCode).filter(({ code }) => code)) {
        if (await isPlainExport(value, before, file, context)) continue;
        dropped.set(value, { file, statement: before });
      }
    }
  }
  if (dropped.size === 0) return [];

  const unmoved = new Set(subtractValues([...dropped.keys()], await listAddedValues(context), toSyntaxKey));
  const removedDefinitions = sources.flatMap((file) => file.removedDefinitions);
  const removals: Removal[] = [];
  for (const [value, { file, statement }] of dropped) {
    const sites = unmoved.has(value)
      ? await findCallSites(file.basePath, statement, value, base, removedDefinitions)
      : [];
    if (sites.length === 0) continue;
    const message = `The entry ${quoteBaseCode(file, value.span)} was removed here, and no test called it before the change. Review that by hand, or first commit a test that calls it.`;
    removals.push({ file, version: 'base', requirements: [{ offset: value.span.start, sites, message }] });
  }
  return removals;
}
