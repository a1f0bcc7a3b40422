// Work that a test leaves running counts as coverage only if that test passed. Each project has one function for each
// way of leaving work, and a later passing test that waits until all have run.
import { describe, expect, test } from 'vitest';
import type { LocalVerification } from '../../../server/src/model/verification';
import { type FileChanges, lines, listNonAuditFindings, TestRepository } from '../../support/test-repository';

/** The functions with a finding, by its code. Function number N has its changed statement on line 2N + 2. */
function groupFunctions(result: LocalVerification, names: string[]): Record<string, string[]> {
  const groups: Record<string, string[]> = {};
  for (const { code, file, range } of listNonAuditFindings(result)) {
    const name = file.startsWith('jobs.') ? names[range.start.line / 2 - 1] : undefined;
    if (name) (groups[code] ??= []).push(name);
  }
  return groups;
}

describe('Python', () => {
  const LEFT = ['timer', 'thread', 'nested', 'pooled', 'mapped', 'queued', 'task', 'later', 'skipped'];
  const KEPT = ['passed', 'imported', 'served_pool', 'served_queue', 'served_loop', 'both'];
  const NAMES = [...LEFT, ...KEPT];
  const renderJobs = (names: string[], value: number): string =>
    lines(...names.flatMap((name) => [`def ${name}(*_):`, `    return ${value}`]));

  const WORK = lines(
    'import asyncio, concurrent.futures, multiprocessing.pool, queue, threading, time, jobs',
    'gate, done = threading.Event(), threading.Semaphore(0)',
    'def gated(job):',
    '    return lambda *_: (gate.wait(), job(), done.release())',
    'def spawn(target):',
    '    threading.Thread(target=target, daemon=True).start()',
    'def consume(items):',
    '    while True:',
    '        items.get()()',
    'async def wait_then(job):',
    '    while not gate.is_set():',
    '        await asyncio.sleep(0.01)',
    '    gated(job)()',
    'loop, thread_loop = asyncio.new_event_loop(), asyncio.new_event_loop()',
    'old_pool, new_pool = (concurrent.futures.ThreadPoolExecutor(1) for _ in "ab")',
    'old_pool.submit(int).result()',
    '# A run without the last test must end too.',
    'threading._register_atexit(gate.set)',
    'map_pool = multiprocessing.pool.ThreadPool(1)',
    'old_queue, new_queue = queue.Queue(), queue.Queue()',
    'spawn(lambda: consume(old_queue))',
    'spawn(gated(jobs.imported))',
    'def start():',
    '    spawn(gated(jobs.passed))',
    'def leave():',
    '    threading.Timer(0.01, gated(jobs.timer)).start()',
    '    spawn(gated(jobs.thread))',
    '    spawn(gated(jobs.both))',
    '    spawn(lambda: (gate.wait(), spawn(gated(jobs.nested))))',
    '    old_pool.submit(gated(jobs.pooled))',
    '    map_pool.map_async(gated(jobs.mapped), [1])',
    '    old_queue.put(gated(jobs.queued))',
    '    loop.create_task(wait_then(jobs.task))',
    '    loop.call_later(0, gated(jobs.later))',
    '    new_pool.submit(int).result()',
    '    spawn(lambda: consume(new_queue))',
    '    spawn(thread_loop.run_forever)',
    'def leave_and_skip():',
    '    spawn(gated(jobs.skipped))',
    'def finish():',
    '    gate.set()',
    '    new_pool.submit(gated(jobs.served_pool))',
    '    new_queue.put(gated(jobs.served_queue))',
    '    asyncio.run_coroutine_threadsafe(wait_then(jobs.served_loop), thread_loop)',
    '    loop.run_until_complete(asyncio.sleep(0))',
    `    assert all(done.acquire(timeout=20) for _ in range(${NAMES.length}))`,
    '    jobs.both()',
  );
  const SUITES = {
    pytest: lines(
      'import pytest, work',
      'def test_a():\n    work.start()',
      '@pytest.mark.xfail\ndef test_b():\n    work.leave()\n    assert False',
      'def test_c():\n    work.leave_and_skip()\n    pytest.skip()',
      'def test_d():\n    work.finish()',
    ),
    unittest: lines(
      'import unittest, work',
      'class Work(unittest.TestCase):',
      '    def test_a(self):\n        work.start()',
      '    @unittest.expectedFailure\n    def test_b(self):\n        work.leave()\n        assert False',
      '    def test_c(self):\n        work.leave_and_skip()\n        self.skipTest("no")',
      '    def test_d(self):\n        work.finish()',
    ),
  };

  test.each(['pytest', 'unittest'] as const)('%s: only the work of passing tests counts', async (runner) => {
    const base = { 'jobs.py': renderJobs(NAMES, 1), 'work.py': WORK, 'test_work.py': SUITES[runner] };
    const repository = new TestRepository(base, { 'jobs.py': renderJobs(NAMES, 2) });
    const result = await repository.verify({ testCommand: `python -m ${runner}` });
    expect(result.report.reasonCodes).toEqual(['uncovered']);
    expect(groupFunctions(result, NAMES)).toEqual({ 'uncovered-statement': LEFT });
  });

  test.each([
    ['@pytest.mark.xfail', 'coverage-unknown'],
    ['', 'covered'],
  ])('a server that a test marked "%s" starts for later tests gives %s', async (marker, reasonCode) => {
    const suite = lines(
      'import pytest, socket, socketserver, threading, jobs',
      'class Handler(socketserver.BaseRequestHandler):',
      '    def handle(self):\n        self.request.send(bytes([jobs.answer()]))',
      'server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)',
      `${marker}\ndef test_start():\n    threading.Thread(target=server.serve_forever, daemon=True).start()`,
      'def test_ask():\n    assert socket.create_connection(server.server_address).recv(1)',
    );
    const base = { 'jobs.py': renderJobs(['answer'], 1), 'test_server.py': suite };
    const { report } = await new TestRepository(base, { 'jobs.py': renderJobs(['answer'], 2) }).verify();
    expect(report.reasonCodes).toEqual([reasonCode]);
  });
});

