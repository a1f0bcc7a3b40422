// Decides whether a test no longer passes because what it calls is gone from the source. Its own code must use what
// the base has and the candidate lacks, and it must not have failed before it got there.
import { type CodeReference, findCodeReferences } from '../../../languages/shared/analysis/code-references';
import { hasExamples, readExampleCode } from '../../../languages/shared/analysis/doctests';
import { withSyntaxTree } from '../../../languages/shared/syntax/parser';
import { containsSpan, type Span } from '../../../model/positions';
import type { TestFailure } from '../../../model/runtime/run-protocol';
import { getModuleName } from '../../../workspace/files/path-patterns';
import { readRowValues } from '../suite/parameterized-tests';
import { type CrossedTests, readDocstrings } from './crossed-tests';
import type { LostTest } from './find-lost-tests';
import { keepsAllChecks, onlyDropsUses } from './kept-checks';
import type { MissingCode } from './missing-code';
import type { LocatedTest, ParsedTestFile, ReachedReference } from './test-code-index';

export interface RemovedCodeQuery {
  file: ParsedTestFile;
  /** The test, or the whole file if it is one script. */
  span: Span;
  statements: Span[];
  /** The values of the other rows of its table. */
  otherRows: Span[];
  failure?: TestFailure;
  /** A test that lives on must pass with a renamed definition too. */
  hasNewVersion: boolean;
}

interface FailureFacts {
  /** The test crashed, and may have done so at this reference. */
  mayHaveCrashedHere: boolean;
  hasCrashed: boolean;
  hasFailedAssertion: boolean;
  /** The names that the test's code uses. */
  names: Set<string>;
}

/** A member's name alone does not tell whose member it is, so the test must name the class, or crash right there. */
async function lacksMember(
  { name, kind, call }: CodeReference,
  code: MissingCode,
  facts: FailureFacts,
): Promise<boolean> {
  const owners = kind === 'variable' ? [] : code.listOwnersLacking(name);
  // A call of a missing method cannot return a wrong result.
  if (owners.length === 0 || (call && facts.hasFailedAssertion)) return false;
  const namesOwner = owners.some((owner) => facts.names.has(owner));
  return (await code.hasMemberAnywhere(name))
    ? namesOwner && facts.hasCrashed
    : namesOwner || facts.mayHaveCrashedHere;
}

function lacksArgument({ name, call }: CodeReference, code: MissingCode, facts: FailureFacts): boolean {
  if (!call) return false;
  // A keyword may reach its function through a subclass or a wrapper.
  const lacksParameter = code
    .listFunctionsLackingParameter(call, facts.mayHaveCrashedHere)
    .some((callee) => callee.name === name || (callee.byKeyword && facts.mayHaveCrashedHere));
  return lacksParameter || code.lacksRoute(name, call);
}

async function listRemovedUses(query: RemovedCodeQuery, oldTests: CrossedTests): Promise<ReachedReference[]> {
  const { file, statements, otherRows, failure, hasNewVersion } = query;
  const code = await oldTests.findMissingCode();
  const reached = await oldTests.from.listReachedReferences(file, query.span);
  const names = new Set(reached.map(({ reference }) => reference.name));
  const hasCrashed = failure?.by === 'crash';
  const failedIndex = statements.findIndex((statement) => {
    const { start, end } = file.lines.toRange(statement);
    return failure?.line !== undefined && start.line <= failure.line && failure.line <= end.line;
  });

  const isRemoved = async ({ file: owner, reference, origin }: ReachedReference): Promise<boolean> => {
    const index = origin ? statements.findIndex((statement) => containsSpan(statement, origin)) : -1;
    if (failedIndex >= 0 && index > failedIndex) return false;
    if (owner === file && otherRows.some((value) => containsSpan(value, reference.span))) return false;
    // Set-up code that the test does not name explains only a crash outside the test.
    if (!origin && (!hasCrashed || failedIndex >= 0)) return false;
    // So does a table or a fixture, unless the test was never run.
    if (index < 0 && failure && !hasCrashed) return false;

    const { missing, renamed } = await oldTests.adapt(owner.path);
    if (renamed.has(reference))
      return !hasNewVersion && code.renames.get(reference.name)?.isCertain === false;
    const facts = {
      names,
      hasFailedAssertion: failure?.by === 'assertion',
      hasCrashed,
      mayHaveCrashedHere: hasCrashed && (failedIndex < 0 || failedIndex === index),
    };
    return (
      missing.has(reference) || lacksArgument(reference, code, facts) || lacksMember(reference, code, facts)
    );
  };
  const uses: ReachedReference[] = [];
  for (const reference of reached) if (await isRemoved(reference)) uses.push(reference);
  return uses;
}

