// Compares the outlines of two versions of a file, to find the statements that changed and those that were removed.
import { groupBy } from '../../../model/group-by';
import { memoizeByObject } from '../../../model/memoize';
import { type Branch, flattenStatements, type Statement } from '../../../model/statement';
import { tokenizeStatement } from '../syntax/syntax-tokens';
import { alignStatements, hashStatement } from './align-statements';

export interface ChangedStatement {
  statement: Statement;
  /** The branches that a test must take. */
  branches: Branch[];
  /** The statement's old version was excluded from coverage. */
  wasExcluded: boolean;
}

export interface OutlineDiff {
  changed: ChangedStatement[];
  /** The old and new version of each statement whose own syntax changed. */
  edited: { before: Statement; after: Statement }[];
  /** Groups of adjacent statements that were removed with nothing in their place, including their nested statements. */
  removed: Statement[][];
  /** Definitions that were removed or renamed, even if something took their place. */
  removedDefinitions: Statement[];
  /** The innermost new function around each removal of either kind. Undefined stands for a removal outside any. */
  removalScopes: Set<Statement | undefined>;
}

interface OutlineDiffContext {
  result: OutlineDiff;
  /** The new function that must be entered for the block to run. */
  scope?: Statement;
  /** The definitions that are new in the file. */
  newDefinitions: Statement[];
}

const isDefinition = ({ binding }: Statement): boolean =>
  binding !== undefined && binding.kind !== 'variable';
const getBoundNames = (statement: Statement): string[] => statement.binding?.names ?? [];

export function compareOutlines(before: Statement[], after: Statement[]): OutlineDiff {
  const oldNames = new Set(flattenStatements(before).flatMap(getBoundNames));
  const newDefinitions = flattenStatements(after).filter(
    (statement) => isDefinition(statement) && !getBoundNames(statement).some((name) => oldNames.has(name)),
  );
  const result: OutlineDiff = {
    changed: [],
    edited: [],
    removed: [],
    removedDefinitions: [],
    removalScopes: new Set(),
  };
  compareBlock(before, after, { result, newDefinitions });
  return result;
}

/** The syntax of the statements in the new functions that `block` calls. Those count as changed. */
function listExtractedSyntax(block: Statement[], newDefinitions: Statement[]): Set<string> {
  const words = new Set(block.filter((statement) => !isDefinition(statement)).flatMap(tokenizeStatement));
  const called = newDefinitions.filter((helper) => getBoundNames(helper).some((name) => words.has(name)));
  return new Set(flattenStatements(called).map(({ normalizedSyntax }) => normalizedSyntax));
}

function compareBlock(before: Statement[], after: Statement[], context: OutlineDiffContext): void {
  const { result, newDefinitions, scope } = context;
  const steps = alignStatements(before, after);
  const gaps = steps.filter((step) => step.kind === 'gap');
  const unpairedBefore = new Set(gaps.flatMap((gap) => gap.before).map(hashStatement));
  const unpairedAfter = new Set(gaps.flatMap((gap) => gap.after).map(hashStatement));
  let extracted: Set<string> | undefined;
  const wasExtractedToHelper = ({ normalizedSyntax }: Statement): boolean =>
    (extracted ??= listExtractedSyntax(after, newDefinitions)).has(normalizedSyntax);

  for (const step of steps) {
    if (step.kind === 'pair') {
      comparePair(step.before, step.after, context);
      continue;
    }
    for (const statement of flattenStatements(step.after)) {
      if (statement.placement) {
        result.changed.push({ statement, branches: statement.branches, wasExcluded: false });
      }
    }
    const removed = findUnmatchedStatements(step.before, unpairedAfter, step.after);
    if (removed.length === 0) continue;
    const isReplaced = findUnmatchedStatements(step.after, unpairedBefore, step.before).some(
      ({ exclusionLine }) => exclusionLine === undefined,
    );
    if (isReplaced || removed.every(wasExtractedToHelper)) continue;
    result.removed.push(removed);
    result.removalScopes.add(scope);
  }

  const boundNames = new Set(listScopeStatements(after).flatMap(getBoundNames));
  const groupByNames = memoizeByObject((block: Statement[]) =>
    groupBy(listScopeStatements(block), ({ binding }) => binding?.names.join()),
  );
  const countDefinitions = (block: Statement[], { binding }: Statement): number =>
    groupByNames(block).get(binding?.names.join())?.length ?? 0;
  const unpaired = new Set(gaps.flatMap((gap) => gap.before));
  // Several definitions can have one name: a getter and its setter, or handlers that a decorator registers.
  const isGone = (old: Statement): boolean =>
    getBoundNames(old).some((name) => !boundNames.has(name)) ||
    (old.binding?.kind !== 'import' &&
      getBoundNames(old).length > 0 &&
      unpaired.has(old) &&
      countDefinitions(after, old) < countDefinitions(before, old));
  const gone = before.filter((old) => isDefinition(old) && isGone(old));
  result.removedDefinitions.push(...gone);
  if (gone.length > 0) result.removalScopes.add(scope);
}

/** The statements of a block and of the blocks in it, but not those inside a definition. */
function listScopeStatements(block: Statement[]): Statement[] {
  return block.flatMap((statement) =>
    isDefinition(statement) ? [statement] : [statement, ...listScopeStatements(statement.children)],
  );
}

/** One side of a gap, without definitions, statements that moved within the block, and those that only changed nesting. */
function findUnmatchedStatements(
  side: Statement[],
  movedHashes: Set<string>,
  otherSide: Statement[],
): Statement[] {
  const otherSyntax = new Set(flattenStatements(otherSide).map(({ normalizedSyntax }) => normalizedSyntax));
  const unmoved = side.filter(
    (statement) => !isDefinition(statement) && !movedHashes.has(hashStatement(statement)),
  );
  return flattenStatements(unmoved).filter(
    ({ placement, normalizedSyntax }) => placement && !otherSyntax.has(normalizedSyntax),
  );
}

/** Each old branch matches at most one new branch. A header's branches have no syntax, so they always count as changed. */
function findChangedBranches(before: Statement, after: Statement): Branch[] {
  const unmatched = before.branches.map((branch) => branch.normalizedSyntax);
  return after.branches.filter(({ normalizedSyntax }) => {
    const index = normalizedSyntax === undefined ? -1 : unmatched.indexOf(normalizedSyntax);
    if (index >= 0) unmatched.splice(index, 1);
    return index < 0;
  });
}

function comparePair(before: Statement, after: Statement, context: OutlineDiffContext): void {
  if (hashStatement(before) === hashStatement(after)) return;
  const wasExcluded = before.exclusionLine !== undefined;
  const isNewlyExcluded = after.exclusionLine !== undefined && !wasExcluded;
  if (after.placement && (before.normalizedSyntax !== after.normalizedSyntax || isNewlyExcluded)) {
    context.result.changed.push({
      statement: after,
      branches: findChangedBranches(before, after),
      wasExcluded,
    });
  }
  if (before.normalizedSyntax !== after.normalizedSyntax) context.result.edited.push({ before, after });
  // A callback in a function's decorators or parameters may run although the function is not entered.
  const isScope =
    after.category.startsWith('function') && after.children.every(({ category }) => category !== 'body');
  compareBlock(before.children, after.children, isScope ? { ...context, scope: after } : context);
}
