// Defines what a language must provide so that Verdict can copy its tests, vary them, and write the result.
import type { Node } from 'web-tree-sitter';
import type { Span } from '../../../../model/positions';
import type { Control, Observation } from '../../../../model/runtime/trial-protocol';
import type { NameValue, Value } from '../../../../model/runtime/value';
import type { ImportContext, RenderedTest } from '../test-draft';
import type { Assertion, SeedTest, TestStep, TestVariant, VariantExpectation } from './test-variant';

export interface TrialDraft {
  id: number;
  /** The switch of the mutant that is on. */
  mutantSwitch?: number;
  variant: TestVariant;
}

export interface VariantDraft {
  variant: TestVariant;
  expectation: VariantExpectation;
  /** Words and code on one line. */
  title: string;
}

export type NewStep = Omit<TestStep, 'indentation'>;

/** An error is named as the source names it, and an empty name stands for any error. */
export type PatchOutcome = { value: Value } | { error: string };

/** Writes the code that a variation adds to a test, in the style of its file. */
export interface StepWriter {
  writeValue(value: Value): string;
  /** The expression that refers to a name of the project or of a library. */
  writeReference(name: NameValue): string;
  /** What the test must import to use a class or an enum that the source names. Empty if its file has that. */
  listImports(name: string): NameValue[];
  /** Calls a function of the project in the way that a test must, as with `await`. */
  writeCall(callee: string, args: string[], isAsync: boolean): string;
  /** The ways to make a mock return `value`. */
  makeMockReturn(mock: Observation, value: Value): NewStep[];
  /** The ways to make a mock fail with one of `errors`, which are named as the source names them. */
  makeMockFail(mock: Observation, errors: string[]): NewStep[];
  /** Gives the mocked functions that `code` calls the results that `steps` give to other mocks. */
  copyMockResults?(steps: TestStep[], code: string): NewStep[];
  /** Provides the global that a test has failed for lack of, with this message. */
  stubMissingApi?(message: string): NewStep | undefined;
  /** The header of a block in which a function of the project, or one that it imports, has this outcome. */
  patchCall?(target: NameValue, outcome: PatchOutcome): NewStep;
  /** The ways to operate an element, each with what that is in words. */
  operate(control: Control, texts: string[]): { step: NewStep; label: string }[];
  /** Types into each field and submits their form. Empty if there is no form. */
  submitForm?(controls: Control[]): NewStep[];
  /** Lets the promises of a rendered component settle. */
  waitForPromises?(): NewStep | undefined;
  /** The paths that the project's router declares. */
  routerPaths?: string[];
  /** The string for a path that has code in braces. */
  writePath?(path: string): string;
  /** Calls a function that a hook returned. */
  callInHook?(call: string, isAsync: boolean): NewStep | undefined;
  /** Gives a framework's setting another value during the test. */
  overrideSetting?(name: string, value: Value): NewStep | undefined;
  /** The fixtures that `code` names, and that a test could ask for. */
  findFixtures?(code: string): NewStep[];
}

/** A parsed test file. */
export interface TestFileSyntax {
  root: Node;
  text: string;
  context: ImportContext;
}

export interface AmplificationSupport {
  /** A parameterized test gives one seed for each of its first rows. */
  readSeeds(file: TestFileSyntax): SeedTest[];
  /** The result does not refer to the syntax tree. */
  createStepWriter(file: TestFileSyntax, names: NameValue[]): StepWriter;
  /** The whole file, with the trials in place of its tests. Those that would start after `limitMs` may be left out. */
  renderTrials(file: TestFileSyntax, trials: TrialDraft[], limitMs: number): string;
  /** The insertions that add the variant below its seed, which must have been read from this text. */
  renderVariant(file: TestFileSyntax, draft: VariantDraft): RenderedTest;
  /** What a new file about `topic` needs above a variant with this `code`. Undefined if it needs its seed's file. */
  renderOwnFileHead?(file: TestFileSyntax, seed: SeedTest, code: string, topic: string): string | undefined;
  /** The insertions that add assertions to an existing test, below the statement at `span`. */
  renderAssertions(file: TestFileSyntax, seed: SeedTest, span: Span, assertions: Assertion[]): RenderedTest;
}
