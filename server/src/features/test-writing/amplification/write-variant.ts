// Turns a variant that closes some gaps into a test: a new one with tidied steps, or its seed with more assertions.
import {
  mentionsName,
  readsVariable,
} from '../../../languages/shared/test-writing/amplification/seed-syntax';
import {
  type Assertion,
  listBoundNames,
  type SeedTest,
  type TestStep,
  type VariantExpectation,
} from '../../../languages/shared/test-writing/amplification/test-variant';
import type { Span } from '../../../model/positions';
import { getTestWriting } from '../../function-analysis/get-test-writing';
import type { ProbedRegion } from '../../function-analysis/probed-region';
import { applyInsertions, toEdits } from '../test-file/insert-test';
import type { CandidateTest } from '../test-prover';
import { type Candidate, readSeeds, withSyntax } from './choose-seeds';
import { wrapLongCall } from './edit-steps';
import { createTitle } from './name-variant';
import type { AmplificationGoal } from './plan-amplification';
import type { TrialResults } from './trial-results';

const MAX_INLINED_LENGTH = 50;

const isStatus = ({ expression }: Assertion): boolean => /\.status(_code|Code)?$/.test(expression);

export const isPartOf = (expression: string, whole: string): boolean =>
  ['.', '['].some((mark) => expression.startsWith(whole + mark));

export const missesFaults = (
  candidate: Candidate,
  goals: AmplificationGoal[],
  results: TrialResults,
): boolean =>
  goals.every((goal) => goal.ownMutants.length > 0 && results.findEvidence(candidate, goal)?.missesFaults);

function implies(stronger: Assertion, weaker: Assertion): boolean {
  if (stronger.kind === 'called' && weaker.kind === 'called')
    return stronger.expression === weaker.expression && stronger.needsCount === true && !weaker.needsCount;
  return stronger.kind === 'equals' && isPartOf(weaker.expression, stronger.expression);
}

export function createExpectation(
  candidate: Candidate,
  goals: AmplificationGoal[],
  results: TrialResults,
): VariantExpectation {
  const evidence = goals.flatMap((goal) => results.findEvidence(candidate, goal) ?? []);
  const error = results.getRecord(candidate)?.error;
  if (error) return { kind: 'raises', ...error, checksMessage: evidence.some(({ byMessage }) => byMessage) };
  // A crash needs no assertion of its own.
  const byAssertion = evidence.filter(({ by }) => by === 'assertion');
  const needed = (byAssertion.length > 0 ? byAssertion : evidence).flatMap(({ assertions }) => assertions);
  const main = results.findMainAssertion(candidate);
  // An assertion on a page checks the status too.
  const checksPage = needed.some((each) => 'response' in each && each.response);
  const all = checksPage
    ? needed.filter((each) => !isStatus(each))
    : [...(main && isStatus(main) ? [main] : []), ...needed];
  const unique = [...new Map(all.map((each) => [JSON.stringify(each), each])).values()].filter(
    (each) => !all.some((other) => implies(other, each)),
  );
  // What is read without reloading a row must be read before the reload.
  return {
    kind: 'asserts',
    assertions: unique.sort((a, b) => Number(a.prepare !== undefined) - Number(b.prepare !== undefined)),
  };
}

