// `npm run bench:fixes`: asks the language server to write tests for the findings in real commits, as an editor does.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { git, median, runTimed } from '../measuring.mjs';
import { fail } from '../tools.mjs';
import { startEditor } from './editor.mjs';
import { checkOut, createClone, NOT_SOURCE, getSuiteOptions, listSourceCommits } from './repository.mjs';
import { parseCommandLine, parseCount, findTargets } from './targets.mjs';
import { configure } from './verdict.mjs';

/** @typedef {import('vscode-languageserver').TextEdit} TextEdit */
/** @typedef {import('vscode-languageserver').CodeAction} CodeAction */
/** @typedef {{ isProven: boolean, isGreen: boolean, seconds: number, startupSeconds: number }} Fix */

const { values: flags, positionals } = parseCommandLine(
  'npm run bench:fixes -- REPOSITORY... [--commits N | --only HASH,HASH] [--findings N] [--mutants N | --no-mutants] [--config FILE] [--with-tests] [--no-suite]',
  {
    commits: { type: 'string' },
    findings: { type: 'string' },
    mutants: { type: 'string' },
    only: { type: 'string' },
    config: { type: 'string' },
    'no-mutants': { type: 'boolean' },
    'with-tests': { type: 'boolean' },
    'no-suite': { type: 'boolean' },
  },
);
const commits = parseCount('--commits', flags.commits ?? '20');
const findingsPerCommit = parseCount('--findings', flags.findings ?? '3');
if (positionals.length === 0) fail('Name one or more repositories.');

/**
 * Whether the suite is green with the edit, which is then undone.
 * @param {Record<string, TextEdit[]>} changes
 * @param {() => boolean} isGreen
 */
function isGreenWithEdit(changes, isGreen) {
  const files = Object.entries(changes).map(([uri, edits]) => {
    const file = fileURLToPath(uri);
    const before = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : undefined;
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, TextDocument.applyEdits(TextDocument.create(uri, '', 0, before ?? ''), edits));
    console.log(edits.map(({ newText }) => newText.trim().replace(/^/gm, '      ')).join('\n'));
    return { file, before };
  });
  const green = files.length === 0 || isGreen();
  for (const { file, before } of files) {
    if (before === undefined) fs.rmSync(file);
    else fs.writeFileSync(file, before);
  }
  return green;
}

/**
 * Runs the quick fix that writes a test, for an evenly spaced sample of the diagnostics.
 * @param {string} clone
 * @returns {Promise<Fix[]>}
 */
