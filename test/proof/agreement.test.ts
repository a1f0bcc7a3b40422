// Generated programs, run for real: with probes they do what they did, and the probes say what the standard tools say.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { isGreen } from '../../server/src/model/run';
import { PYTHON as INTERPRETER } from '../python';
import { type Files, Repository } from '../support/repository';
import { differences, measure, type Measurement } from './agreement/measure';
import { type Dialect, PYTHON, TYPESCRIPT } from './dialects';
import { print, programs } from './programs';

const FUNCTIONS = 20;
const CALLS = 3;

// Each driver logs the numbers that the program passes it, and appends the log to a file, one line a run.
const PYTHON_DRIVER = `import contextlib, os, random
import program

log, dice = [], random.Random(1)

class Fault(Exception): pass

def note(number, *values):
    log.append(f"{number}{list(values)!a}")
    return dice.random() < 0.5

def flip(number):
    answer = note(number)
    if dice.random() < 0.04: raise Fault(number)
    return answer

def maybe(number, function):
    if note(number):
        with contextlib.suppress(Fault): return note(number, function())

def test_program():
    vars(program).update(
        Fault=Fault, note=note, flip=flip, maybe=maybe, base=lambda number: object,
        again=lambda *given: note(*given), items=lambda *given: [0] * (note(*given) + note(*given)),
        fault=lambda number: Fault if dice.random() < 0.8 else KeyError,
        scope=lambda *given: contextlib.suppress(Fault if note(*given) else KeyError),
    )
    for index in range(${FUNCTIONS * CALLS}):
        try: note(index, getattr(program, f"run{index % ${FUNCTIONS}}")())
        except Fault as fault: note(index, *fault.args)
    with open(os.path.join(os.environ["TEST_HOME"], "log"), "a") as file: print(*log, file=file)
`;

const NODE_DRIVER = `const fs = require('node:fs');
const log = [];
let state = 1;
const dice = () => (state = (state * 48271) % 2147483647) / 2147483647;
class Fault extends Error {}

const note = (number, ...values) => (log.push(number + JSON.stringify(values)), dice() < 0.5);
function flip(number) {
  const answer = note(number);
  if (dice() < 0.04) throw new Fault(number);
  return answer;
}
function attempt(number, call) {
  try {
    return note(number, call.name, call());
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    note(number, error.message);
  }
}
const maybe = (number, ...calls) => (note(number) ? calls.filter((call) => call?.call).map((call) => attempt(number, call)) : null);
const items = (...given) => Array(note(...given) + note(...given)).fill(0);
Object.assign(globalThis, { Fault, note, flip, maybe, items, again: note, base: () => Object });

require('node:test').test('program', () => {
  const runs = Object.values(require('./dist/program.cjs'));
  for (let index = 0; index < ${FUNCTIONS * CALLS}; index++) attempt(index, runs[index % ${FUNCTIONS}]);
  fs.appendFileSync(process.env.TEST_HOME + '/log', log.join(' ') + '\\n');
});
`;

function generated(dialect: Dialect): string {
  const functions = fc.sample(programs(dialect), { seed: 1, numRuns: FUNCTIONS });
  return print(dialect, functions, fc.sample(fc.boolean(), { seed: 1, numRuns: 101 })).text;
}

async function expectAgreement(file: string, files: Files, command: string, python?: string) {
  const repository = new Repository(files).withNodeModules();
  for (const [name, value] of Object.entries(repository.env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const measurement = await measure({ folder: repository.root, sources: [file], command, python });
  const { runs, counters, unreadable } = measurement;

  for (const run of Object.values(runs)) expect(isGreen(run), run.output).toBe(true);
  const [plain = '', probed] = fs.readFileSync(path.join(repository.home, 'log'), 'utf8').split('\n');
  expect(probed).toBe(plain);
  expect([...unreadable, ...runs.probed.unplaced]).toEqual([]);

  for (const kind of ['statement', 'branch'] as const) {
    expect(differences(measurement, kind)).toEqual([]);
    // Agreement means little unless both answers come up often.
    for (const reached of [true, false]) {
      const compared = counters.filter((each) => each.kind === kind && each.site && each.reached === reached);
      expect(compared.length).toBeGreaterThan(50);
    }
  }
  const unmatched = counters.filter(({ site }) => !site).map(({ kind, label }) => `${kind}: ${label}`);
  return { measurement, log: plain, unmatched: [...new Set(unmatched)].sort() };
}

/** coverage.py cannot see inside an expression, but the log can: an arm was taken if a number in it was logged. */
function armsAgainstLog({ readings }: Measurement, log: string): { probe: string[]; log: string[] } {
  const logged = new Set(log.match(/\d{4}(?=\[)/g));
  const arms = [...readings].flatMap(([site, { file, status }]) => {
    if (!('placement' in site) || site.placement.kind !== 'expression') return [];
    const numbers: string[] = file.lines.text.slice(site.span.start, site.span.end).match(/\d{4}/g) ?? [];
    const [byProbe, byLog] = [status === 'covered', numbers.some((number) => logged.has(number))];
    return { name: `${site.name} ${numbers[0]}`, byProbe, byLog };
  });
  return {
    probe: arms.map(({ name, byProbe }) => `${name} ${byProbe}`),
    log: arms.map(({ name, byLog }) => `${name} ${byLog}`),
  };
}

test('Python, against coverage.py', async () => {
  const hasMatch = spawnSync(INTERPRETER, ['-c', 'match 0:\n case _: pass']).status === 0;
  const compound = PYTHON.compound.filter((template) => hasMatch || !template.startsWith('match'));
  const files = { [PYTHON.file]: generated({ ...PYTHON, compound }), 'test_program.py': PYTHON_DRIVER };
  const command = 'python -m pytest -q -p no:xdist -p no:cov';
  const { measurement, log, unmatched } = await expectAgreement(PYTHON.file, files, command, INTERPRETER);
  // A `case` that does not match is no arm of ours: the next case is.
  expect(unmatched).toEqual(hasMatch ? ['branch: case'] : []);
  const arms = armsAgainstLog(measurement, log);
  expect(arms.probe.length).toBeGreaterThan(100);
  expect(arms.probe).toEqual(arms.log);
});

test('TypeScript, against Istanbul', async () => {
  const names = Array.from({ length: FUNCTIONS }, (_, index) => `run${index}`);
  const files = {
    [TYPESCRIPT.file]: `${generated(TYPESCRIPT)}export { ${names.join(', ')} };\n`,
    'program.test.js': NODE_DRIVER,
  };
  const command =
    'esbuild program.ts --format=cjs --outfile=dist/program.cjs --log-level=error && node --test';
  const { unmatched } = await expectAgreement(TYPESCRIPT.file, files, command);
  expect(unmatched).toEqual(['statement: defining a function', 'statement: label or further declarator']);
});
