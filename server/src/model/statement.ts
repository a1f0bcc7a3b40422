// Defines the outline of a source file in any language: its statements and branches, and where their probes go.
// A probe is code that is added to record that a statement or branch ran.
import type { Span } from './positions';

/** The kinds of probe that are placed at an expression. The last three report how its value is used later. */
export const EXPRESSION_PROBE_KINDS = [
  'expression',
  'truthy',
  'falsy',
  'value-called',
  'attribute-read',
  'not-inherited',
] as const;

type ExpressionProbeKind = (typeof EXPRESSION_PROBE_KINDS)[number];

/** A probe that the Python runtime adds to the syntax tree at import, at the node with this span. */
export interface AstProbePlacement {
  kind: 'statement' | 'body' | 'orelse' | 'unmatched' | 'switch' | 'call' | ExpressionProbeKind;
  span: Span;
  /** For a `switch`, the code that replaces the span while the switch is on. */
  replacement?: string;
}

/** Text to put around a span. Where spans are equal, the lower `depth` goes outside. */
export interface TextWrap {
  span: Span;
  before: string;
  after: string;
  depth: number;
}

/** A probe that is written into the source. */
export interface TextProbePlacement {
  kind: 'text';
  wraps: TextWrap[];
}

/**
 * A probe in a template or a migration, which the Python runtime watches through hooks in its framework. The runtime
 * reports every site of a file that has such a probe, so the sites can be chosen after the run.
 */
export interface HookProbePlacement {
  kind: 'hook';
  /** A hit of any of them counts. */
  sites: string[];
}

export type ProbePlacement = AstProbePlacement | TextProbePlacement | HookProbePlacement;

/** One way through a conditional, which only some runs of its statement take. */
export interface Branch {
  name: string;
  /** What the JSON report calls a branch that is named `handler` or `element`. */
  arm?: string;
  /** The attribute that binds a `handler`, such as `onClick`. */
  event?: string;
  /** What must hold for the branch to be taken. */
  condition: string;
  span: Span;
  /** The offset at which the conditional starts. */
  conditionalStart: number;
  /**
   * The syntax of the branch and its condition. A branch in a statement's header has none: it changes with
   * the header.
   */
  normalizedSyntax?: string;
  placement: ProbePlacement;
}

/** The names that a definition or an import introduces. */
export interface StatementBinding {
  kind: 'definition' | 'method' | 'import' | 'variable';
  names: string[];
  /** The names under which other modules can import the binding. */
  exports: string[];
  /** A decorator may register the definition, or the language calls it, so it may run although no code names it. */
  isUsedImplicitly: boolean;
}

/**
 * A statement that has an effect at run time. Clauses (`elif`, `else`, `catch`) follow their statement as its siblings,
 * so that adding a clause does not move the others.
 */
export interface Statement {
  /** The kind of statement. Only statements of one category are matched as the old and new side of an edit. */
  category: string;
  span: Span;
  /** The span that findings mark: all of a simple statement, or the header of a compound one. */
  head: Span;
  /** The statement's syntax, without formatting, types or nested statements. */
  normalizedSyntax: string;
  children: Statement[];
  /** The probe that shows that the statement ran. A bare `else` has none. */
  placement?: ProbePlacement;
  branches: Branch[];
  /** The line of the marker that excludes the statement from coverage. */
  exclusionLine?: number;
  binding?: StatementBinding;
  /** Only a type checker enters the nested statements. */
  isTypeOnly?: boolean;
}

export interface Outline {
  statements: Statement[];
  /** The annotations that are evaluated, and so can fail. Each has a probe at the statement that evaluates it. */
  annotations?: Statement[];
  /** The functions that the file turns into text. Where that text runs, probes cannot report. */
  serializedSpans?: Span[];
  /** The parts that the grammar could not parse. */
  unparsedSpans: Span[];
  /** What is wrong with the file, if that is the cause of `unparsedSpans` and the grammar is not. */
  syntaxFault?: string;
  /** The module exports names that it does not list, such as all those of another module. */
  hasWildcardExports: boolean;
}

export function flattenStatements(statements: readonly Statement[]): Statement[] {
  const all: Statement[] = [];
  const add = (statement: Statement): void => {
    all.push(statement);
    statement.children.forEach(add);
  };
  statements.forEach(add);
  return all;
}

/** The spans of a statement that lie outside its nested statements. */
export function listOwnSpans({ span, children }: Statement): Span[] {
  const starts = [span.start, ...children.map((child) => child.span.end)];
  return starts
    .map((start, index) => ({ start, end: children[index]?.span.start ?? span.end }))
    .filter(({ start, end }) => start < end);
}
