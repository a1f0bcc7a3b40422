// Verifies Vue and Svelte components with their real compilers and runners.
import { execa } from 'execa';
import { expect, test, vi } from 'vitest';
import { analyzeChangedFiles, type AnalyzedFile } from '../../server/src/features/verify/analyze-files';
import { readVerificationInput } from '../../server/src/features/verify/verification-input';
import type { Statement } from '../../server/src/model/statement';
import { TestEditor } from '../hosts/lsp/test-editor';
import { type FileChanges, lines, listNonAuditFindings, TestRepository } from '../support/test-repository';
import { type ComponentEdit, SVELTE_EDITS, VUE_EDITS } from './component-edits';
import { SVELTE_4, SVELTE_5, VUE_2, VUE_3 } from './component-projects';
import { INSTALLERS } from './installers';

// Deleting the installed packages takes long.
vi.setConfig({ hookTimeout: 120_000 });

const CURRENT =
  'vitest@3 vite@7 jsdom@26 typescript@5 vue@3 @vitejs/plugin-vue@6 @vue/test-utils@2 svelte@5 @sveltejs/vite-plugin-svelte@6';
const PREVIOUS =
  'vitest@2 vite@5 jsdom@25 vue@2.7 @vitejs/plugin-vue2@2 @vue/test-utils@1 vue-template-compiler@2.7 svelte@4 @sveltejs/vite-plugin-svelte@3';
const JEST =
  'jest@29 jest-environment-jsdom@29 babel-jest@29 @babel/core@7 @babel/preset-env@7 @vue/vue3-jest@29 vue@3 @vue/test-utils@2 typescript@5';

const configureVitest = (vuePlugin: string): FileChanges => ({
  'package.json': JSON.stringify({ type: 'module', scripts: { test: 'vitest run' } }),
  'vitest.config.js': lines(
    `import vue from '${vuePlugin}';`,
    "import { svelte } from '@sveltejs/vite-plugin-svelte';",
    "export default { plugins: [vue(), svelte()], resolve: { conditions: ['browser'] }, test: { environment: 'jsdom', globals: true } };",
  ),
});

const JEST_SETTINGS: FileChanges = {
  'package.json': JSON.stringify({
    scripts: { test: 'jest' },
    jest: {
      testEnvironment: 'jsdom',
      testEnvironmentOptions: { customExportConditions: ['node', 'node-addons'] },
      transform: { '\\.vue$': '@vue/vue3-jest', '\\.js$': 'babel-jest' },
    },
  }),
  'babel.config.js':
    "module.exports = { presets: [['@babel/preset-env', { targets: { node: 'current' } }]] };",
  'tsconfig.json': JSON.stringify({ compilerOptions: { target: 'es2020' } }),
};

/** The components and their snapshots are the change, so that all of their code gets probes. */
async function addComponents(settings: FileChanges, packages: string, components: FileChanges) {
  const repository = new TestRepository(settings);
  await INSTALLERS.npm(repository, ['--legacy-peer-deps', ...packages.split(' ')]);
  repository.commit().write(components);
  await execa('npm', ['test', '--', '-u'], { cwd: repository.root, env: repository.env });
  return repository;
}

/** The verdict, and the code that each finding marks. */
async function listGaps(repository: TestRepository): Promise<string[]> {
  const verification = await repository.verify();
  const gaps = listNonAuditFindings(verification).map(({ code, file, range: { start, end }, message }) => {
    const line = verification.files.find((each) => each.file === file)?.text.split('\n')[start.line - 1];
    const marked = line?.slice(start.column, start.line === end.line ? end.column : undefined);
    return `${code} ${marked ?? message}`;
  });
  return [[verification.report.verdict, ...verification.report.reasonCodes].join(' '), ...gaps.sort()];
}

function describeChanges({ changed, removed, base, candidate, unparsedLines }: AnalyzedFile): string[] {
  const quote = (text: string, { head }: Statement) => text.slice(head.start, head.end);
  return [
    ...changed.map(({ statement, branches }) => {
      const { placement, exclusionLine } = statement;
      const isUnmeasured = placement?.kind === 'text' && placement.wraps.length === 0;
      const details = exclusionLine
        ? ['excluded']
        : isUnmeasured
          ? ['unmeasured']
          : branches.map(({ name }) => name);
      return quote(candidate.lines.text, statement) + (details.length > 0 ? ` <${details.join(', ')}>` : '');
    }),
    ...removed.flat().map((statement) => `- ${quote(base.lines.text, statement)}`),
    ...unparsedLines.map((line) => `unparsed ${line}`),
  ];
}

/** Analyzes all the edits as one change. No test is run. */
async function checkEdits(repository: TestRepository): Promise<void> {
  const name = (extension: string) => (edit: ComponentEdit) =>
    [`edits/${edit[0]}.${extension}`, edit] as const;
  const edits = [...VUE_EDITS.map(name('vue')), ...SVELTE_EDITS.map(name('svelte'))];
  const pickSide = (side: string) =>
    Object.fromEntries(
      edits.map(([file, [, marked]]) => [file, marked.replace(/«([^|]*)\|([^»]*)»/g, side)]),
    );
  repository.write(pickSide('$1')).commit().write(pickSide('$2'));
  const { signal } = new AbortController();
  const request = { folder: repository.root, overrides: {}, mutate: false, flakyCheck: false };
  const { change, files } = await readVerificationInput(
    { ...request, mode: { kind: 'working-tree' } },
    signal,
  );
  const { analyzed } = await analyzeChangedFiles(change, files, signal);
  expect
    .soft(Object.fromEntries(analyzed.map((file) => [file.path, describeChanges(file)])))
    .toEqual(Object.fromEntries(edits.map(([file, [, , changed]]) => [file, changed])));
  repository.commit();
}

