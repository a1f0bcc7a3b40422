// The scheduler's decisions, with workers that follow a script. The other files here try it with real runners.
import { describe, expect, test } from 'vitest';
import { type AlteredRunOutcome, Baseline } from '../../../server/src/execution/baseline';
import type { TestExecutor } from '../../../server/src/execution/test-executor';
import { MutantPool } from '../../../server/src/features/mutation/mutant-pool';
import type { LocatedMutant } from '../../../server/src/features/mutation/mutant-site';
import { MutantTester } from '../../../server/src/features/mutation/mutant-tester';
import type {
  Attempt,
  AttemptLimits,
  MutantWorker,
} from '../../../server/src/features/mutation/mutant-worker';
import type { MutationStrategy, StrategyContext } from '../../../server/src/features/mutation/strategies';
import { TestPrioritizer } from '../../../server/src/features/mutation/test-prioritizer';
import type { TestId } from '../../../server/src/model/test';
import { createResult, createRun, toLabels, toTestId, toTestIds } from '../../support/observed-runs';

const LABELS = ['a::one', 'a::two', 'b::three'];
const ALL = toTestIds(...LABELS);
const COVERING = ALL.slice(0, 2);
const PASSED: AlteredRunOutcome = { kind: 'passed' };

const failedAt = (label: string): AlteredRunOutcome => {
  const test = toTestId(label);
  return { kind: 'failed', test, by: 'assertion', kills: [{ test, by: 'assertion' }] };
};

const createMutant = (id: string, probe = 1, names = ['run']) =>
  ({ id, file: 'src/shop.py', site: { probe, isExact: true, names } }) as LocatedMutant;

const createBaseline = () =>
  new Baseline({
    suite: { folder: '.', command: 'test', projects: [] },
    run: createRun({
      results: LABELS.map((label) => createResult(label)),
      durationMs: 10_000,
      runners: new Set(['pytest']),
    }),
  });

type Script = (
  mutants: string[],
  tests: string[],
  limits: AttemptLimits,
) => AlteredRunOutcome | Partial<Attempt>;

/** `log` gets one line an attempt, such as `m1,m2 on a::one`, or `control on a::one`. */
function createWorker(script: Script, log: string[], traits: Partial<MutantWorker> = {}): MutantWorker {
  return {
    isolatesAttempts: true,
    keepsOrder: true,
    usedSharedResource: false,
    stop: async () => undefined,
    attempt: async (mutants, tests, limits) => {
      const ids = mutants.map(({ id }) => id);
      log.push(`${ids.join() || 'control'} on ${toLabels(tests).join()}`);
      const reply = script(ids, toLabels(tests), limits);
      const fields = 'kind' in reply ? { outcome: reply } : reply;
      return { outcome: PASSED, durationMs: 20, countHits: () => 1, maxHitsInTest: 1, ...fields };
    },
    ...traits,
  };
}

