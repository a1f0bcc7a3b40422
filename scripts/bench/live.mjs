// `npm run bench:live`: saves a file repeatedly over LSP, and times the server's responses. Needs `ps` and `du`.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { runChecked, median, createScratchFolder, runTimed } from '../measuring.mjs';
import { fail } from '../tools.mjs';
import { startEditor } from './editor.mjs';
import { cloneWithChange, getSuiteOptions } from './repository.mjs';
import { parseCommandLine, parseCount, findTargets } from './targets.mjs';
import { ENVIRONMENT } from './verdict.mjs';

/** @typedef {Awaited<ReturnType<typeof startEditor>>} Editor */

const { values: flags, positionals } = parseCommandLine(
  'npm run bench:live -- [WORKLOAD | REPOSITORY]... [--saves N] [--no-mutants]',
  { saves: { type: 'string' }, 'no-mutants': { type: 'boolean' } },
);
const saves = parseCount('--saves', flags.saves ?? '6');
const settings = { mutation: !flags['no-mutants'], timeout: 1200 };
/** This many of the first saves are followed by timed requests. */
const SAVES_WITH_REQUESTS = 5;
/** Node frees memory only after some idle seconds. */
const IDLE_MS = 15_000;

/** Edits one file. Each save adds a statement that no test runs, above a changed statement that a test runs. */
class FileEditor {
  saves = 0;
  /** The messages of tests that failed in a provisional result. While one is shown, other findings are hidden. */
  failures = new Set();

  /** @param {Editor} editor */
  constructor(editor) {
    const places = [...editor.marks].flatMap(([uri, marks]) => {
      const lines = fs.readFileSync(fileURLToPath(uri), 'utf8').split('\n');
      const isInFunction = (/** @type {number} */ line) =>
        /^\s+(return |const |let |if |\w+ = )/.test(lines[line] ?? '');
      return marks
        .filter(({ line, kind }) => kind !== 'uncovered' && isInFunction(line))
        .map(({ line }) => ({ uri, lines, line }));
    });
    this.editor = editor;
    this.place =
      places[0] ?? fail(`No test runs a changed statement in a function. ${editor.status?.reason}`);
  }

  async open() {
    const { uri, lines } = this.place;
    const textDocument = { uri, languageId: '', version: 0, text: lines.join('\n') };
    await this.editor.connection.sendNotification('textDocument/didOpen', { textDocument });
  }

  /** Returns the seconds until the new statement has a current diagnostic. */
  async save() {
    const { editor, place } = this;
    const { uri, lines, line } = place;
    this.saves++;
    const version = this.saves;
    const indent = /^\s*/.exec(lines[line] ?? '')?.[0] ?? '';
    const newLines = uri.endsWith('.py')
      ? [`if __name__ == "save ${version}":`, '    raise SystemExit']
      : [`if (Date.now() === ${version})`, '  throw new Error();'];
    const text = lines.toSpliced(line, 0, ...newLines.map((row) => indent + row)).join('\n');
    const findDiagnostic = () =>
      editor.diagnostics
        .get(uri)
        ?.find(({ code, range }) => code === 'uncovered-statement' && range.start.line === line + 1);
    const isFresh = () => findDiagnostic()?.message.startsWith('(stale)') === false;

    await editor.connection.sendNotification('textDocument/didChange', {
      textDocument: { uri, version },
      contentChanges: [{ text }],
    });
    await editor.until(() => !isFresh());
    const started = performance.now();
    fs.writeFileSync(fileURLToPath(uri), text);
    await editor.connection.sendNotification('textDocument/didSave', { textDocument: { uri } });
    await editor.until(isFresh);
    return (performance.now() - started) / 1000;
  }

  /** Times hover and code action requests at the new statement, in milliseconds, while the run lasts. */
  async timeRequests() {
    const position = { line: this.place.line + 1, character: 8 };
    const params = {
      textDocument: { uri: this.place.uri },
      position,
      range: { start: position, end: position },
      context: { diagnostics: [] },
    };
    const time = async (/** @type {string} */ method) => {
      await sleep(100);
      const started = performance.now();
      const answer = await this.editor.connection.sendRequest(`textDocument/${method}`, params);
      const failures = [...this.editor.diagnostics.values()]
        .flat()
        .filter(({ code }) => code === 'test-failed');
      for (const { message } of failures) this.failures.add(message.split('\n')[0]);
      if (failures.length === 0 && (!answer || answer.length === 0)) fail(`${method} had no answer.`);
      return performance.now() - started;
    };
    const times = [];
    while (times.length < 10 && this.editor.status?.state === 'running') {
      times.push({ hover: await time('hover'), actions: await time('codeAction') });
    }
    return times;
  }
}

