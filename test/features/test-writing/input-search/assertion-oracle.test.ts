// Checks what a test asserts about a call, and when that would fail on a mutant.
import { expect, test } from 'vitest';
import {
  AssertionOracle,
  type PinnableOutcome,
} from '../../../../server/src/features/test-writing/input-search/assertion-oracle';
import { VARIABLE_PLACEHOLDER } from '../../../../server/src/model/runtime/call-protocol';
import { codeValue, numberValue, textValue, type Value } from '../../../../server/src/model/runtime/value';

const isPath = (text: string) => text.includes('/tmp/');
const byType = new AssertionOracle('type', isPath);
const byMessage = new AssertionOracle('message', isPath);
const synchronous = { awaited: false, iterated: false };

function returned(value: Value): PinnableOutcome {
  return {
    ...synchronous,
    kind: 'returned',
    facts: { result: { [VARIABLE_PLACEHOLDER]: value } },
    before: {},
  };
}

function raised(type: string, message: string): PinnableOutcome {
  return { ...synchronous, kind: 'raised', type: codeValue(type), message, isMeant: true };
}

test('another result fails an assertion, and an error in its place is a crash', () => {
  const one = returned(numberValue(1));
  expect(byType.findDifference(one, one)).toBeUndefined();
  expect(byType.findDifference(one, returned(numberValue(2)))?.by).toBe('assertion');
  expect(byType.findDifference(one, raised('E', ''))).toEqual({ by: 'crash' });
});

test('errors are compared by what the language asserts', () => {
  const original = raised('A', 'bad');
  expect(byType.findDifference(original, raised('B', 'bad'))).toEqual({ by: 'crash' });
  expect(byType.findDifference(original, raised('A', 'too bad'))).toEqual({
    by: 'assertion',
    byMessage: true,
  });
  expect(byMessage.findDifference(original, raised('B', 'too bad'))).toBeUndefined();
  expect(byMessage.findDifference(original, raised('A', 'other'))).toEqual({ by: 'assertion' });
});

test('text that depends on the machine is never asserted', () => {
  expect(byType.buildExpectation(returned(textValue('/tmp/a')), [])).toBeUndefined();
  expect(byMessage.buildExpectation(raised('A', '/tmp/a'), [])).toBeUndefined();
  expect(byType.buildExpectation(raised('A', '/tmp/a'), [])).toMatchObject({ checksMessage: false });
});

test('of a large list, only the item that differs is asserted', () => {
  const createList = (last: number): Value => ({
    kind: 'list',
    items: [...Array(20).fill(0), last].map(numberValue),
  });
  const difference = byType.findDifference(returned(createList(1)), returned(createList(2)));
  expect(difference?.fact).toMatchObject({ path: `${VARIABLE_PLACEHOLDER}[20]`, value: numberValue(1) });
});