const VUE_GAPS = [
  'uncovered-statement <p v-if="n > 100" title=\'x\'>',
  'uncovered-statement <slot v-if="false" name="never" />',
  'uncovered-statement <template #never>',
  'uncovered-statement hidden',
  'uncovered-statement huge',
  'untaken-branch n > 100',
];
const VUE_3_GAPS = [...VUE_GAPS, "untaken-branch emit('saved')", 'untaken-branch size > 1'];
const LEGACY_SVELTE_GAPS = [
  "uncovered-statement console.log('big');",
  'uncovered-statement none',
  'untaken-branch $list',
  'untaken-branch start > LIMIT',
];
const toAnswer = (...gaps: string[]) => ['UNPROVEN uncovered branch-untaken', ...gaps.sort()];

test('Vue 3 and Svelte 5 under vitest', async () => {
  const repository = await addComponents(configureVitest('@vitejs/plugin-vue'), CURRENT, {
    ...VUE_3,
    ...SVELTE_5,
  });
  expect
    .soft(await listGaps(repository))
    .toEqual(
      toAnswer(
        ...VUE_3_GAPS,
        ...LEGACY_SVELTE_GAPS,
        ...['unused', 'n = 0;', '<p>', 'huge', '{:catch}', 'failed'].map(
          (code) => `uncovered-statement ${code}`,
        ),
        ...['5', 'n * 3', 'n > 50', '() => n--', 'n > 100', 'p'].map((code) => `untaken-branch ${code}`),
      ),
    );
  await checkEdits(repository);

  repository.write({ 'src/Page.vue': ['n > 9"', 'n >= 10"'] });
  repository.write({ 'src/Page.svelte': ['$derived(n * 2)', '$derived(2 * n)'] });
  repository.write({ 'src/Page.svelte': ['<i>key</i>', '<i>{"key"}</i>'] });
  const { report } = await repository.verify({ mutate: true });
  expect
    .soft(
      report.mutation?.mutants
        .map(({ original, replacement, status }) => `${original} → ${replacement}: ${status}`)
        .sort(),
    )
    .toEqual(['"key" → "": killed', '* → /: killed', '2 → 3: killed', '>= → <=: killed', '>= → >: survived']);

  repository
    .commit()
    .write({ 'src/Box.vue': ['</section>', ''], 'src/Card.svelte': ['{title}</h2>', '{title</h2>'] });
  const broken = await repository.verifyAndSummarize();
  expect(broken).toEqual(['UNSAFE syntax', 'syntax src/Box.vue:2', 'syntax src/Card.svelte:4']);
});

if (process.env.TOOLCHAINS !== 'ci') {
  test('Vue 2.7 and Svelte 4 under vitest', async () => {
    const repository = await addComponents(configureVitest('@vitejs/plugin-vue2'), PREVIOUS, {
      ...VUE_2,
      ...SVELTE_4,
    });
    expect
      .soft(await listGaps(repository))
      .toEqual(toAnswer(...VUE_GAPS, "untaken-branch $emit('saved')", ...LEGACY_SVELTE_GAPS));
    await checkEdits(repository);
  });

  test('Vue 3 under jest', async () => {
    expect(await listGaps(await addComponents(JEST_SETTINGS, JEST, VUE_3))).toEqual(toAnswer(...VUE_3_GAPS));
  });

  test('the editor marks a component on each save', async () => {
    const repository = await addComponents(configureVitest('@vitejs/plugin-vue'), CURRENT, VUE_3);
    repository.commit().write({ 'src/Page.vue': ["emit('saved')\">never", "emit('saved', 0)\">never"] });
    const editor = await TestEditor.start(repository.root);
    const listMessages = () => editor.getDiagnostics('src/Page.vue').map(({ message }) => message);
    expect(await editor.verify()).toMatchObject({ verdict: 'UNPROVEN' });
    expect(listMessages()).toEqual(['This handler is never called: add a test that triggers `@click`.']);
    expect(editor.getUnderlinedText('src/Page.vue', 'untaken-branch')).toEqual(["25: emit('saved', 0)"]);
    expect((await editor.codeActions('src/Page.vue', 25))[0]?.title).toMatch(
      /^Add a test .*src\/vue.test.js/,
    );

    await editor.editBuffer('src/Page.vue', (text) =>
      text.replace("'saved', 0", "'saved'").replace('n > 9', '9 < n'),
    );
    await editor.save('src/Page.vue');
    await expect
      .poll(() => editor.statuses.at(-1), { timeout: 200_000 })
      .toMatchObject({ state: 'done', verdict: 'SAFE' });
    expect(listMessages()).toEqual([]);
  });
}