/** @param {Editor} editor */
function describeResourceUse({ pid }) {
  const all = runChecked('ps', ['-A', '-o', 'pid=,ppid=,rss=']).stdout.trim().split('\n');
  const rows = all.map((row) => row.trim().split(/\s+/).map(Number));
  /** @param {number | undefined} parent @returns {number[][]} */
  const listDescendants = (parent) =>
    rows.filter((row) => row[1] === parent).flatMap((row) => [row, ...listDescendants(row[0])]);
  const megabytes = (/** @type {number[][]} */ some) =>
    Math.round(some.reduce((sum, row) => sum + (row[2] ?? 0), 0) / 1024);
  const [worker = [], ...runners] = listDescendants(pid);
  const disk = parseInt(runTimed('du', ['-sm', String(ENVIRONMENT.VERDICT_CACHE_DIR)], {}).stdout);
  return `server ${megabytes(rows.filter((row) => row[0] === pid))} MB, worker ${megabytes([worker])} MB, ${runners.length} more processes with ${megabytes(runners)} MB, cache ${disk} MB`;
}

/** @param {number[]} values @param {number} digits */
const formatSpread = (values, digits) =>
  `median ${median(values).toFixed(digits)}, worst ${Math.max(...values).toFixed(digits)}`;

/** Removes durations and what was reused, which differ between two reports of one change. @param {Editor} editor */
const readReport = async (editor) => (await editor.report()).replace(/[\d.]+ m?s\b|^ +Reused .*\n/gm, '');

/** @param {string} clone @param {Editor} editor */
async function timePlainRun(clone, editor) {
  /** @type {import('../../server/src/hosts/lsp/protocol').ResultOverview} */
  const {
    suites: [suite = fail(`No suite ran. ${editor.status?.reason}`)],
  } = await editor.connection.sendRequest('verdict/overview', { root: clone });
  const place = getSuiteOptions(cloneWithChange(clone), suite, ENVIRONMENT);
  const run = () => runChecked(suite.command, [], { ...place, shell: true }).seconds;
  const first = run();
  return first > 20 ? first : median([run(), run(), run()]);
}

for (const { name, open } of findTargets(
  positionals.length > 0 ? positionals : ['jinja-parser', 'zod-records'],
)) {
  const clone = cloneWithChange(open());
  const editor = await startEditor(clone, settings);
  const waitUntilDone = () => editor.until(() => editor.status?.state === 'done');
  await editor.verify();
  const plain = await timePlainRun(clone, editor);
  console.log(
    `${name}: a plain run takes ${plain.toFixed(1)} s. After one verification: ${describeResourceUse(editor)}`,
  );

  const fileEditor = new FileEditor(editor);
  await fileEditor.open();
  const seconds = [];
  const requests = [];
  for (let save = 1; save <= saves; save++) {
    seconds.push(await fileEditor.save());
    if (save <= SAVES_WITH_REQUESTS) requests.push(...(await fileEditor.timeRequests()));
    // Most saves come while the previous save's full run is still going, and cancel that run.
    if (save % Math.max(Math.ceil(saves / 4), 10) !== 0 && save < saves) continue;
    await waitUntilDone();
    await sleep(IDLE_MS);
    console.log(`  after ${save} saves: ${describeResourceUse(editor)}`);
  }
  for (const message of fileEditor.failures) console.log(`  a provisional failure: ${message}`);
  const later = seconds.slice(1);
  const shares = later.map((duration) => (100 * duration) / plain);
  console.log(
    `  save to first diagnostics, the first: ${seconds[0]?.toFixed(2)} s; then ${formatSpread(later, 2)} s`,
  );
  console.log(`    in % of a plain run: ${formatSpread(shares, 1)}`);
  console.log(
    `  during a run, ms: hover ${formatSpread(
      requests.map(({ hover }) => hover),
      0,
    )}; code actions ${formatSpread(
      requests.map(({ actions }) => actions),
      0,
    )} (${requests.length} each)`,
  );

  const warm = await readReport(editor);
  await editor.stop();
  const cold = await startEditor(clone, settings, {
    ...ENVIRONMENT,
    VERDICT_CACHE_DIR: path.join(createScratchFolder(), 'cache'),
  });
  await cold.verify();
  const fresh = await readReport(cold);
  await cold.stop();
  console.log(
    warm === fresh
      ? '  the last report equals that of a cold run'
      : `  THE REPORTS DIFFER:\n${warm}\n${fresh}`,
  );
  if (warm !== fresh) process.exitCode = 1;
}
