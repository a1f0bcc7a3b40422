// Checks which timers make the call evaluator decline a function.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { TimerTracker } from '../../server/runtime/node/evaluator/timer-tracker';
import { createTempFolder, lines } from '../support/test-repository';

const HOUR = 3_600_000;

interface TimerPackage {
  later(work: () => void, delay: number): NodeJS.Timeout;
  /** Wraps the global function, as jsdom does. */
  window: { setTimeout: TimerPackage['later'] };
}

function installPackage(): TimerPackage {
  const file = path.join(createTempFolder(), 'node_modules', 'later.cjs');
  fs.mkdirSync(path.dirname(file));
  const source = lines(
    'const later = (work, delay) => setTimeout(work, delay);',
    'module.exports = { later, window: {} };',
    'module.exports.window.setTimeout = function (work, delay) { return later(work, delay); };',
  );
  fs.writeFileSync(file, source);
  return createRequire(file)(file) as TimerPackage;
}

const tracker = new TimerTracker();
const nothing = () => undefined;
const clearLater = (timer: NodeJS.Timeout) => onTestFinished(() => clearTimeout(timer));

const CALLS: [string, boolean, (timers: TimerPackage) => unknown][] = [
  ['sets a timer', true, () => clearLater(setTimeout(nothing, HOUR))],
  ['sets an interval', true, () => clearLater(setInterval(nothing, HOUR))],
  [
    "sets a timer through a browser's window",
    true,
    ({ window }) => clearLater(window.setTimeout(nothing, HOUR)),
  ],
  ['waits for its timer', false, () => sleep(1)],
  ['clears its timer', false, () => clearTimeout(setTimeout(nothing, HOUR))],
  ["sets a timer that is unref'd", false, () => clearLater(setTimeout(nothing, HOUR).unref())],
  ['calls a package that sets a timer', false, ({ later }) => clearLater(later(nothing, HOUR))],
  [
    'reads a request and makes a response',
    false,
    async () => {
      const signal = AbortSignal.timeout(HOUR);
      const request = new Request('https://shop.example/', { method: 'POST', body: '{}', signal });
      return Response.json(await request.json());
    },
  ],
];

test.for(CALLS)('a call that %s leaves one running: %s', async ([, expected, call]) => {
  const timers = installPackage();
  const { leavesTimer } = await tracker.watch(async () => await call(timers));
  expect(leavesTimer).toBe(expected);
});

test('a timer that the runner sets during a call is not held against it', async () => {
  const watched = tracker.watch(() => sleep(1));
  clearLater(setTimeout(nothing, HOUR));
  expect((await watched).leavesTimer).toBe(false);
});

test('work that a package defers briefly runs before the call is judged', async () => {
  const { later } = installPackage();
  const done: string[] = [];
  await tracker.watch(() => Promise.resolve(later(() => done.push('deferred'), 20)));
  expect(done).toEqual(['deferred']);
});
