// Tests that a project's own option to stop at the first failure does not hide the other moved expectations.
import { expect, test } from 'vitest';
import { createPackageJson, SHOP_JS } from '../../../support/shop-projects';
import { TestRepository } from '../../../support/test-repository';
import { judgeRepository, MOVED } from './judge';

const createTest = (total: number) =>
  `it('a', () => require('assert').equal(require('../shop').total(2, 3), ${total}));`;

test.each(['mocha --bail', 'jest --bail -i', 'vitest run --globals --bail 1 --no-file-parallelism'])(
  '%s',
  async (command) => {
    const repository = new TestRepository(
      {
        'package.json': createPackageJson({ scripts: { test: command } }),
        'shop.js': SHOP_JS,
        'test/a.test.js': createTest(6),
        'test/b.test.js': createTest(6),
      },
      {
        'shop.js': ['price * count', 'price * count + 1'],
        'test/a.test.js': createTest(7),
        'test/b.test.js': createTest(7),
      },
    );
    expect(await judgeRepository(repository.withNodeModules())).toBe(MOVED);
  },
);
