// Checks what Verdict knows of JSX, Svelte's runes and Vue's macros. No compiler and no test is run.
import { describe, expect, test } from 'vitest';
import { toFailure } from '../../server/runtime/node/run-context';
import { instrumentSource } from '../../server/src/languages/javascript/analysis/instrument';
import { querySyntax } from '../../server/src/languages/registry';
import { LineIndex } from '../../server/src/model/positions';
import { flattenStatements } from '../../server/src/model/statement';

async function outline(file: string, text: string) {
  const source = { file, lines: new LineIndex(text), exclusions: [] };
  return querySyntax(file, text, (language, root) => language.buildOutline(root, source));
}

test.each([
  ['<a onClick={() => go()} />', { name: 'handler', arm: 'function body', event: 'onClick' }],
  ['<a onKeyUp={function () { go(); }} />', { name: 'handler', condition: '`onKeyUp` is triggered' }],
  ['<a render={() => go()} />', { name: 'function body' }],
  ['<a>{open && (<Menu />)}</a>', { name: 'element', arm: 'right operand', condition: '`open` is true' }],
  ['open ? <>b</> : null', { name: 'element', arm: 'true' }],
  ['<a>{open && label}</a>', { name: 'right operand' }],
])('names the first branch of %s', async (code, branch) => {
  const { statements } = await outline('a.jsx', `x = ${code};`);
  expect(statements[0]?.branches[0]).toMatchObject(branch);
});

test.each([
  ['class A { a = $state(1); b = $state(); }', 'HIT;class A { a = $state((HIT,1)); b = $state(); }'],
  ['const a = $derived(b * 2);', 'HIT;const a = $derived((HIT,b * 2));'],
  [
    'let { a = $bindable(1), b = $bindable() } = $props();',
    'HIT;let { a = $bindable((HIT,1)), b = $bindable() } = $props();',
  ],
  ['$: for (a of b) {}', 'HIT;$: _ended3:{for (a of b) {HIT;{}};HIT}'],
])('keeps the syntax that Svelte looks for in %s', async (text, expected) => {
  const statements = flattenStatements((await outline('a.svelte.js', text)).statements);
  const placements = new Set(
    statements.flatMap((each) => [each, ...each.branches]).map(({ placement }) => placement),
  );
  const probes = [...placements].flatMap((placement, id) =>
    placement?.kind === 'text' ? { id, placement } : [],
  );
  const [probed] = instrumentSource('a.svelte.js', text, probes, { preload: '', runFolder: '' }).split('\n');
  expect(probed?.replace(/typeof \w+==="function"&&\w+\(\d+\)/g, 'HIT')).toBe(expected);
});

test.each([
  ["const emit = defineEmits(['save'])", []],
  ['defineProps({ a: { required: true, default: 5 } })', ['5 alone']],
  ['let { a } = $props()', []],
  ['let a = $state(true)', ['true switched']],
  ['const a = $derived(b.c)', ['$derived(b.c) alone']],
  ['$: a = b', []],
])('mutates %s', async (code, expected) => {
  const text = `<script>\n${code}\n</script>\n<p>1</p>`;
  const mutants = await querySyntax('A.svelte', text, ({ mutation }, root) =>
    mutation
      ?.findMutations(root, [{ start: 0, end: text.length }], [])
      .map(
        (each) =>
          `${text.slice(each.span.start, each.span.end)} ${mutation.placeSwitch(root, each) ? 'switched' : 'alone'}`,
      ),
  );
  expect(mutants).toEqual(expected);
});

describe('a component that no compiler has read', () => {
  const text = [
    '<template><user-card :a="format(1)" /></template>',
    "<!-- <script>import 'commented'</script> -->",
    '<script setup lang="ts">',
    "import UserCard from './UserCard.vue'",
    "import { Shape } from './types'",
    'defineProps<{ title: Shape }>()',
    '</script>',
  ].join('\n');

  test('has the imports of its script, and its markup is unparsed', async () => {
    const imports = await querySyntax('A.vue', text, (language, root) =>
      language.imports.findImports(root, 'A.vue'),
    );
    expect(imports.map(({ specifier, when }) => `${specifier} ${when}`)).toEqual([
      './UserCard.vue eager',
      './types type-only',
    ]);
    expect((await outline('A.vue', text)).unparsedSpans).toEqual([
      { start: 0, end: text.indexOf('\n<script setup') },
    ]);
  });

  test('uses the names in its markup', async () => {
    const free = await querySyntax('A.vue', text, ({ removals }, root) =>
      removals.findFreeNames(root, ['format', 'UserCard', 'other']),
    );
    expect(free).toEqual(['format']);
  });
});

test.each([
  ['TestingLibraryElementError', 'Found a label with the text of: Name', 'assertion'],
  ['Error', 'Unable to find an element with the text: 7.', 'assertion'],
  ['Error', 'Unable to get button within: <p></p>', 'assertion'],
  ['Error', 'Cannot call trigger on an empty DOMWrapper.', 'assertion'],
  ['Error', 'Unable to find the user', 'crash'],
])('%s: %s counts as %s', (name, message, by) => {
  expect(toFailure({ name, message }, 'a.test.js').by).toBe(by);
});