describe('MutantTester', () => {
  async function check(script: Script, ids = ['m'], traits: Partial<MutantWorker> = {}) {
    const log: string[] = [];
    const tester = new MutantTester(createWorker(script, log, traits), createBaseline());
    const statuses = [];
    for (const id of ids) statuses.push((await tester.test(createMutant(id), ALL))?.status);
    return { statuses, log };
  }
  const withMutant =
    (outcome: AlteredRunOutcome): Script =>
    (mutants) =>
      mutants.length > 0 ? outcome : PASSED;

  test('a failure is a kill once it repeats, and the tests up to it pass without the mutant', async () => {
    expect(await check(withMutant(failedAt('a::two')))).toEqual({
      statuses: ['killed'],
      log: ['m on a::one,a::two,b::three', 'm on a::two', 'control on a::one,a::two', 'control on a::two'],
    });
  });

  /** Ends the attempts with these numbers, controls included, in `outcome`. */
  const onRuns = (isUnlucky: (run: number) => boolean, outcome: AlteredRunOutcome): Script => {
    let run = 0;
    return () => (isUnlucky(++run) ? outcome : PASSED);
  };

  test.each<[string, AlteredRunOutcome]>([
    ['the first test fails', failedAt('a::one')],
    ['a later test fails', failedAt('a::two')],
    ['the command crashes', { kind: 'failed', by: 'crash' }],
    ['a test loops', { kind: 'endless-loop' }],
    ['a test hangs', { kind: 'stopped' }],
  ])('nothing is decided by one run, or every other run, in which %s', async (_, outcome) => {
    const ids = ['m1', 'm2', 'm3'];
    for (const unlucky of [1, 2, 3]) {
      const script = onRuns((run) => run === unlucky, outcome);
      expect((await check(script, ids)).statuses).toEqual(['survived', 'survived', 'survived']);
    }
    const { statuses } = await check(
      onRuns((run) => run % 2 === 1, outcome),
      ids,
    );
    expect(statuses.filter((status) => status === 'killed' || status === 'timeout')).toEqual([]);
  });

  test('two tests that fail once each make no kill', async () => {
    const outcomes = [failedAt('a::one'), failedAt('a::two'), failedAt('b::three')];
    expect((await check(() => outcomes.shift() ?? PASSED)).statuses).toEqual(['survived']);
  });

  test('after a failure that does not repeat, another test can still kill the mutant', async () => {
    let attempts = 0;
    const script: Script = (mutants, tests) => {
      if (attempts++ === 0) return failedAt('a::one');
      return mutants.length > 0 && tests.includes('b::three') ? failedAt('b::three') : PASSED;
    };
    const tester = new MutantTester(createWorker(script, []), createBaseline());
    expect(await tester.test(createMutant('m'), ALL)).toMatchObject({ killer: toTestId('b::three') });
  });

  test('a test that cannot run alone does not repeat its chance failure by failing alone', async () => {
    let attempts = 0;
    const script: Script = (_, tests) =>
      attempts++ === 0 || !tests.includes('a::one') ? failedAt('a::two') : PASSED;
    expect((await check(script)).statuses).toEqual(['survived']);
  });

  test('of several failures in one run, only those that repeat are listed as kills', async () => {
    const steady = { test: toTestId('a::one'), by: 'crash' } as const;
    const lucky = { test: toTestId('a::two'), by: 'assertion' } as const;
    let attempts = 0;
    const script: Script = (mutants) => {
      if (mutants.length === 0) return PASSED;
      return attempts++ === 0
        ? { kind: 'failed', ...lucky, kills: [steady, lucky] }
        : { kind: 'failed', ...steady, kills: [steady], passed: [lucky.test] };
    };
    const tester = new MutantTester(createWorker(script, []), createBaseline());
    expect(await tester.test(createMutant('m'), ALL)).toMatchObject({ killedBy: 'crash', kills: [steady] });
  });

  test('a failure that also happens without the mutant decides nothing', async () => {
    expect((await check(() => failedAt('a::one'))).statuses).toEqual([undefined]);
  });

  test('a pass is a survival only if the tests reached the mutant', async () => {
    expect((await check(() => PASSED)).statuses).toEqual(['survived']);
    expect((await check(() => ({ countHits: () => 0 }))).statuses).toEqual([undefined]);
  });

  test.each([
    [true, 1],
    [false, 2],
  ])('a control is reused only if attempts are isolated (%s)', async (isolatesAttempts, controls) => {
    const { log } = await check(withMutant(failedAt('a::one')), ['m1', 'm2'], { isolatesAttempts });
    expect(log.filter((line) => line.startsWith('control'))).toHaveLength(controls);
  });

  test('a mutant that was stopped once is tried again before it counts as a timeout', async () => {
    let attempts = 0;
    const stallsOnce: Script = (mutants) =>
      mutants.length > 0 && attempts++ === 0 ? { kind: 'stopped' } : PASSED;
    expect((await check(stallsOnce)).statuses).toEqual(['survived']);
    expect((await check(withMutant({ kind: 'stopped' }))).statuses).toEqual(['timeout']);
  });

  test('a loop that is long without the mutant raises the limit, and is not taken for endless', async () => {
    const longLoop: Script = (mutants, _, { maxHits }) =>
      mutants.length > 0 && maxHits < 200_000 ? { kind: 'endless-loop' } : { maxHitsInTest: 90_000 };
    expect((await check(longLoop)).statuses).toEqual(['survived']);
    expect((await check(withMutant({ kind: 'endless-loop' }))).statuses).toEqual(['timeout']);
  });

  test('a write that only the mutant makes is an error, never a kill', async () => {
    const write = { operation: 'write', file: '/outside' } as const;
    expect((await check(withMutant({ kind: 'write-refused', write }))).statuses).toEqual(['error']);
  });

  test('a worker in which no control passes is given up', async () => {
    const { log } = await check(() => failedAt('a::one'), ['m1', 'm2', 'm3', 'm4', 'm5']);
    expect([...new Set(log.map((line) => line.split(' ')[0]))].filter((id) => id !== 'control')).toEqual([
      'm1',
      'm2',
      'm3',
      'm4',
    ]);
  });
});

