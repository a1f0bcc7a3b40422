// Checks that a path gets one skeleton, and that an unedited skeleton goes when a proven test replaces it.
import { describe, expect, test } from 'vitest';
import type { TestGap } from '../../../../server/src/features/function-analysis/test-gap';
import { SkeletonEdits } from '../../../../server/src/features/test-writing/skeleton/skeleton-edits';
import { recordCompilerAnswers } from '../../../../server/src/languages/javascript/components/compiler-answers';
import { createMarkedProject, lines, type SkeletonFixture } from './skeleton-fixture';

const PYTHON: SkeletonFixture = {
  runner: 'pytest',
  files: {
    'shop.py': lines(
      '«def place(db, user):»',
      '    «db.log(user)»',
      '    if «not user»:',
      '        «db.log(None)»',
      '        «raise ValueError(user)»',
      '    «db.save(user)»',
      '    «return user»',
    ),
    'test_shop.py': lines('import shop', '', '', 'def test_a(db):', '    assert shop.place(db, "a") == "a"'),
  },
};

const TYPESCRIPT: SkeletonFixture = {
  runner: 'jest',
  files: {
    'shop.ts': 'export function place(user: string) {\n  if (size(user) > 2) «return 0;»\n}\n',
    'shop.test.ts':
      "import { place } from './shop';\n\nit('a', () => {\n  expect(place('a')).toBe(1);\n});\n",
  },
};

/** A project whose test file is an unsaved buffer. */
function openProject(fixture: SkeletonFixture) {
  const { verification, gaps } = createMarkedProject(fixture);
  const [file, original] = Object.entries(fixture.files)[1]!;
  const buffer = { text: original };
  const apply = async <T>(change: (edits: SkeletonEdits) => Promise<T>): Promise<T> => {
    const edits = new SkeletonEdits(verification, () => buffer.text);
    const result = await change(edits);
    buffer.text = edits.readText(file)!;
    return result;
  };
  return {
    gaps,
    original,
    buffer,
    add: (added: TestGap[]) => apply((edits) => edits.add(added)),
    remove: (proven: TestGap[]) => apply((edits) => edits.remove(proven)),
  };
}

const toBranch = (gap: TestGap, arm: string) =>
  ({ ...gap, code: 'untaken-branch', arm, condition: `\`not user\` is ${arm}` }) as TestGap;

test('statements and the branches that lead to them share a skeleton', async () => {
  const { gaps, buffer, add } = openProject(PYTHON);
  const branches = [toBranch(gaps[2]!, 'true'), toBranch(gaps[2]!, 'false')];
  expect(await add([...gaps, ...branches])).toBe(2);
  expect(buffer.text.match(/test_place\w+/g)).toEqual(['test_place_unless_user', 'test_place_when_user']);
  for (const gap of [...gaps.slice(3), ...branches]) expect(await add([gap])).toBe(0);

  buffer.text = buffer.text.replaceAll(/@pytest.*\n/g, '');
  expect(await add(branches)).toBe(0);
});

test('an element that is never rendered shares a skeleton with its condition, and not with another element', async () => {
  const elements = ['<b v-if="«a»">«one»</b>', '<i v-if="b">«two»</i>'];
  const marked = `<template>${elements.join('')}</template>`;
  const text = marked.replace(/[«»]/g, '');
  const children = [...text.matchAll(/<(b|i) .*?<\/\1>/g)].map(({ 0: element, index }) => ({
    start: index,
    end: index + element.length,
    children: [],
  }));
  const template = { start: 0, end: text.length, children };
  recordCompilerAnswers([
    {
      file: 'Tag.vue',
      text,
      answer: { kind: 'parsed', framework: 'vue', scripts: [], template, hasFilters: false, otherBlocks: [] },
    },
  ]);
  const { gaps, buffer, add } = openProject({
    runner: 'vitest',
    files: { 'Tag.vue': marked, 'Tag.test.js': '' },
  });
  const branch = { ...gaps[0]!, code: 'untaken-branch', arm: 'true', condition: '`a` is true' } as TestGap;
  expect(await add([branch, ...gaps.slice(1)])).toBe(2);
  expect(buffer.text.match(/Tag when \w+/g)).toEqual(['Tag when a', 'Tag when b']);
});

describe('when its path has a proven test, a skeleton', () => {
  test('is removed with its import, whichever finding of the path it was added for', async () => {
    const { gaps, original, buffer, add, remove } = openProject(PYTHON);
    await add([toBranch(gaps[2]!, 'true')]);
    await remove([gaps[6]!]);
    expect(buffer.text).toContain('pytest.raises(ValueError)');
    await remove([gaps[4]!]);
    expect(buffer.text).toBe(original);
  });

  test('is removed after formatting, and after a nearer test was added', async () => {
    const { gaps, original, buffer, add, remove } = openProject(TYPESCRIPT);
    await add(gaps);
    const nearer = "\nit('b', () => expect(place('')).toBe(0));\n";
    buffer.text = (buffer.text + nearer).replaceAll("'", '"');
    await remove(gaps);
    expect(buffer.text).toBe((original + nearer).replaceAll("'", '"'));
  });

  test.for([
    ['an argument', /'a'(?=\)\).toBe\('TODO)/, "'a b'"],
    ['an expected value', "'TODO' as never", '0'],
    ['its name', 'place when size', 'place fails when size'],
    ['a comment', '  // Reach', '  // Ask Ann.\n  // Reach'],
    ['the skip', 'it.skip', 'it'],
  ] as const)('stays if the user has changed %s', async ([, from, to]) => {
    const { gaps, buffer, add, remove } = openProject(TYPESCRIPT);
    await add(gaps);
    const edited = buffer.text.replace(from, to);
    expect(edited).not.toBe(buffer.text);
    buffer.text = edited;
    await remove(gaps);
    expect(buffer.text).toBe(edited);
  });
});
