// Which edits of a test are tried first for a line of source, on syntax alone.
import { expect, test } from 'vitest';
import {
  chooseBases,
  withSyntax,
} from '../../../../server/src/features/test-writing/amplification/choose-seeds';
import { CandidateVariations } from '../../../../server/src/features/test-writing/amplification/vary-candidate';
import { getTestWriting } from '../../../../server/src/features/function-analysis/get-test-writing';
import { querySyntax } from '../../../../server/src/languages/registry';
import { findConditionHints } from '../../../../server/src/languages/shared/test-writing/amplification/condition-hints';
import { findInputHints } from '../../../../server/src/languages/shared/test-writing/input-hints';
import { createMemoryProject } from '../../../support/memory-project';
import { lines } from '../../../support/test-repository';

/** The steps of each variant, likeliest first. The gap is the `HERE` of the source. */
async function vary(extension: string, source: string, text: string) {
  const [sourceFile, file] = [`shop.${extension}`, `test_shop.${extension}`];
  const gap = { start: source.indexOf('HERE'), end: source.indexOf('HERE') + 4 };
  const scope = { start: 0, end: source.length };
  const { subject, guide } = await querySyntax(sourceFile, source, (_language, root) => {
    const found = getTestWriting(sourceFile).findTestSubject(
      root.namedDescendantForIndex(gap.start, gap.end)!,
    );
    const target = { name: found.name ?? '', parameters: found.parameters };
    const hints = findConditionHints(root, scope, gap);
    return {
      subject: found,
      guide: {
        ...findInputHints(root, [scope]),
        hints,
        target,
        handledErrors: [],
        isAsync: false,
        patches: [],
        code: source,
      },
    };
  });
  const project = createMemoryProject({ [sourceFile]: source, [file]: text });
  const seedFile = {
    text,
    context: {
      file,
      sourceFile,
      subject,
      project,
      exampleTest: { file, text },
      runner: undefined,
      isSourceLoaded: true,
    },
  };
  const [base] = await chooseBases([seedFile], { reaching: [], names: [guide.target.name], count: 1 });
  const writer = await withSyntax(seedFile, (syntax) =>
    getTestWriting(file).amplification.createStepWriter(syntax, []),
  );
  const variations = await new CandidateVariations(base!, guide, writer).list(undefined);
  return variations
    .sort((a, b) => a.cost - b.cost)
    .map(({ candidate }) => candidate.steps.map(({ code }) => code).join('; '));
}

const python = (...body: string[]) => lines('def test_it(client):', ...body.map((line) => `    ${line}`));
const script = (...body: string[]) => lines("it('works', async () => {", ...body, '});');

test.each([
  [
    'a boundary',
    'py',
    'def fee(db, kg):\n    if kg > 20:\n        HERE',
    python('assert fee(client, 5) == 1'),
    'fee(client, 21)',
  ],
  [
    'a member of an enum',
    'py',
    'def fee(db, status):\n    if status == Status.PAID:\n        HERE',
    python('assert fee(client, Status.OPEN) == 1'),
    'fee(client, Status.PAID)',
  ],
  [
    'a constant of the module',
    'py',
    'TOP = 7\ndef fee(kg):\n    if kg == TOP:\n        HERE',
    python('assert fee(1)'),
    'fee(7)',
  ],
  [
    'a default',
    'py',
    'def fee(kg, fast=False):\n    if fast:\n        HERE',
    python('assert fee(1)'),
    'fee(1, fast=True)',
  ],
  [
    'a query parameter that is put into a variable',
    'py',
    'def index(request):\n    order = request.GET.get("by")\n    if order == "age":\n        HERE',
    python('r = client.get("/list")', 'assert r.ok'),
    'client.get("/list?by=age")',
  ],
  [
    'a header',
    'py',
    'def ping(request):\n    if "HTTP_X_KEY" in request.META:\n        HERE',
    python('r = client.post(URL)', 'assert r'),
    'client.post(URL, HTTP_X_KEY="1")',
  ],
  [
    'the route of a view that no test calls',
    'py',
    '@app.get("/pets/{id}")\ndef pet(id):\n    HERE',
    python('r = client.get("/")', 'assert r'),
    'client.get("/pets/1")',
  ],
  [
    'the first row of a table',
    'py',
    'def fee(kg):\n    if kg < 0:\n        HERE',
    `@pytest.mark.parametrize("kg, cost", [(3, 4)])\ndef test_it(kg, cost):\n    assert fee(kg) == cost\n`,
    '-1; fee(kg)',
  ],
  [
    'a row of a loop in a test',
    'py',
    'def fee(kg):\n    if kg < 0:\n        HERE',
    python('for kg in [3, 4]:', '    assert fee(kg)'),
    '-1; fee(kg)',
  ],
  [
    'a row of a loop around a test',
    'js',
    'export function fee(kg) { if (kg < 0) HERE }',
    "for (const row of [{ kg: 3, cost: 4 }, { kg: 5, cost: 6 }]) it('costs', () => { expect(fee(row.kg, row.zone)).toBe(row.cost); });",
    'fee(-1)',
  ],
  [
    'a header for `fetch` in a subtest',
    'js',
    "export function serve(req) { if (req.headers['x-key']) HERE }",
    script(
      "for (const row of [{ url: '/a' }, { url: '/b' }]) await t.test(row.url, async () => {",
      'assert.ok(await fetch(`${host}${row.url}`));',
      '});',
    ),
    "await fetch(`${host}/a`, { headers: { 'x-key': 'test-key' } })",
  ],
  [
    'a case',
    'js',
    "export function fee(zone) { switch (zone) { case 'eu': HERE } }",
    script("expect(fee('us')).toBe(1);"),
    "fee('eu')",
  ],
  [
    'a prop',
    'jsx',
    'export function Tag({ big }) { return <b>{big && HERE}</b> }',
    script('render(<Tag />);', 'expect(a).toBe(1);'),
    'render(<Tag big />)',
  ],
  [
    'an entry of a shared object',
    'js',
    'export function label(user) { if (user.banned) HERE }',
    script('expect(label(fixtures.user)).toBe(1);'),
    'label({ ...fixtures.user, banned: true })',
  ],
  [
    'the length of a list',
    'js',
    'export function sum(items) { if (items.length === 3) HERE }',
    script('expect(sum([1])).toBe(1);'),
    'sum([1, 1, 1])',
  ],
  [
    'an argument of a method named like a query of Testing Library',
    'js',
    'export function find(limit) { if (limit > 50) HERE }',
    script('expect(service.find(1)).toBe(1);'),
    'service.find(51)',
  ],
])('%s is among the first edits', async (_name, extension, source, text, expected) => {
  expect((await vary(extension, source, text)).slice(0, 6)).toContain(expected);
});

test('no edit changes a file, a host or a query of the test, or takes its mock away', async () => {
  const source = 'def sync(a):\n    if a == "https://example.org" or a == "/":\n        HERE';
  const fixed = [
    'mock_mail.start()',
    'shutil.rmtree("cache")',
    'open("/tmp/a.txt")',
    'db.execute("delete from pets")',
    'fetch("http://localhost/a")',
  ];
  const variants = await vary('py', source, python(...fixed, 'assert sync("b")'));
  expect(variants.length).toBeGreaterThan(5);
  for (const variant of variants) {
    const steps = variant.split('; ');
    expect(steps[0]).toBe(fixed[0]);
    expect([...fixed, ...steps.filter((step) => /^sync\("[\w -]*"\)$/.test(step))]).toEqual(
      expect.arrayContaining(steps),
    );
  }
});
