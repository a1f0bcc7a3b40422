// Tests that hunk checks and the test audit are shown in the editor and do not change the verdict.
import { expect, test } from 'vitest';
import type { ResultOverview } from '../../../server/src/hosts/lsp/protocol';
import { NODE_SHOP, SAFE_EDIT } from '../../support/shop-projects';
import { TestRepository } from '../../support/test-repository';
import { TestEditor } from './test-editor';

test('a test that asserts nothing is marked, and the change is still SAFE', async () => {
  const testWithoutAssertion = "test('idle', () => { shop.total(1, 1); });\n";
  const { root } = new TestRepository(NODE_SHOP, {
    'shop.js': SAFE_EDIT,
    'shop.test.js': `${NODE_SHOP['shop.test.js']}${testWithoutAssertion}`,
  });
  const client = await TestEditor.start(root);
  expect(await client.verify()).toMatchObject({ verdict: 'SAFE' });
  expect(client.getAllDiagnostics('shop.test.js')).toMatchObject([
    { code: 'test-without-assertions', severity: 3, range: { start: { line: 6 } } },
  ]);
});

test('an unwitnessed hunk is marked, explained and listed until the next run', async () => {
  const { root } = new TestRepository(NODE_SHOP, { 'shop.js': SAFE_EDIT });
  const client = await TestEditor.start(root);
  expect(await client.verify('verdict.checkHunks')).toMatchObject({ verdict: 'SAFE' });
  expect(client.getDiagnostics('shop.js').find(({ code }) => code === 'unwitnessed-hunk')).toMatchObject({
    severity: 3,
    range: { start: { line: 1 } },
  });
  expect(client.getGutterMarks('shop.js')).toEqual(['2: covered']);
  expect(await client.hover('shop.js', 2)).toMatch(/pass without this hunk.*does not make it wrong/s);
  expect(await client.connection.sendRequest<ResultOverview>('verdict/overview', { root })).toMatchObject({
    hunks: { witnessed: 0, total: 1 },
  });

  await client.verify();
  expect(client.getUnderlinedText('shop.js', 'unwitnessed-hunk')).toEqual([]);
});
