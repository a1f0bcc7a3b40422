// The tests that a search starts from where no test uses the code, on syntax alone.
import { expect, test } from 'vitest';
import { getTestWriting } from '../../../../server/src/features/function-analysis/get-test-writing';
import { withSyntax } from '../../../../server/src/features/test-writing/amplification/choose-seeds';
import type { AmplificationGoal } from '../../../../server/src/features/test-writing/amplification/plan-amplification';
import { listStartingTests } from '../../../../server/src/features/test-writing/amplification/starting-tests';
import { querySyntax } from '../../../../server/src/languages/registry';
import { findInputHints } from '../../../../server/src/languages/shared/test-writing/input-hints';
import { LineIndex } from '../../../../server/src/model/positions';
import { textValue } from '../../../../server/src/model/runtime/value';
import { createMemoryProject } from '../../../support/memory-project';
import { lines } from '../../../support/test-repository';

const dependOn = (...names: string[]) => ({
  'package.json': JSON.stringify({ devDependencies: Object.fromEntries(names.map((name) => [name, '*'])) }),
});

/** The whole file of each test for the `HERE` of the first file. */
async function generate(
  files: Record<string, string>,
  testFile: string,
  example?: string,
): Promise<string[]> {
  const [[file, text]] = Object.entries(files) as [[string, string]];
  const { findTestSubject, amplification } = getTestWriting(file);
  const subject = await querySyntax(file, text, (_language, root) =>
    findTestSubject(root.namedDescendantForIndex(text.indexOf('HERE'))!),
  );
  const reference = { kind: 'name', name: subject.name, file, exported: subject.exported };
  const goal = { target: { subject, reference, listExamples: () => [textValue('example')] } };
  const project = createMemoryProject(files);
  const candidates = await listStartingTests(
    {
      source: { file, lines: new LineIndex(text), statements: [] },
      testFile: {
        file: testFile,
        project,
        runner: 'vitest',
        exampleTest: example ? { file: 'other.test.js', text: example } : undefined,
      },
      nearbyTests: [],
      readText: () => Promise.resolve(''),
    },
    [goal as unknown as AmplificationGoal],
    [],
    { reaching: [], count: 1 },
  );
  return Promise.all(
    candidates.map((variant) =>
      withSyntax(variant.file, (syntax) => {
        const draft = { variant, title: 'works', expectation: { kind: 'asserts' as const, assertions: [] } };
        const rendered = amplification.renderVariant(syntax, draft);
        return [...rendered.imports, rendered.test].map((insertion) => insertion.text).join('');
      }),
    ),
  );
}

test('a component gets the providers, constants and props of a test in another folder', async () => {
  const [first] = await generate(
    {
      'src/cart/Total.tsx': lines(
        'interface Props { order: Order; onPay(): void; note?: string }',
        'export const Total = ({ order }: Props) => <b>{HERE}</b>;',
      ),
      'src/Item.test.tsx': lines(
        "import { render } from '@testing-library/react';",
        "import Theme from './theme';",
        "import * as fixtures from './fixtures';",
        "import { Item } from './Item';",
        "const colors = ['red'];",
        "it('shows', () => { render(<Theme colors={colors}><Item order={fixtures.order} /></Theme>); });",
      ),
    },
    'src/cart/Total.test.tsx',
  );
  expect(first).toContain(
    'render(<Theme colors={colors}><Total order={fixtures.order} onPay={onPay} /></Theme>)',
  );
  expect(first).toContain("const colors = ['red'];");
  expect(first).toContain('const onPay = vi.fn();');
  expect(first).toContain("import Theme from '../theme';");
  expect(first).toContain("import * as fixtures from '../fixtures';");
  expect(first).not.toContain('Item');
});

test('a call that uses a variable of its own file is not copied', async () => {
  const tests = await generate(
    {
      'Total.jsx': 'export const Total = () => <b>{HERE}</b>;',
      'Item.test.jsx':
        "let store;\nit('shows', () => { render(<Provider store={store}><Item /></Provider>); });",
      ...dependOn('@testing-library/react'),
    },
    'Total.test.jsx',
  );
  expect(tests).toEqual([expect.stringContaining('render(<Total />)')]);
});

