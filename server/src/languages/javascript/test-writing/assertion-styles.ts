// Renders assertions in the style of each JavaScript assertion library: jest's `expect`, chai and Node's
// `assert`.
import { escapeRegExp } from '../../../model/strings';

export interface AssertionStyle {
  name: 'expect' | 'assert';
  /** Renders the assertion up to the expected value. The caller adds that value and a `)`. */
  equal: (actual: string, isDeep: boolean) => string;
  /** `message` is a string literal, or empty. */
  throws: (call: string, message: string) => string;
  rejects?: (call: string, message: string) => string;
  /** The text before and after the part that `actual` must, or must not, contain. */
  contains: (actual: string, isNegated: boolean) => [before: string, after: string];
  /** Set if the library matches an error message against a regular expression. */
  toMessagePattern?: (message: string) => string;
}

export const JEST_STYLE: AssertionStyle = {
  name: 'expect',
  equal: (actual, isDeep) => `expect(${actual}).${isDeep ? 'toEqual' : 'toBe'}(`,
  throws: (call, message) => `expect(() => ${call}).toThrow(${message})`,
  rejects: (call, message) => `await expect(${call}).rejects.toThrow(${message})`,
  contains: (actual, isNegated) => [`expect(${actual}).${isNegated ? 'not.' : ''}toContain(`, ')'],
};

export const CHAI_STYLE: AssertionStyle = {
  name: 'expect',
  equal: (actual, isDeep) => `expect(${actual}).to.${isDeep ? 'deep.' : ''}equal(`,
  throws: (call, message) => `expect(() => ${call}).to.throw(${message})`,
  contains: (actual, isNegated) => [`expect(${actual}).${isNegated ? 'not.' : ''}to.include(`, ')'],
};

/** Only what Node's `assert` and chai's have in common. */
export const NODE_ASSERT_STYLE: AssertionStyle = {
  name: 'assert',
  equal: (actual, isDeep) => `assert.${isDeep ? 'deepStrictEqual' : 'strictEqual'}(${actual}, `,
  throws: (call, message) => `assert.throws(() => ${call}${message && `, ${message}`})`,
  contains: (actual, isNegated) => [
    `assert.ok(${isNegated ? '!' : ''}${actual.replace(/^await .*/s, '($&)')}.includes(`,
    '))',
  ],
  toMessagePattern: (message) => String(new RegExp(escapeRegExp(message))),
};