export const usesRemovedCode = async (query: RemovedCodeQuery, oldTests: CrossedTests): Promise<boolean> =>
  (await listRemovedUses(query, oldTests)).length > 0;

/** Whether the test uses anything that the other version of the source lacks, or has under another name. */
export async function usesMissingNames({ file, test }: LocatedTest, tests: CrossedTests): Promise<boolean> {
  for (const { file: owner, reference, origin } of await tests.from.listReachedReferences(file, test.span)) {
    if (origin && (await tests.adapt(owner.path)).renamed.has(reference)) return true;
  }
  return usesRemovedCode({ ...test, file, otherRows: [], hasNewVersion: true }, tests);
}

/** A test that lives on in `versions` is excused only if its edit drops nothing but the uses of the removed code. */
export async function isExcusedByRemoval(
  located: LocatedTest,
  versions: LocatedTest[],
  { failure, otherRows }: Pick<RemovedCodeQuery, 'failure' | 'otherRows'>,
  oldTests: CrossedTests,
): Promise<boolean> {
  const { file, test } = located;
  const query = { ...test, file, otherRows, hasNewVersion: versions.length > 0 };
  const uses = await listRemovedUses({ ...query, failure }, oldTests);
  if (uses.length === 0 || versions.length === 0) return uses.length > 0;
  if (keepsAllChecks(located, versions)) return true;
  // The uses after the failure may be dropped too.
  const all = [...uses, ...(await listRemovedUses(query, oldTests))].flatMap(({ origin }) => origin ?? []);
  return onlyDropsUses(located, versions, all, (await oldTests.findMissingCode()).renames);
}

/** Whether a row that is no longer generated was the row of a definition that is gone, as in a table of all classes. */
export async function isRowOfRemovedCode(
  lost: LostTest,
  { test }: LocatedTest,
  oldTests: CrossedTests,
): Promise<boolean> {
  if (lost.failure || test.table) return false;
  const { definitions } = await oldTests.findMissingCode();
  const values = readRowValues(lost, test.name) ?? [];
  return definitions.some(({ name, owner }) => values.includes(name) || values.includes(`${owner}.${name}`));
}

/** Whether the test is a doctest of a definition that is gone, or one whose examples call a module's removed name. */
export async function isDoctestOfRemovedCode({ name }: LostTest, oldTests: CrossedTests): Promise<boolean> {
  for (const { from, to } of oldTests.sources) {
    const isNamed = (owner: string): boolean =>
      `.${name}`.endsWith(['', getModuleName(from), ...(owner ? [owner] : [])].join('.'));
    const docstrings = await readDocstrings(from, oldTests.from.tree);
    const docstring = docstrings.filter(hasExamples).find(({ owner }) => isNamed(owner));
    if (!docstring) continue;
    const kept = await readDocstrings(to, oldTests.to.tree);
    if (from !== to || !kept.some(({ owner }) => owner === docstring.owner)) return true;
    const { fromExports, toExports } = await oldTests.findMissingCode();
    const references = await withSyntaxTree(from, readExampleCode(docstring), findCodeReferences);
    for (const { name: used } of references.filter(({ kind }) => kind === 'variable')) {
      if ((await fromExports.hasName(from, used)) && !(await toExports.hasName(to, used))) return true;
    }
  }
  return false;
}
