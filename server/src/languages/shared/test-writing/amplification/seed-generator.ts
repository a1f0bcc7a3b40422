// Defines what a language provides so that Verdict can write a first test for code that no test uses, and then vary it.
import type { Node } from 'web-tree-sitter';
import type { NameValue, Value } from '../../../../model/runtime/value';
import type { FunctionParameter, TestSubject } from '../test-subject';
import type { NewStep, TestFileSyntax } from './amplification-support';
import type { SeedTest } from './test-variant';

/** What code that is copied from another file needs in its new place. */
export interface CodeDependencies {
  setup: NewStep[];
  needs: NameValue[];
}

/** A call that renders a component or a hook, without the thing that it renders. */
export interface RenderCall extends CodeDependencies {
  /** What stands between `before` and `after`: JSX, a component and its options, or a function that calls a hook. */
  kind: 'element' | 'component' | 'hook';
  before: string;
  after: string;
  /** For a component: its options other than its props. */
  options: string[];
  binding: string;
}

/** What the tests of other code show about how to test this code. */
export interface TestExamples {
  renderCalls: RenderCall[];
  /** What they pass as a prop of each name. */
  values: Map<string, CodeDependencies & { code: string }>;
}

/** A call whose promise the code waits for, and which a test must therefore replace. */
export interface AwaitedCall {
  /** Undefined for the global `fetch`. */
  owner: NameValue | undefined;
  method: string;
  /** Has the properties that the code reads. */
  result: Value;
}

export interface SubjectInputs {
  /** A prop without a type has a `default` that fits the way in which it is used. */
  props: FunctionParameter[];
  awaitedCalls: AwaitedCall[];
  /** For an instance of Vue Router, whose guards and lazy imports only a navigation runs. */
  routePaths?: string[];
  /** The parameters and props that the code calls. One that it awaits has a `result`, with the properties that it reads. */
  callbacks: { name: string; result: Value | undefined }[];
}

export interface SeedRequest extends SubjectInputs {
  reference: NameValue;
  examples: TestExamples[];
  findExample: (parameter: FunctionParameter) => Value | undefined;
}

export interface SeedGenerator {
  /** `root` is of `sourceFile`. Imports are made relative to `testFile`, here and in `readExamples`. */
  readSubjectInputs(root: Node, subject: TestSubject, sourceFile: string, testFile: string): SubjectInputs;
  readExamples(file: TestFileSyntax, testFile: string): TestExamples;
  /** The seeds stand at the end of the file. */
  generateSeeds(file: TestFileSyntax, request: SeedRequest): SeedTest[];
}
