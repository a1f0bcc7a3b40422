import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeAnswer, ReuseProject, type Runner } from '../../support/reuse-project';

/** A longer run: `REUSE_STEPS=60 REUSE_SEED=7 npm test -- reuse-property`. */
const EXTRA_STEPS = Number(process.env.REUSE_STEPS ?? 0);
const SEED = Number(process.env.REUSE_SEED ?? 1);

/** `tip` fails if any of its inputs is 0, and each edit sets one input. */
function createProject(runner: Runner) {
  const isPython = runner === 'pytest';
  const project = new ReuseProject(runner, { 'rate.txt': '1' });
  const { repository } = project;
  const packages = isPython ? repository.createVirtualEnvironment() : 'node_modules/rates';
  const checks = isPython
    ? [
        'import rates',
        'assert rates.RATE and int(open("rate.txt").read()) and int(open(HOME + "/rate").read())',
        'assert int(os.environ["RATE"])',
      ]
    : [
        runner === 'vitest'
          ? "const { default: rate } = await import('rates');"
          : "const rate = require('rates');",
        "assert.ok(rate && +fs.readFileSync('rate.txt', 'utf8') && +fs.readFileSync(HOME + '/rate', 'utf8'));",
        'assert.ok(+process.env.RATE);',
      ];
  const edits = {
    source: (value: number) => repository.write(project.createSource('tax', String(value))),
    otherSource: (value: number) => repository.write(project.createSource('fee', `${value} + 1`)),
    test: (value: number) =>
      repository.write(
        project.createTest(
          'fee',
          isPython ? `assert fee() <= ${value + 1}` : `assert.ok(fee() <= ${value + 1});`,
        ),
      ),
    data: (value: number) => repository.write({ 'rate.txt': String(value) }),
    outside: (value: number) => project.writeOutside('rate', String(value)),
    variable: (value: number) => (repository.env.RATE = String(value)),
    package: (value: number) =>
      repository.write(
        isPython
          ? { [`${packages}/rates.py`]: `RATE = ${value}\n${'#'.repeat(value)}` }
          : { [`${packages}/index.js`]: `module.exports = ${value};` },
      ),
    settings: (value: number) =>
      repository.write(
        isPython
          ? {
              'pytest.ini': `[pytest]\naddopts = ${value === 0 ? '--ignore=test_tax.py' : `--maxfail=${value + 2}`}\n`,
            }
          : { 'verdict.json': JSON.stringify({ mutation: { maxMutants: value + 1 } }) },
      ),
    prose: (value: number) => repository.write({ 'README.md': String(value) }),
  };
  for (const name of ['outside', 'variable', 'package', 'settings'] as const) edits[name](2);
  repository.write(project.createTest('tip', ...checks)).commit();
  edits.otherSource(1);
  return { project, edits };
}

test.each([
  ['node:test', 9],
  ['pytest', 4],
  ...(EXTRA_STEPS > 0
    ? ([
        ['vitest', 0],
        ['jest', 0],
      ] as const)
    : []),
] as const)(
  'each answer under %s equals that of a verification without reuse',
  async (runner, stepCount) => {
    const { project, edits } = createProject(runner);
    const { env } = project.repository;
    const sharedCache = env.VERDICT_CACHE_DIR;
    const names = Object.keys(edits) as (keyof typeof edits)[];
    const rounds = fc.sample(fc.shuffledSubarray(names, { minLength: names.length }), {
      seed: SEED,
      numRuns: 100,
    });
    const values = fc.sample(fc.nat(3), { seed: SEED, numRuns: 900, unbiased: true });
    let reusedCount = 0;
    const compare = async (step: string): Promise<void> => {
      const reused = await project.verify({ mutate: true });
      // A failure without reuse would empty a shared store.
      env.VERDICT_CACHE_DIR = `${sharedCache}-fresh`;
      const fresh = await project.verify({ mutate: true, reuse: false });
      env.VERDICT_CACHE_DIR = sharedCache;
      expect(describeAnswer(reused), step).toEqual(describeAnswer(fresh));
      if (reused.report.reused) reusedCount++;
    };

    await project.verify({ mutate: true });
    await compare('no edit');
    for (const [index, name] of rounds
      .flat()
      .slice(0, stepCount + EXTRA_STEPS)
      .entries()) {
      const value = values[index] ?? 0;
      edits[name](value);
      await compare(`step ${index}: ${name} = ${value}`);
      // A suite that stayed red would never be reused.
      if (value === 0) edits[name](2);
    }
    expect(reusedCount).toBeGreaterThan(0);
  },
  120_000 + EXTRA_STEPS * 30_000,
);
