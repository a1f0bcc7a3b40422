// Describes the function, class or value that a test uses, and its parameters.
import type { Value } from '../../../model/runtime/value';

export interface FunctionParameter {
  name: string;
  kind: 'positional' | 'keyword' | 'rest';
  optional?: boolean;
  isKeywordOnly?: boolean;
  /** The annotation, as it is written. */
  type?: string;
  default?: Value;
}

/** The nearest function, class or value that a test can use to reach a place in the source. */
export interface TestSubject {
  /** The name at the module's top level. Undefined if a test can only load the module. */
  name?: string;
  /** In JavaScript: the exported name, `default`, or `module.exports` for the module itself. */
  exported?: string;
  /** Set when an instance must be made first. */
  constructorParameters?: FunctionParameter[];
  member?: string;
  use: 'call' | 'read' | 'assign';
  parameters: FunctionParameter[];
  async?: boolean;
  generator?: boolean;
  /** It is a component or a hook, which only works inside a renderer. */
  isRendered?: boolean;
  /** A framework calls it, as it does a route or a command, and so tests go through the framework. */
  isRegistered?: boolean;
  /** The name may not exist at run time (Python), or this use may not fit its type (TypeScript). */
  mayBeInvalid?: boolean;
  /** The name of the function that contains the place, if a test can reach it only through this subject. */
  inner?: string;
  innerParameters?: FunctionParameter[];
}
