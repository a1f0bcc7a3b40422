import assert from 'node:assert';
import { test } from 'node:test';
import { shippingCost } from './shipping.js';

test('a large order ships free', () => {
  assert.strictEqual(shippingCost(120, false), 0);
});

test('a small order pays for shipping', () => {
  assert.strictEqual(shippingCost(20, false), 5);
  assert.strictEqual(shippingCost(20, true), 10);
});