test.each([
  [
    'React',
    'Card.jsx',
    'export function Card({ user, tags, size = 1 }) { return <b>{HERE}{user.home.city}{tags.map(f)}</b> }',
    '@testing-library/react',
    "render(<Card user={{ home: { city: 'test-city' } }} tags={[]} />)",
  ],
  [
    'Vue',
    'Card.vue',
    '<script setup>\nconst props = defineProps({ title: String, wide: Boolean });\nHERE;\n</script>',
    '@vue/test-utils',
    "mount(Card, { props: { title: 'example' } })",
  ],
  [
    'Svelte',
    'Card.svelte',
    '<script>\nlet { count, wide = false } = $props();\nHERE;\n</script>',
    '@testing-library/svelte',
    'render(Card, { props: { count: 3 } })',
  ],
  [
    'Svelte without Testing Library',
    'Card.svelte',
    '<script>\nlet { count } = $props();\nHERE;\n</script>',
    'svelte',
    "// @vitest-environment node\nimport { expect, test } from 'vitest';\nimport { render } from 'svelte/server'",
  ],
  [
    'a hook',
    'useName.js',
    'export function useName(id) { useState(); HERE }',
    '@testing-library/react',
    "renderHook(() => useName('example'))",
  ],
  [
    'a hook that awaits its parameter',
    'usePets.js',
    'export function usePets(load) { useEffect(async () => { const page = await load(HERE); page.pets.map(f) }) }',
    '@testing-library/react',
    'const load = vi.fn().mockResolvedValue({ pets: [] })',
  ],
  [
    'a service',
    'pets.js',
    "import api from './api';\nexport const list = () => api.get(HERE).then((reply) => reply.data.pets.filter(f));",
    'vitest',
    "vi.spyOn(api, 'get').mockResolvedValueOnce({ data: { pets: [] } })",
  ],
])('%s gets the required inputs', async (_name, file, source, library, expected) => {
  const [first] = await generate({ [file]: source, ...dependOn(library) }, 'new.test.jsx');
  expect(first).toContain(expected);
});

test('a router gets a navigation to each route, from its first', async () => {
  const source = lines(
    'export const router = createRouter({',
    "  routes: [{ path: '/' }, { path: '/pets/:id', beforeEnter: () => HERE }],",
    '});',
  );
  const tests = await generate({ 'router.js': source, ...dependOn('vue-router') }, 'router.test.js');
  expect(tests.at(-1)).toContain(
    lines("  await router.push('/');", "  const result = await router.push('/pets/1');"),
  );
});

test('a first test gets a group if the tests beside it have one', async () => {
  const [first] = await generate(
    { 'Card.jsx': 'export function Card() { return <b>{HERE}</b> }', ...dependOn('@testing-library/react') },
    'Card.test.jsx',
    lines(
      "import { describe, it } from 'vitest';",
      "describe('sum', () => {",
      "  it('adds', () => {});",
      '});',
    ),
  );
  expect(first).toContain("import { describe, expect, it } from 'vitest';");
  expect(first).toContain(
    lines(
      "describe('Card', () => {",
      "  it('works (pinned)', () => {",
      '    const { container } = render(<Card />);',
      '  });',
      '});',
    ),
  );
});

test('a component gets no test if the project has nothing to render it with', async () => {
  expect(
    await generate({ 'Card.vue': '<script setup>\nHERE;\n</script>', ...dependOn('vue') }, 'a.test.js'),
  ).toEqual([]);
});

test.each([
  ['a global type', '', 'Location', 'Location'],
  ['an imported type', "import type { Place } from './place';\n", 'Place', 'never'],
])('an object that stands for %s has what the function reads', async (_name, head, type, castTo) => {
  const source = `${head}function show(place: ${type}) { return place.hash.slice(1); }`;
  const { objects } = await querySyntax('show.ts', source, (_language, root) =>
    findInputHints(root, [{ start: head.length, end: source.length }]),
  );
  expect(objects.get('place')).toEqual({
    kind: 'map',
    entries: [[textValue('hash'), textValue('test-hash')]],
    castTo,
  });
});
