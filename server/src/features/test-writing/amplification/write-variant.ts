// Turns a variant that closes some gaps into a test: tidies its steps, gives it its assertions and names it.
import { mentionsName } from '../../../languages/shared/test-writing/amplification/seed-syntax';
import {
  type Assertion,
  listBoundNames,
  type TestStep,
  type VariantExpectation,
} from '../../../languages/shared/test-writing/amplification/test-variant';
import type { TestSubject } from '../../../languages/shared/test-writing/test-subject';
import { isNullishValue } from '../../../model/runtime/value';
import { getTestWriting } from '../../function-analysis/get-test-writing';
import { analyzeGap, describeCondition, describeResult } from '../gap-context';
import { applyInsertions, toEdits } from '../test-file/insert-test';
import type { CandidateTest } from '../test-prover';
import { type Candidate, readSeeds, withSyntax } from './choose-seeds';
import type { AmplificationGoal } from './plan-amplification';
import type { TrialResults } from './trial-results';
import { getLastName } from './vary-candidate';

const MAX_INLINED_LENGTH = 50;
const MAX_CONDITION_LENGTH = 40;
const HTTP_METHOD = /^(get|post|put|patch|delete)$/;

function createExpectation(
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
  const isStatus = ({ expression }: Assertion): boolean => /\.status(_code|Code)?$/.test(expression);
  const main = results.findMainAssertion(candidate);
  // An assertion on a page checks the status too.
  const checksPage = needed.some((each) => 'response' in each && each.response);
  const all = checksPage
    ? needed.filter((each) => !isStatus(each))
    : [...(main && isStatus(main) ? [main] : []), ...needed];
  const unique = [...new Map(all.map((each) => [JSON.stringify(each), each])).values()];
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
      mentionsName([laterCode, ...below.map(({ code }) => code)].join('\n'), name);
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

function describeAssertion(assertion: Assertion): string {
  const name = getLastName(assertion.expression.replace(/\(\)$/, ''));
  if (assertion.kind === 'called')
    return `${assertion.count === 0 ? 'does not call' : 'calls'} ${name.replace(/Spy$/, '')}`;
  if (assertion.kind !== 'equals')
    return `${assertion.isNegated ? 'does not show' : 'shows'} ${assertion.text
      .replace(/&#?\w+;/g, '')
      .replace(/\W+/g, ' ')
      .trim()
      .split(' ')
      .slice(0, 4)
      .join(' ')}`;
  const value = describeResult(assertion.value);
  if (/^status_?(code)?$/i.test(name)) return `responds with ${value ?? ''}`;
  if (assertion.expression.includes('emitted('))
    return `${isNullishValue(assertion.value) ? 'does not emit' : 'emits'} ${name}`;
  if (/error\W*message$/i.test(assertion.expression)) return 'reports an error';
  if (assertion.prepare && value !== undefined) return `sets ${name} to ${value}`;
  if (/^location$/i.test(name)) return 'redirects';
  if (/^(json|body|data|content)$/.test(name)) return 'responds with the expected body';
  if (/^(textContent|text)$/.test(name)) return value === undefined ? 'shows its text' : `shows ${value}`;
  if (/^(result|actual|value)\d*$/.test(assertion.expression))
    return value === undefined ? 'returns its result' : `returns ${value}`;
  return value === undefined ? `sets ${name}` : `gives ${name} ${value}`;
}

/** A method such as `post` or `__call__` says nothing without its class. */
function nameSubject({ name, member, inner, isRendered }: TestSubject): string | undefined {
  if (inner && !isRendered) return inner;
  if (member?.startsWith('__')) return name;
  return member && HTTP_METHOD.test(member) ? `${name ?? ''} ${member}` : (member ?? name);
}

/** Says what the test checks, and what its edits gave it, or else the condition that it meets. */
async function createTitle(
  { labels, base, seed }: Candidate,
  expectation: VariantExpectation,
  goals: AmplificationGoal[],
  sourceText: string,
): Promise<string> {
  const goal = goals.findLast(({ mutant }) => !mutant || mutant.mutant.condition) ?? goals[0];
  if (!goal) return '';
  const outcomes = expectation.kind === 'asserts' ? expectation.assertions.map(describeAssertion) : ['fails'];
  const refusal = labels.length > 0 ? outcomes.find((each) => each.startsWith('responds with 4')) : undefined;
  const outcome = refusal ?? outcomes.find((each) => !/^responds with \d/.test(each)) ?? outcomes[0];
  // An unedited copy is about what its original is about.
  const original = base ? undefined : /\btest_(?:it_)?(\w+)$/.exec(seed.name)?.[1];
  if (original && original !== goal.target.subject.name) return `${original} ${outcome ?? ''}`;
  const hasLabels = labels.length > 0 && labels.every(Boolean);
  const scenario = hasLabels
    ? labels.join(' and ').replace(/ and (?=when )/g, ' ')
    : labels.length > 0
      ? describeCondition(goal.gap, await analyzeGap(goal.gap, sourceText))
      : undefined;
  const isShort = hasLabels || (scenario?.length ?? 0) <= MAX_CONDITION_LENGTH;
  return [nameSubject(goal.target.subject), outcome, isShort && scenario]
    .filter(Boolean)
    .join(' ')
    .replace(/[\s\p{Cc}]+/gu, ' ');
}

export async function toCandidateTest(
  candidate: Candidate,
  goals: AmplificationGoal[],
  results: TrialResults,
  sourceText: string,
): Promise<CandidateTest> {
  const expected = createExpectation(candidate, goals, results);
  const title = await createTitle(candidate, expected, goals, sourceText);
  const { steps, expectation } = tidy(candidate, expected);
  const { context } = candidate.file;
  return {
    file: context.file,
    gaps: goals.map(({ gap }) => gap),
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
        text: applyInsertions(text, toEdits(rendered, text, context.exampleTest?.text ?? sourceText)),
      };
    },
  };
}
