// Describes an existing test that can be copied (a seed), an edited copy of it (a variant), and the assertions that a
// variant is given.
import type { Span } from '../../../../model/positions';
import type { ObservedValue, Reading, TrialError } from '../../../../model/runtime/trial-protocol';
import type { NameValue, Value, ValueArgument } from '../../../../model/runtime/value';

/** One statement of a test. Its lines after the first keep the indentation that they have in the file. */
export interface TestStep {
  /**
   * An `expression` has no semicolon, and may have a `binding`. A `block` is the header of the steps that are indented
   * below it. A `decorator` stands above the test, and a `fixture` among its parameters.
   */
  kind: 'expression' | 'statement' | 'block' | 'decorator' | 'fixture';
  code: string;
  /** The variable or pattern that the expression is assigned to. */
  binding?: string;
  indentation: string;
  /** What the step needs imported. */
  needs?: NameValue[];
}

export type SeedStatement =
  | { role: 'action'; step: TestStep }
  | {
      role: 'assertion';
      /** The expressions that it checks. */
      subjects: string[];
      /** Given if it is a single assertion. */
      code?: string;
      indentation: string;
      /** It waits for assertions to hold, and later steps may rely on that. */
      wait?: TestStep;
      /** Given if another assertion can stand on the next line, and would run once. */
      span?: Span;
    };

/** The row of a table that a seed was read for. */
export interface SeedRow {
  span: Span;
  /** By the expression that reads each in the test, such as `amount` or `row.amount`. */
  cells: Map<string, Span>;
  /** The variable that holds the row, if that is an object. */
  variable?: string;
  /** The seed's statements as the test has them, with the names of the cells and not their values. */
  statements: SeedStatement[];
}

export interface SeedTest {
  /** The name that the runner reports, without parameters. */
  name: string;
  /** It is in no file, but was written for the search. Its span is the end of the file. */
  isGenerated?: boolean;
  /** Of the whole declaration. A copy goes below it. */
  span: Span;
  indentation: string;
  bodyIndentation: string;
  /** What stands before the name: the decorators in Python, and the callee in JavaScript. */
  prefix: string;
  parameters: string[];
  /** What follows the parameters in Python, and the callback in JavaScript. */
  suffix: string;
  isAsync: boolean;
  statements: SeedStatement[];
  row?: SeedRow;
  /** The steps that run before each test of its group. A variant may repeat one with other values. */
  setup?: TestStep[];
  /** The variables and imports around the test. */
  outerNames: string[];
}

export interface TestVariant {
  seed: SeedTest;
  /** The seed's steps up to one of its assertions, with edits. No step asserts. */
  steps: TestStep[];
  /** The expressions that the seed asserts on. */
  readings: string[];
  /** Of whatever follows the steps. */
  indentation: string;
  /** How many of the seed's own actions come before the place at which it was cut. */
  actionCount: number;
}

export type Assertion = Reading &
  (
    | { kind: 'equals'; value: Value }
    | ({ kind: 'contains'; text: string; isNegated: boolean } & Pick<
        ObservedValue & { type: 'text' },
        'response'
      >)
    | { kind: 'shows'; text: string; isNegated: boolean }
    /** `lastArguments` is missing if they cannot be written, or need not be checked. */
    | { kind: 'called'; count: number; lastArguments?: ValueArgument[]; needsCount?: boolean }
  );

export type VariantExpectation =
  | { kind: 'asserts'; assertions: Assertion[] }
  /** The last step raises the error. */
  | ({ kind: 'raises'; checksMessage: boolean } & Pick<TrialError, 'type' | 'message'>);

/** Whether it sends a request that may change something. */
export function sendsChange({ steps }: TestVariant): boolean {
  return steps.some(({ code }) => /\.(post|put|patch|delete)\(|['"](POST|PUT|PATCH|DELETE)['"]/.test(code));
}

/** The names that a step's pattern declares. */
export function listBoundNames({ binding = '' }: TestStep): string[] {
  const withoutType = binding.replace(/^([\w$]+|\{[^{}]*\}|\[.*\])\s*:.*/s, '$1');
  return withoutType.match(/[a-z_$][\w$]*(?![\w$]*\s*:)/gi) ?? [];
}