describe('JavaScript', () => {
  const LEFT = ['timer', 'interval', 'chain', 'awaited', 'then', 'read'];
  const KEPT = ['passed', 'imported', 'both', 'direct', 'after'];
  const NAMES = [...LEFT, ...KEPT];
  const renderJobs = (names: string[], value: number): string =>
    lines(...names.flatMap((name) => [`exports.${name} = () => {`, `  return ${value}; };`]));

  const WORK = lines(
    "const jobs = require('./jobs.js');",
    'let isOpen = false;',
    'const done = new Set();',
    'const run = (name) => { jobs[name](); done.add(name); };',
    'const sleep = () => new Promise((resolve) => setTimeout(resolve, 10));',
    'const gate = async () => { while (!isOpen) await sleep(); };',
    'const poll = (next) => setTimeout(() => (isOpen ? next() : poll(next)), 10);',
    'const tick = (name) => { const id = setInterval(() => { if (isOpen) { clearInterval(id); run(name); } }, 10); };',
    "tick('imported');",
    "exports.start = () => tick('passed');",
    'exports.leave = () => {',
    "  const timer = setTimeout(() => (isOpen ? run('timer') : timer.refresh()), 10);",
    "  tick('interval');",
    "  tick('both');",
    "  poll(() => poll(() => run('chain')));",
    "  (async () => { await gate(); await sleep(); run('awaited'); })();",
    "  gate().then(() => run('then'));",
    "  poll(() => require('node:fs').promises.readFile(__filename).then(() => run('read')));",
    '};',
    'exports.finish = async () => {',
    '  await sleep();',
    '  isOpen = true;',
    `  while (done.size < ${LEFT.length + 3}) await sleep();`,
    '  jobs.both();',
    '  jobs.direct();',
    '};',
    'exports.after = () => { jobs.after(); };',
  );

  const FAIL = "() => { work.leave(); throw new Error('known'); }";
  const VITEST = "import { test, afterAll as after, describe } from 'vitest'; import work from './work.js';";
  const JEST = "const work = require('./work.js'); const after = afterAll;";
  const NODE = "const { test, after, describe } = require('node:test'); const work = require('./work.js');";
  const MOCHA = "const work = require('./work.js'); const test = it;";
  const RUNNERS = [
    ['vitest run', 'mjs', VITEST, `test.fails('b', ${FAIL});`],
    ['vitest run --pool=threads', 'mjs', VITEST, "test('b', (t) => { work.leave(); t.skip(); });"],
    ['vitest run --pool=vmThreads', 'mjs', VITEST, `test.fails('b', ${FAIL});`],
    ['jest', 'js', JEST, `test.failing('b', ${FAIL});`],
    ['node --test', 'js', NODE, `test('b', { todo: true }, ${FAIL});`],
    ['node --test work.test.js', 'js', NODE, "test('b', (t) => { work.leave(); t.skip(); });"],
    ['mocha work.test.js', 'js', MOCHA, "test('b', function () { work.leave(); this.skip(); });"],
  ];

  function verifyJobs(command: string, names: string[], files: FileChanges): Promise<LocalVerification> {
    const manifest = JSON.stringify({ scripts: { test: command } });
    const base = { 'package.json': manifest, 'jobs.js': renderJobs(names, 1), ...files };
    return new TestRepository(base, { 'jobs.js': renderJobs(names, 2) }).withNodeModules().verify();
  }

  test.each(RUNNERS)(
    '%s: only the work of passing tests counts',
    async (command, extension, header, left) => {
      const suite = lines(
        header,
        "test('a', () => { work.start(); });",
        `describe('group', () => { ${left} });`,
        "describe('later', () => { test('c', () => work.finish()); });",
        'after(() => work.after());',
      );
      const result = await verifyJobs(command, NAMES, { 'work.js': WORK, [`work.test.${extension}`]: suite });
      expect(result.report.reasonCodes).toEqual(['uncovered']);
      expect(groupFunctions(result, NAMES)).toEqual({ 'uncovered-statement': LEFT });
    },
  );

  test('jest: a failing test leaves work behind too, and promises still look the same', async () => {
    const suite = lines(
      JEST,
      "test('a', () => { work.start(); });",
      `test('b', ${FAIL});`,
      "test('c', () => work.finish());",
      "test('d', () => { work.after(); expect(Promise.resolve()).toStrictEqual(Promise.resolve()); });",
    );
    const result = await verifyJobs('jest', NAMES, { 'work.js': WORK, 'work.test.js': suite });
    expect(result.report.reasonCode).toBe('baseline-red');
    expect(result.report.reason).not.toMatch(/\b2 tests/);
    expect(groupFunctions(result, NAMES)).toEqual({ 'uncovered-statement': LEFT });
  });

  test.each([
    [
      'a server',
      "server = require('node:net').createServer((socket) => socket.end(String(jobs.answer()))).listen(0, '127.0.0.1');",
      "require('node:net').connect(server.address().port, '127.0.0.1').on('data', () => server.close(done));",
    ],
    [
      'a promise that a later test settles',
      'new Promise((resolve) => (server = resolve)).then(() => jobs.answer());',
      'server(); setTimeout(done);',
    ],
    [
      'a worker thread',
      "server = new (require('node:worker_threads').Worker)(__dirname + '/worker.js');",
      "server.on('exit', () => done()).postMessage(1);",
    ],
    [
      'a child process',
      "require('node:child_process').execFileSync(process.execPath, ['-e', 'require(\"./jobs.js\").answer()']);",
      'done();',
    ],
  ])('%s is unknown if an expected failure started it, and counts otherwise', async (_, start, ask) => {
    const verifyWith = async (todo: boolean) => {
      const { report } = await verifyJobs('node --test', ['answer'], {
        'worker.js':
          "require('node:worker_threads').parentPort.once('message', () => require('./jobs.js').answer());",
        'server.test.js': lines(
          "const { test } = require('node:test'); const jobs = require('./jobs.js'); let server;",
          `test('start', { todo: ${todo} }, (_, done) => { ${start} setTimeout(done, 20); });`,
          `test('ask', (_, done) => { ${ask} });`,
        ),
      });
      return report.reasonCodes;
    };
    expect([await verifyWith(true), await verifyWith(false)]).toEqual([['coverage-unknown'], ['covered']]);
  });
});

test.each([
  [
    'jobs.py',
    lines('def left():', '    return 1', 'def kept():', '    return 1'),
    {
      'test_jobs.py': lines(
        'import atexit, jobs, pytest',
        'def test_a(): atexit.register(jobs.kept)',
        '@pytest.mark.xfail',
        'def test_b():',
        '    atexit.register(jobs.left)',
        '    assert 0',
      ),
    },
  ],
  [
    'jobs.js',
    lines('exports.left = () => {', '  return 1; };', 'exports.kept = () => {', '  return 1; };'),
    {
      'package.json': '{ "scripts": { "test": "node --test" } }',
      'jobs.test.js': lines(
        "const test = require('node:test'), jobs = require('./jobs');",
        "test('a', () => { jobs.kept(); });",
        "test('b', { todo: true }, () => { process.on('exit', jobs.left); throw 1; });",
      ),
    },
  ],
])('an exit handler that an expected failure registers proves nothing in %s', async (file, source, tests) => {
  const repository = new TestRepository(
    { ...tests, [file]: source },
    { [file]: source.replaceAll('1', '2') },
  );
  expect(await repository.verifyAndSummarize()).toEqual([
    'UNPROVEN uncovered',
    `uncovered-statement ${file}:2`,
  ]);
});
