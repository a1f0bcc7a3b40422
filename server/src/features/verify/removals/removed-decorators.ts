// Checks the decorators that a change takes off a definition. Running the definition says nothing about a decorator
// that registered it, or about the parts of a wrapper that never ran.
import type { Decorator } from '../../../languages/shared/removals/removal-support';
import { tokenizeStatement } from '../../../languages/shared/syntax/syntax-tokens';
import { queryDecorators } from '../../../languages/source-queries';
import { containsSpan } from '../../../model/positions';
import { flattenStatements, listOwnSpans, type Statement } from '../../../model/statement';
import type { AnalyzedFile } from '../analyze-files';
import {
  createUnprovableRemoval,
  isMeasurable,
  quoteBaseCode,
  type Removal,
  type RemovalContext,
} from './removal-proof';
import type { SourceIndex } from './source-index';

function readDecorators(file: string, index: SourceIndex): Promise<Decorator[]> {
  return queryDecorators(file, index.readText(file));
}

function selectOwnDecorators(decorators: Decorator[], statement: Statement | undefined): Decorator[] {
  const spans = statement ? listOwnSpans(statement) : [];
  return decorators.filter(({ span }) => spans.some((own) => containsSpan(own, span)));
}

/** A new decorator takes the place of an old one: first one that is the same, then one of the same name, then any. */
function findDroppedDecorators(before: Decorator[], after: Decorator[]): Decorator[] {
  const keys: ((decorator: Decorator) => string)[] = [
    ({ normalizedSyntax }) => normalizedSyntax,
    ({ name }) => name.at(-1) ?? '',
    ({ effect }) => String(effect === 'changes-calls'),
  ];
  const unmatched = [...after];
  return keys.reduce(
    (dropped, getKey) =>
      dropped.filter((old) => {
        const index = unmatched.findIndex((added) => getKey(added) === getKey(old));
        if (index >= 0) unmatched.splice(index, 1);
        return index < 0;
      }),
    before,
  );
}

/** How many functions deep the innermost function of these statements lies. */
function measureFunctionDepth(statements: Statement[]): number {
  const depths = statements.map(({ category, branches, children }) => {
    const isFunction = category.startsWith('function') || category === 'body';
    const hasLambda = branches.some(({ name }) => name === 'function body');
    return Math.max(
      Number(isFunction) + measureFunctionDepth(children),
      Number(isFunction) + Number(hasLambda),
    );
  });
  return Math.max(0, ...depths);
}

/** Whether the change does the decorator's work in another way: by calling it, or by new members or a new base class. */
function hasReplacement(
  decorator: Decorator,
  before: Statement,
  after: Statement | undefined,
  { sources }: RemovalContext,
): boolean {
  const changed = sources.flatMap((file) => file.changed.map(({ statement }) => statement));
  if (decorator.effect === 'adds-members' && after) {
    const oldTokens = tokenizeStatement(before);
    const gainsMethod = after.children.some(
      (child) => child.binding?.kind === 'method' && changed.includes(child),
    );
    return gainsMethod || tokenizeStatement(after).some((token) => !oldTokens.includes(token));
  }
  const words = [decorator.name.at(-1), before.binding?.names[0]];
  return changed.some((statement) => {
    const tokens = tokenizeStatement(statement);
    return (
      !statement.category.match(/function|class|import/) &&
      words.every((word) => word && tokens.includes(word))
    );
  });
}

async function checkDecorator(
  file: AnalyzedFile,
  decorator: Decorator,
  owner: Statement,
  { base }: RemovalContext,
): Promise<Removal> {
  const offset = decorator.span.start;
  const subject = `${quoteBaseCode(file, decorator.span)} was removed here`;
  const definition = await base.resolve(file.basePath, decorator.name, decorator.span);
  // A decorator that takes arguments returns the real decorator, so its wrapper lies one function deeper.
  const wrapperDepth = decorator.hasArguments ? 3 : 2;
  const isWrapper =
    definition?.rest.length === 0 && measureFunctionDepth([definition.statement]) >= wrapperDepth;
  if (!isWrapper) {
    const message = `${subject}. It may register or change what it decorates, which Verdict cannot measure. Review that by hand.`;
    return createUnprovableRemoval(file, offset, message);
  }
  const { lines } = await base.readOutline(definition.file);
  const wrapper = flattenStatements([definition.statement])
    .filter(isMeasurable)
    .map(({ placement, span }) => ({
      offset,
      sites: [{ file: definition.file, placement }],
      message: `${subject}, and no test ran its code at ${definition.file}:${lines.toPosition(span.start).line} before the change. Review that by hand, or first commit a test that runs it.`,
    }));
  const entry = [owner].filter(isMeasurable).map(({ placement }) => ({
    offset,
    sites: [{ file: file.basePath, placement }],
    message: `${subject}, and no test ran what it decorates before the change. Review that by hand, or first commit a test that runs it.`,
  }));
  return { file, version: 'base', requirements: [...entry, ...wrapper] };
}

/** A TypeScript field without its decorator is only a type, so its statement is gone although the field is not. */
async function listUndecoratedFields(
  file: AnalyzedFile,
  { candidate }: RemovalContext,
): Promise<Statement[]> {
  const removed = file.removed.flat().filter(({ category }) => category.includes('field'));
  const members =
    removed.length > 0 ? (await candidate.readClasses(file.path)).flatMap((other) => other.members) : [];
  return removed.filter(({ binding }) => members.some(({ name }) => name === binding?.names[0]));
}

export async function findRemovedDecorators(file: AnalyzedFile, context: RemovalContext): Promise<Removal[]> {
  if (!file.after || !file.base.lines.text.includes('@')) return [];
  const oldDecorators = await readDecorators(file.basePath, context.base);
  const newDecorators = await readDecorators(file.path, context.candidate);
  const fields = (await listUndecoratedFields(file, context)).map((before) => ({ before, after: undefined }));
  const removals: Removal[] = [];
  for (const { before, after } of [...file.edited, ...fields]) {
    const dropped = findDroppedDecorators(
      selectOwnDecorators(oldDecorators, before),
      selectOwnDecorators(newDecorators, after),
    );
    for (const decorator of before.exclusionLine === undefined ? dropped : []) {
      // The changed definition must be called, which is all that a decorator such as `@cache` takes part in.
      if (decorator.effect === 'changes-calls' || hasReplacement(decorator, before, after, context)) continue;
      removals.push(await checkDecorator(file, decorator, before, context));
    }
  }
  return removals;
}