describe('MutantPool', () => {
  interface Options {
    jobs?: number;
    selections?: TestId[][];
    traits?: Partial<MutantWorker>;
    /** For the workers after the first. */
    otherScript?: Script;
  }

  async function check(ids: string[], script: Script, options: Options = {}) {
    const { jobs = 1, selections = [COVERING], traits, otherScript = script } = options;
    const log: string[] = [];
    let workers = 0;
    const strategy: MutationStrategy = {
      name: 'scripted',
      overheadMs: 1000,
      accepts: () => true,
      prepare: async () => () => createWorker(workers++ === 0 ? script : otherScript, log, traits),
      listSelections: () => selections,
      selectIndirectTests: async () => ALL,
    };
    const statuses: Record<string, string> = {};
    const context = {
      baseline: createBaseline(),
      prioritizer: new TestPrioritizer(new Map()),
    } as StrategyContext;
    const pool = new MutantPool(strategy, context, {
      onStart: () => undefined,
      onStep: () => undefined,
      onOutcome: ({ id }, { status }) => (statuses[id] = status),
    });
    const executor = { withSecondCopy: (use: (second: unknown) => unknown) => use(executor) } as TestExecutor;
    const undecided = await pool.run(
      ids.map((id) => createMutant(id)),
      executor,
      jobs,
    );
    return { statuses, undecided: undecided.map(({ id }) => id), log, workers };
  }

  test('survivors are confirmed together, in one run of the other tests', async () => {
    const { statuses, log } = await check(['m1', 'm2', 'm3'], () => PASSED);
    expect(statuses).toEqual({ m1: 'survived', m2: 'survived', m3: 'survived' });
    expect(log.filter((line) => line.includes('b::three'))).toEqual(['m1,m2,m3 on a::one,a::two,b::three']);
  });

  test('a survivor that only a test elsewhere kills is found by halving', async () => {
    const { statuses } = await check(['m1', 'm2', 'm3', 'm4'], (mutants, tests) =>
      mutants.includes('m3') && tests.includes('b::three') ? failedAt('b::three') : PASSED,
    );
    expect(statuses).toEqual({ m1: 'survived', m2: 'survived', m3: 'killed', m4: 'survived' });
  });

  test('a mutant that another one hides in the shared run is tested alone', async () => {
    const { statuses } = await check(['m1', 'm2'], (mutants, tests) => {
      if (mutants.length === 2) return { countHits: ({ id }) => Number(id === 'm1') };
      return mutants.includes('m2') && tests.includes('b::three') ? failedAt('b::three') : PASSED;
    });
    expect(statuses).toEqual({ m1: 'survived', m2: 'killed' });
  });

  test('tests that fail without the rest are widened, or else the mutant is handed back', async () => {
    const needsAll: Script = (_, tests) => (tests.length < ALL.length ? failedAt('a::one') : PASSED);
    expect((await check(['m'], needsAll, { selections: [COVERING, ALL] })).statuses).toEqual({
      m: 'survived',
    });
    expect(await check(['m'], needsAll)).toMatchObject({ statuses: {}, undecided: ['m'] });
  });

  test('a kill is taken back if its test turns out flaky', async () => {
    let run = 0;
    const script: Script = () => ([1, 2, 4].includes(++run) ? failedAt('a::one') : PASSED);
    expect((await check(['m1', 'm2'], script)).statuses).toEqual({ m1: 'survived', m2: 'survived' });
  });

  test('a test that begins to fail for good kills no later mutant', async () => {
    let isDown = false;
    const script: Script = (mutants) => {
      isDown ||= mutants.includes('m2');
      return isDown || mutants.includes('m1') ? failedAt('a::one') : PASSED;
    };
    expect((await check(['m1', 'm2'], script)).undecided).toContain('m2');
  });

  test('it starts no more workers than there are jobs or mutants', async () => {
    expect((await check(['m1', 'm2', 'm3'], () => PASSED, { jobs: 2 })).workers).toBe(2);
    expect((await check(['m1'], () => PASSED, { jobs: 4 })).workers).toBe(1);
  });

  test.each([
    [true, 'survived'],
    [false, 'killed'],
  ])(
    'a parallel kill is tested again alone if tests share a resource (%s)',
    async (usedSharedResource, status) => {
      const otherScript: Script = (mutants) => (mutants.length > 0 ? failedAt('a::one') : PASSED);
      const { statuses } = await check(['m1', 'm2'], () => PASSED, {
        jobs: 2,
        otherScript,
        traits: { usedSharedResource },
      });
      expect(statuses).toEqual({ m1: 'survived', m2: status });
    },
  );
});

describe('TestPrioritizer', () => {
  test('the test that killed the mutant in an earlier verification runs first', () => {
    const prioritizer = new TestPrioritizer(new Map([['m', toTestId('b::three')]]));
    expect(toLabels(prioritizer.orderByTest(createMutant('m'), ALL))).toEqual([
      'b::three',
      'a::one',
      'a::two',
    ]);
  });

  test('a kill at the same probe counts for more than one elsewhere in the file', () => {
    const prioritizer = new TestPrioritizer(new Map());
    prioritizer.recordKill(createMutant('far', 2), toTestId('a::two'));
    prioritizer.recordKill(createMutant('near', 1), toTestId('b::three'));
    expect(toLabels(prioritizer.orderByTest(createMutant('m'), ALL))).toEqual([
      'b::three',
      'a::two',
      'a::one',
    ]);
    expect(toLabels(prioritizer.orderByFile(createMutant('m'), ALL))).toEqual([
      'b::three',
      'a::one',
      'a::two',
    ]);
  });

  test('without kills, tests that name the function or its file are the likely ones', () => {
    const tests = toTestIds(
      'test_cart.py::test_empty',
      'test_cart.py::test_total_price',
      'test_shop.py::test_open',
    );
    const likely = new TestPrioritizer(new Map()).filterLikely(createMutant('m', 1, ['totalPrice']), tests);
    expect(likely).toEqual(tests.slice(1));
  });
});