async function tryQuickFixes(clone) {
  const editor = await startEditor(clone, { mutation: !flags['no-mutants'] });
  await editor.verify();
  const report = await editor.report();
  const command = /^ {2}Suite +(.*)/m.exec(report)?.[1];
  const isSuiteGreen = command && /tests passed/.test(report);
  const all = [...editor.diagnostics].flatMap(([uri, diagnostics]) =>
    diagnostics.map((diagnostic) => ({ uri, diagnostic })),
  );
  const gaps = all.filter(
    ({ uri, diagnostic }) =>
      isSuiteGreen &&
      /\.(py|[cm]?[jt]sx?|vue|svelte)$/.test(uri) &&
      !NOT_SOURCE.test(path.relative(clone, fileURLToPath(uri))) &&
      /^(uncovered|untaken|surviving)/.test(String(diagnostic.code)),
  );
  const step = Math.ceil(gaps.length / findingsPerCommit);

  /** @type {Fix[]} */
  const fixes = [];
  for (const { uri, diagnostic } of gaps.filter((_, index) => index % step === 0)) {
    const params = { textDocument: { uri }, range: diagnostic.range, context: { diagnostics: [] } };
    /** @type {CodeAction[]} */
    const actions = await editor.connection.sendRequest('textDocument/codeAction', params);
    const action = actions.find(
      (candidate) =>
        candidate.command?.command === 'verdict.writeTest' &&
        candidate.diagnostics?.some(
          ({ code, range }) =>
            code === diagnostic.code && JSON.stringify(range) === JSON.stringify(diagnostic.range),
        ),
    );
    if (!action?.command) {
      console.log(`  ${uri}:${diagnostic.range.start.line + 1} has no quick fix.`);
      fixes.push({ isProven: false, isGreen: true, seconds: 0, startupSeconds: 0 });
      continue;
    }
    editor.changes = {};
    editor.log = '';
    const started = performance.now();
    const { proven, message = '' } = await editor.execute(action.command.command, action.command.arguments);
    const seconds = (performance.now() - started) / 1000;
    // The shortest start of the project's test command, which ran one file.
    const runs = [...editor.log.matchAll(/^\(exit 0 after (\d+) ms\)$/gm)].map(([, ms]) => Number(ms) / 1000);
    const startupSeconds = runs.length > 0 ? Math.min(...runs) : 0;
    const place = `${path.relative(clone, fileURLToPath(uri))}:${diagnostic.range.start.line + 1}`;
    console.log(
      `  ${place} ${action.title}\n    ${proven ? 'PROVEN' : 'SKELETON'} in ${seconds.toFixed(1)} s (one start: ${startupSeconds.toFixed(1)} s). ${message}`,
    );
    const run = () =>
      runTimed(command ?? '', [], { ...getSuiteOptions(clone, { folder: '' }), shell: true }).status === 0;
    const isGreen = isGreenWithEdit(editor.changes, flags['no-suite'] ? () => true : run);
    if (!isGreen) console.log('    The suite is RED with it.');
    fixes.push({ isProven: proven > 0, isGreen, seconds, startupSeconds });
  }
  await editor.stop();
  return fixes;
}

/**
 * Leaves the change as its author had it before writing its tests.
 * @param {string} clone
 */
function revertTestChanges(clone) {
  const changed = git(clone, 'diff', '--cached', '--name-only', '--no-renames').split('\n');
  const tests = changed.filter((file) => /(^|\/)(tests?|__tests__)\/|\.(test|spec)\./.test(file));
  if (tests.length > 0) git(clone, 'restore', '--source=HEAD', '--staged', '--worktree', '--', ...tests);
}

/** @param {Fix[]} fixes */
function summarize(fixes) {
  const proven = fixes.filter(({ isProven }) => isProven);
  const formatMedian = (/** @type {Fix[]} */ some) =>
    `${median(some.map(({ seconds }) => seconds)).toFixed(1)} s`;
  const beyondStartup = proven.map((fix) => ({ ...fix, seconds: fix.seconds - fix.startupSeconds }));
  const share = ((100 * proven.length) / fixes.length).toFixed(0);
  return `${proven.length} of ${fixes.length} proven (${share}%); median ${formatMedian(proven)} for those (${formatMedian(beyondStartup)} beyond one start), ${formatMedian(fixes)} for all${flags['no-suite'] ? '' : `; red with the edit: ${fixes.filter(({ isGreen }) => !isGreen).length}`}`;
}

/** @type {[string, Fix[]][]} */
const results = [];
for (const { name, open } of findTargets(positionals)) {
  const origin = open();
  /** @type {Fix[]} */
  const fixes = [];
  const clone = createClone(origin);
  for (const title of flags.only?.split(',') ?? listSourceCommits(origin, commits)) {
    console.log(`${name} ${title}`);
    checkOut(clone, title.replace(/ .*/, ''), flags.config);
    if (!flags['with-tests']) revertTestChanges(clone);
    configure(clone, { maxMutants: parseCount('--mutants', flags.mutants ?? '30') });
    fixes.push(...(await tryQuickFixes(clone)));
  }
  results.push([name, fixes]);
}
results.push(['In all', results.flatMap(([, fixes]) => fixes)]);
for (const [name, fixes] of results) console.log(`${name}: ${summarize(fixes)}`);
if (results.some(([, fixes]) => fixes.some(({ isGreen }) => !isGreen))) process.exitCode = 1;
