// Chooses the existing tests that are nearest to some code, and cuts each into the variants from which a search starts.
import { querySyntax } from '../../../languages/registry';
import type { TestFileSyntax } from '../../../languages/shared/test-writing/amplification/amplification-support';
import { mentionsName } from '../../../languages/shared/test-writing/amplification/seed-syntax';
import {
  listBoundNames,
  type SeedTest,
  type TestStep,
  type TestVariant,
} from '../../../languages/shared/test-writing/amplification/test-variant';
import type { ImportContext } from '../../../languages/shared/test-writing/test-draft';
import { makeUniqueName } from '../../../languages/shared/test-writing/unique-names';
import { matchesDeclaredTest, testKey } from '../../../model/run';
import type { TestId } from '../../../model/test';
import { getTestWriting } from '../../function-analysis/get-test-writing';

/** A test file that seeds come from. */
export interface SeedFile {
  text: string;
  context: ImportContext;
}

export interface VariantEdit {
  removed: TestStep[];
  added: TestStep[];
  /** What the test then has, if that can be said. */
  label: string | undefined;
}

export interface Candidate extends TestVariant {
  file: SeedFile;
  /** The unedited variant that this one comes from. Undefined for that one. */
  base?: Candidate;
  edits: VariantEdit[];
  /** How far its edits are from the likeliest ones, as `true` is likelier than `1`. */
  editCost: number;
}

const MIN_BASES_PER_FILE = 3;
const MAX_BASES_PER_SEED = 4;
/** Calls that only read the result of an earlier step. */
const READING_CALL =
  /^(len|str|list|type|sorted|String|Object\.keys)\([\w$.]+\)$|(^|\.)((get|query|find)(All)?By\w+|querySelector\w*|json|text|html|emitted|exists|count|decode|attributes|classes)\(/;

export function withSyntax<T>({ text, context }: SeedFile, read: (file: TestFileSyntax) => T): Promise<T> {
  return querySyntax(context.file, text, (_language, root) => read({ root, text, context }));
}

export function readSeeds(file: SeedFile): Promise<SeedTest[]> {
  return withSyntax(file, (syntax) => getTestWriting(file.context.file).amplification.readSeeds(syntax));
}

/** Gives the value of the last step a name, so that it can be asserted. */
export function bindResult(steps: TestStep[], { outerNames }: SeedTest): TestStep[] {
  const last = steps.at(-1);
  if (
    last?.kind !== 'expression' ||
    last.binding ||
    !last.code.includes('(') ||
    /^(await )?(act|fireEvent)\b/.test(last.code)
  )
    return steps;
  const isTaken = (name: string): boolean =>
    outerNames.includes(name) ||
    steps.some((step) => listBoundNames(step).includes(name) || mentionsName(step.code, name));
  return steps.with(-1, {
    ...last,
    binding: isTaken('result') ? makeUniqueName('actual', isTaken) : 'result',
  });
}

/** Such as a table or an expected value, whose edits would be tried in vain. */
function removeUnusedLiterals(steps: TestStep[], readings: string[]): TestStep[] {
  return steps.reduceRight<TestStep[]>((below, step) => {
    const later = [...readings, ...below.map(({ code }) => code)].join('\n');
    const isUnused =
      step.binding !== undefined && !listBoundNames(step).some((name) => mentionsName(later, name));
    return isUnused && /^[[{'"`\d]/.test(step.code) ? below : [step, ...below];
  }, []);
}

/** One variant for each place at which the seed asserts: the steps so far, and the asserted call if there is one. */
export function listBases(seed: SeedTest): TestVariant[] {
  const bases: TestVariant[] = [];
  const steps: TestStep[] = [];
  let actionCount = 0;
  // A call with arguments is likely to do something, and is tried as a step.
  const readings = new Set(
    seed.statements
      .flatMap((statement) => (statement.role === 'assertion' ? statement.subjects : []))
      .filter((code) => !/\bawait\b|\n/.test(code) && (READING_CALL.test(code) || !/\([^)]/.test(code))),
  );
  const add = (own: TestStep[], indentation: string): void => {
    const others = [...readings].filter((code) => code !== own.at(-1)?.code);
    bases.push({
      seed,
      steps: bindResult(removeUnusedLiterals(own, others), seed),
      readings: others,
      indentation,
      actionCount,
    });
  };
  for (const [index, statement] of seed.statements.entries()) {
    if (statement.role === 'action') {
      steps.push(statement.step);
      actionCount++;
      if (index === seed.statements.length - 1) add(steps, statement.step.indentation);
      continue;
    }
    const { subjects, indentation, wait } = statement;
    const calls = subjects.filter((code) => code.includes('(') && !READING_CALL.test(code));
    for (const code of calls) add([...steps, { kind: 'expression', code, indentation }], indentation);
    if (wait) steps.push(wait);
    if (wait ?? seed.statements[index - 1]?.role !== 'assertion') add(steps, indentation);
  }
  return bases;
}

export interface SeedQuery {
  /** The tests that enter the code. */
  reaching: TestId[];
  /** The names by which a test would use the code, the most telling first. */
  names: string[];
  /** About how many to choose. */
  count: number;
}

/** The most promising first: those of tests that reach the code, that name it, and that are short. */
export async function chooseBases(
  files: SeedFile[],
  { reaching, names, count }: SeedQuery,
): Promise<Candidate[]> {
  const scored: { candidate: Candidate; score: number }[] = [];
  for (const file of files) {
    const seeds = await readSeeds(file);
    for (const [position, seed] of seeds.entries()) {
      const row = position - seeds.findIndex(({ name }) => name === seed.name);
      const declared = { file: file.context.file, name: seed.name };
      const reaches = reaching.some(
        (test) => matchesDeclaredTest(test, declared) || testKey(test) === testKey(declared),
      );
      const ofSeed = listBases(seed).map((variant) => {
        const mentions = (code = ''): number =>
          names.reduce((sum, name, index) => sum + Number(code.includes(name)) / (index + 1), 0);
        const size = variant.steps.reduce((sum, { code }) => sum + 1 + code.length / 100, 0);
        const score =
          10 * Number(reaches) +
          3 * mentions(variant.steps.at(-1)?.code) +
          mentions(variant.steps.map(({ code }) => code).join() + seed.name) -
          size / 3 -
          row / 8 -
          Number(variant.steps.length === 0);
        return { candidate: { ...variant, file, edits: [], editCost: 0 }, score };
      });
      scored.push(
        ...ofSeed
          .sort((a, b) => b.score - a.score)
          .slice(0, MAX_BASES_PER_SEED)
          .map((each, index) => ({ ...each, score: each.score - index })),
      );
    }
  }
  const sorted = scored.sort((a, b) => b.score - a.score).map(({ candidate }) => candidate);
  const distinct = [
    ...new Map(sorted.toReversed().map((each) => [getCandidateKey(each), each])).values(),
  ].sort((a, b) => sorted.indexOf(a) - sorted.indexOf(b));
  const bestOfEachFile = files.flatMap((file) =>
    distinct.filter((each) => each.file === file).slice(0, MIN_BASES_PER_FILE),
  );
  return [...new Set([...distinct.slice(0, count), ...bestOfEachFile])];
}

/** Tests of one class or group that have the same steps are the same test. */
export function getCandidateKey({ file, seed, steps }: Candidate): string {
  const group = seed.name.replace(/(^|::| > )(?:(?!::| > ).)*$/s, '');
  return JSON.stringify([
    file.context.file,
    group,
    seed.prefix,
    seed.parameters,
    steps.map(({ binding, code }) => [binding, code]),
  ]);
}
