// Tests that losing evidence never makes a verdict SAFE. Each suite runs once, and the verdict is then decided
// many times from random parts of that run.
import fc from 'fast-check';
import { listProbes } from '../../../../server/src/execution/scenario';
import { expect, onTestFinished, test, vi } from 'vitest';
import { locateProject, readChange } from '../../../../server/src/workspace/change/read-change';
import type { TestRun } from '../../../../server/src/model/run';
import type { VerifyRequest } from '../../../../server/src/model/verification';
import { classifyChangedFiles } from '../../../../server/src/workspace/files/classify-files';
import { readConfig } from '../../../../server/src/workspace/settings/config';
import { InterpreterFinder } from '../../../../server/src/execution/runners/python/interpreter';
import { detectSuites } from '../../../../server/src/execution/runners/detect-suites';
import { TestExecutor } from '../../../../server/src/execution/test-executor';
import { readProjectSnapshot, IsolatedCopy } from '../../../../server/src/execution/isolation/isolated-copy';
import { finishVerification } from '../../../../server/src/features/verify/verification-result';
import { CoverageSites } from '../../../../server/src/features/verify/coverage/coverage-sites';
import { analyzeChangedFiles } from '../../../../server/src/features/verify/analyze-files';
import { VerificationState } from '../../../../server/src/features/verify/verification-state';
import { runTestSteps } from '../../../../server/src/features/verify/run-test-steps';
import {
  BREAKING_EDIT,
  NODE_SHOP,
  PYTHON_SHOP,
  SAFE_EDIT,
  SHOP_JS,
  UNTESTED_EDIT,
} from '../../../support/shop-projects';
import { type FileChanges, lines, TestRepository } from '../../../support/test-repository';

const EVIDENCE_KINDS = [
  'hits',
  'results',
  'started',
  'runners',
  'collected',
  'planned',
  'whole runs',
] as const;
type EvidenceKind = (typeof EVIDENCE_KINDS)[number];

/** The kinds of evidence that may be lost. `drops` says for each item of those kinds, in itemIndex, whether it is. */
interface EvidenceLoss {
  kinds: EvidenceKind[];
  drops: boolean[];
}

const arbitraryLoss: fc.Arbitrary<EvidenceLoss> = fc.record({
  kinds: fc.subarray([...EVIDENCE_KINDS], { minLength: 1 }),
  drops: fc.array(fc.boolean(), { minLength: 1, maxLength: 13 }),
});

function createEvidenceDropper({ kinds, drops }: EvidenceLoss): (run: TestRun) => TestRun {
  let itemIndex = 0;
  const isLost = (kind: EvidenceKind) => kinds.includes(kind) && drops[itemIndex++ % drops.length];
  return (run) => {
    const isAllLost = isLost('whole runs');
    const keep = <T>(kind: EvidenceKind, items: Iterable<T>) =>
      [...items].filter(() => !isAllLost && !isLost(kind));
    const hits = [...run.hits].map(([probe, owners]) => [probe, new Set(keep('hits', owners))] as const);
    return {
      ...run,
      hits: new Map(hits.filter(([, owners]) => owners.size > 0)),
      results: keep('results', run.results),
      planned: keep('planned', run.planned),
      started: new Set(keep('started', run.started)),
      runners: new Set(keep('runners', run.runners)),
      collected: new Set(keep('collected', run.collected)),
    };
  };
}

/** Makes each distinct run only once, and passes it through `lose` every time that it is requested. */
class LossyExecutor extends TestExecutor {
  lose = (run: TestRun) => run;
  private readonly runs = new Map<string, TestRun>();

  override findingAllKills(): TestExecutor {
    return this;
  }

  override async run(...[suite, tree, options]: Parameters<TestExecutor['run']>): Promise<TestRun> {
    const key = JSON.stringify([
      [...tree.overlay],
      options?.kind,
      (options && listProbes(options))?.length ?? 0,
    ]);
    if (!this.runs.has(key)) this.runs.set(key, await super.run(suite, tree, options));
    return this.lose(this.runs.get(key)!);
  }
}

