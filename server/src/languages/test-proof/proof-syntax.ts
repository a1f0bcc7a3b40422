// Describes what the proof of a proposed test needs to know of a language.
import type { Node } from 'web-tree-sitter';
import type { Mutation } from '../../model/mutant';

export interface ProofSyntax {
  /** Finds test code that looks at the text or the compiled form of code. `functionNames` are the changed functions. */
  findSourceInspection(testCode: string, functionNames: string[]): string | undefined;
  /** Matches a line of a test file that patches a module for the tests of other files too. */
  patchesAtImport?: RegExp;
  /** Matches code whose result may depend on the hash seed. */
  usesHashOrder?: RegExp;

  emptyStatement: string;
  returnStatement: string;
  emptyValue: string;
  /** A condition that still evaluates `condition`, and always has `value`. */
  forceCondition(condition: string, value: boolean): string;

  /**
   * Returns the file's text with both the original code and the mutation in it, of which one is in effect. A test that
   * searches the text finds the same either way.
   */
  writeBothVersions(root: Node, text: string, mutation: Mutation, isMutantOn: boolean): string;
}

export function applyMutation(text: string, { span, replacement }: Mutation): string {
  return text.slice(0, span.start) + replacement + text.slice(span.end);
}