/** Leaves out the variables that nothing uses, since a linter would object to them. */
function removeUnusedNames(steps: TestStep[], laterCode: string): TestStep[] {
  return steps.reduceRight<TestStep[]>((below, step) => {
    const isUsed = (name: string): boolean =>
      readsVariable([laterCode, ...below.map(({ code }) => code)].join('\n'), name);
    const reloaded = /^([\w.]+)\.refresh_from_db\(\)$/.exec(step.code)?.[1];
    if (reloaded && !isUsed(reloaded)) return below;
    const names = listBoundNames(step);
    if (names.every(isUsed)) return [step, ...below];
    if (!names.some(isUsed))
      return /^[^[{].*\(/s.test(step.code) ? [{ ...step, binding: undefined }, ...below] : below;
    const binding = /^\{[\w$,\s]*\}$/.test(step.binding ?? '')
      ? `{ ${names.filter(isUsed).join(', ')} }`
      : step.binding?.replace(/^[\w, ]+$/, () => names.map((name) => (isUsed(name) ? name : '_')).join(', '));
    return [{ ...step, binding }, ...below];
  }, []);
}

/** A short call whose value is only compared goes into its assertion. */
function tidy(
  { steps, indentation }: Candidate,
  expectation: VariantExpectation,
): { steps: TestStep[]; expectation: VariantExpectation } {
  if (expectation.kind === 'raises') return { steps: removeUnusedNames(steps, ''), expectation };
  const last = steps.at(-1);
  const [only, other] = expectation.assertions;
  const isInlined =
    only?.kind === 'equals' &&
    !other &&
    only.expression === last?.binding &&
    /^(result|actual|value)/.test(only.expression) &&
    last.indentation === indentation &&
    last.code.length <= MAX_INLINED_LENGTH &&
    !last.needs?.length;
  const assertions = isInlined ? [{ ...only, expression: last.code }] : expectation.assertions;
  const laterCode = assertions.map(({ expression }) => expression).join('\n');
  return {
    steps: removeUnusedNames(isInlined ? steps.slice(0, -1) : steps, laterCode),
    expectation: { kind: 'asserts', assertions },
  };
}

/** The last assertion that the seed makes at the place where the variant was cut from it. */
function findLastAssertion({ statements }: SeedTest, actionCount: number): Span | undefined {
  let actionsSoFar = 0;
  let span: Span | undefined;
  for (const statement of statements) {
    if (statement.role === 'action') actionsSoFar++;
    else if (actionsSoFar === actionCount) span = statement.span;
  }
  return span;
}

/** The seed checks the status already. */
function listNewAssertions(
  candidate: Candidate,
  goals: AmplificationGoal[],
  results: TrialResults,
): Assertion[] {
  const expectation = createExpectation(candidate, goals, results);
  const assertions = expectation.kind === 'asserts' ? expectation.assertions : [];
  return assertions.length > 1 ? assertions.filter((each) => !isStatus(each)) : assertions;
}

/** Whether the variant is an existing test of the goals' code, to which its assertions could be added as they are. */
export function canExtendSeed(
  candidate: Candidate,
  goals: AmplificationGoal[],
  results: TrialResults,
): boolean {
  const { base, seed, steps, actionCount } = candidate;
  if (base || !goals.every(({ mutant, enclosingFunction }) => mutant && enclosingFunction)) return false;
  const own = seed.statements.flatMap((each) => (each.role === 'action' ? listBoundNames(each.step) : []));
  const added = steps.flatMap(listBoundNames).filter((name) => !own.includes(name));
  const assertions = listNewAssertions(candidate, goals, results);
  return (
    findLastAssertion(seed, actionCount) !== undefined &&
    assertions.length > 0 &&
    assertions.every(({ expression }) =>
      [...added, ...(seed.isAsync ? [] : ['await'])].every((name) => !mentionsName(expression, name)),
    )
  );
}

export function toExtendedTest(
  candidate: Candidate,
  goals: AmplificationGoal[],
  results: TrialResults,
): CandidateTest {
  const assertions = listNewAssertions(candidate, goals, results);
  const { context } = candidate.file;
  const { amplification } = getTestWriting(context.file);
  return {
    file: context.file,
    gaps: goals.map(({ gap }) => gap),
    async addTo(text) {
      const seed = (await readSeeds({ text, context })).find(({ name }) => name === candidate.seed.name);
      const span = seed && findLastAssertion(seed, candidate.actionCount);
      // The proof then drops it.
      if (!span) return { name: candidate.seed.name, text };
      const rendered = await withSyntax({ text, context }, (syntax) =>
        amplification.renderAssertions(syntax, seed, span, assertions),
      );
      return { name: rendered.name, text: applyInsertions(text, toEdits(rendered, text, text)) };
    },
  };
}

export async function toCandidateTest(
  candidate: Candidate,
  goals: AmplificationGoal[],
  results: TrialResults,
  region: ProbedRegion,
): Promise<CandidateTest> {
  const expected = createExpectation(candidate, goals, results);
  const { base } = candidate;
  const isLikeOriginal =
    base !== undefined &&
    expected.kind === 'asserts' &&
    expected.assertions.every(({ expression }) => results.haveSameValue(candidate, base, expression));
  const title = await createTitle(
    candidate,
    expected,
    goals,
    results.getRecord(candidate),
    region,
    isLikeOriginal,
  );
  const { steps: tidied, expectation } = tidy(candidate, expected);
  const steps = await Promise.all(tidied.map((step) => wrapLongCall(step, candidate.file)));
  const { context } = candidate.file;
  return {
    file: context.file,
    gaps: goals.map(({ gap }) => gap),
    missesFaults: missesFaults(candidate, goals, results),
    async addTo(text) {
      // Other tests may have been added above the seed meanwhile.
      const seeds = await readSeeds({ text, context });
      const { span } = seeds.find(({ name }) => name === candidate.seed.name) ?? {
        span: { start: text.length, end: text.length },
      };
      const variant = { ...candidate, seed: { ...candidate.seed, span }, steps };
      const rendered = await withSyntax({ text, context }, (syntax) =>
        getTestWriting(context.file).amplification.renderVariant(syntax, { variant, expectation, title }),
      );
      return {
        name: rendered.name,
        text: applyInsertions(
          text,
          toEdits(rendered, text, context.exampleTest?.text ?? region.source.lines.text),
        ),
      };
    },
  };
}