async function expectNeverSafe(base: FileChanges, edits: FileChanges, reasonCode: string): Promise<void> {
  const { root, env } = new TestRepository(base, edits);
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { signal } = new AbortController();
  const mode = { kind: 'working-tree' } as const;
  const request: VerifyRequest = { folder: root, mode, overrides: {}, mutate: false, flakyCheck: false };

  const location = await locateProject(root, true, signal);
  const change = await readChange(location, mode);
  const config = await readConfig(change, request, '.');
  const files = await classifyChangedFiles(change, config);
  const { analyzed, unmeasured } = await analyzeChangedFiles(change, files, signal);
  const detection = await detectSuites(change, files, config, new InterpreterFinder(root, config, signal));
  const ignore = () => undefined;

  await IsolatedCopy.borrow(await readProjectSnapshot(root, location.git, signal), signal, async (copy) => {
    const executor = new LossyExecutor(copy, {
      timeoutMs: 60_000,
      withheld: [],
      sourceFiles: [],
      log: ignore,
    });
    const buildReport = async () => {
      const state = new VerificationState(change, files, analyzed, unmeasured, undefined, '.');
      const sites = new CoverageSites(state.sources, change.candidate);
      state.coverage = sites.measure(undefined);
      const pipeline = { state, sites, detection, request, witness: undefined, hooks: undefined };
      await runTestSteps(pipeline, { change, config, executor, progress: ignore });
      return finishVerification(state.snapshot()).report;
    };
    expect((await buildReport()).reasonCode).toBe(reasonCode);
    await fc.assert(
      fc.asyncProperty(arbitraryLoss, async (loss) => {
        executor.lose = createEvidenceDropper(loss);
        expect((await buildReport()).verdict).not.toBe('SAFE');
      }),
      { seed: 1, numRuns: 150 },
    );
  });
}

const createPytestShop = (...rows: string[]): FileChanges => ({
  ...PYTHON_SHOP,
  'pytest.ini': '[pytest]\naddopts = -p no:xdist -p no:cov\n',
  'tests/test_refund.py': lines('import pytest, shop', 'def test_nothing(): pass', ...rows),
});
const BRANCHING_EDIT: [string, string] = ['price * count', 'count && price * count ? price * count : 0'];

test.each<[string, FileChanges, FileChanges, string]>([
  ['a statement that no test runs', createPytestShop(), { 'shop.py': UNTESTED_EDIT }, 'uncovered'],
  ['a branch that no test takes', NODE_SHOP, { 'shop.js': BRANCHING_EDIT }, 'branch-untaken'],
  ['a failing test', NODE_SHOP, { 'shop.js': BREAKING_EDIT }, 'tests-failed'],
  [
    'a test file that is not collected',
    { ...createPytestShop(), 'pytest.ini': '[pytest]\naddopts = --ignore tests/test_refund.py\n' },
    { 'shop.py': SAFE_EDIT },
    'narrowed',
  ],
  [
    'a removal that no test runs',
    { ...NODE_SHOP, 'shop.js': SHOP_JS.replace('  return 0', '  audit(amount);\n  return 0') },
    { 'shop.js': SHOP_JS.replace(...SAFE_EDIT) },
    'removal-unproven',
  ],
])('%s is never SAFE', (_name, base, edits, reasonCode) => expectNeverSafe(base, edits, reasonCode));

test('a statement that only an expected failure runs is never SAFE', () => {
  const base = createPytestShop('@pytest.mark.xfail', 'def test_refund(): assert shop.refund(1) == 1');
  return expectNeverSafe(base, { 'shop.py': UNTESTED_EDIT }, 'uncovered');
});

test('a deleted test that would fail is never SAFE', () => {
  const deleted = 'def test_other(): assert shop.total(1, 1) == 1';
  const edits: FileChanges = { 'shop.py': ['price * count', '6'], 'tests/test_refund.py': [deleted, ''] };
  return expectNeverSafe(createPytestShop(deleted), edits, 'tests-weakened');
});
