// Tests which writes keep a result stale until a comparison has seen them.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { PendingChanges } from '../../../server/src/hosts/lsp/change-tracking/pending-changes';
import { createDiskTree } from '../../../server/src/workspace/files/disk-tree';
import { createTempFolder } from '../../support/test-repository';

function setUp() {
  const root = createTempFolder();
  const pending = new PendingChanges(root, () => true);
  const write = (text: string) => {
    fs.writeFileSync(path.join(root, 'shop.js'), text);
    pending.addFile('shop.js');
  };
  return { pending, write, isStale: () => pending.getStaleReason(createDiskTree(root)) !== undefined };
}

test('a comparison does not clear a write that came after it began', () => {
  const { pending, write, isStale } = setUp();
  write('a');
  const endComparison = pending.beginComparison();
  write('ab');
  endComparison();
  expect(isStale()).toBe(true);
  pending.beginComparison()();
  expect(isStale()).toBe(false);
});

test('a late report of a write that was compared does not count again', () => {
  const { pending, write, isStale } = setUp();
  write('a');
  pending.beginComparison()();
  pending.addFile('shop.js');
  expect(isStale()).toBe(false);
});
