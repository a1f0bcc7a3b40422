// Describes the facts that a language reads from a syntax tree for the check of removed code.
import type { Node } from 'web-tree-sitter';
import type { Span } from '../../../model/positions';
import type { ProbePlacement, Statement } from '../../../model/statement';

/** A name with its attributes: `a.b.c` is `a`, `b`, `c`. */
export type DottedName = string[];

/** Starts a dotted name, for the object of the enclosing method. */
export const SELF = '<self>';
/** Ends a dotted name, for an object that is made by calling that name, or that is annotated with it. */
export const INSTANCE = '<instance>';

export interface ClassMember {
  name: string;
  /** A `field` is declared in the class's body. The last two are assigned in the constructor, or in another method. */
  kind: 'method' | 'getter' | 'setter' | 'field' | 'initialized' | 'assigned';
  span: Span;
  /** The language itself uses a member of this name, such as `__eq__` or `toString`. */
  isSpecial?: boolean;
  /** No other class can use or override it. */
  isPrivate?: boolean;
  /** For a field that is set when the class is created: probes for its being read, and for no base class having it. */
  probes?: { read: ProbePlacement; notInherited: ProbePlacement };
}

/** A class, or another named holder of members, such as an enum or an object with methods. */
export interface ClassDeclaration {
  name: string;
  /** The name, after those of the definitions around the class. */
  qualifiedName: string;
  span: Span;
  /** A base that is not a name, such as a call, is empty. Bases that use no member, such as `object`, are left out. */
  bases: DottedName[];
  members: ClassMember[];
  /** Objects of any class with the same members have this type. */
  isStructural: boolean;
  /** Defining a subclass runs code, which may register the subclass. */
  registersSubclasses: boolean;
}

/** What a member is taken from. An empty name stands for the module that holds the use. */
export type Receiver =
  { kind: 'self' | 'super' | 'built-in' | 'unknown' } | { kind: 'named'; name: DottedName };

export interface MemberUse {
  name: string;
  span: Span;
  receiver: Receiver;
  /** A `keyword` is a named argument in a call of the receiver. */
  form: 'call' | 'read' | 'keyword';
  /** If the member is missing, the code goes on without an error. */
  isSilent: boolean;
}

/** How a file uses the names that were asked for. */
export interface NameUsage {
  uses: MemberUse[];
  /** The uses of a member whose name is built at run time, with the start of that name if it is a literal. */
  computedUses: { prefix: string; span: Span; receiver: Receiver }[];
  /** The names that are set on something other than a class of the file, or that built-in objects have. */
  definedElsewhere: string[];
  /** The names that a string starts with. */
  inStrings: string[];
}

/** A value in a dictionary, a list or a call's arguments that is not itself a table. */
export interface TableValue {
  span: Span;
  normalizedSyntax: string;
  /** The keys and callees that lead to the value, outermost first. */
  path: string[];
  /** The start of `path`, up to the outermost literal table or else the innermost call. */
  table: string[];
  code?:
    | { kind: 'function' }
    | { kind: 'call'; name: DottedName }
    /** The probe shows that the value was called through this place in the table. */
    | { kind: 'reference'; name: DottedName; called: ProbePlacement };
}

/** The first two are for decorators of the standard library, which register nothing. */
export type DecoratorEffect = 'changes-calls' | 'adds-members' | 'unknown';

export interface Decorator {
  name: DottedName;
  span: Span;
  normalizedSyntax: string;
  hasArguments: boolean;
  effect: DecoratorEffect;
}

/** An event handler or an element in markup. */
export interface MarkupPart {
  /** The attribute that binds a handler, such as `onClick`. */
  event?: string;
  span: Span;
  /** Its code, without formatting. */
  code: string;
  /** Shows that it was triggered or rendered. An element that is rendered with the code around it has none. */
  placement?: ProbePlacement;
  /** Coverage requires it to run when it is new. That is not so for a handler that JSX gives by name. */
  isBranch: boolean;
}

export interface RemovalSupport {
  /** Returns those of `names` that the file uses and does not bind. */
  findFreeNames(root: Node, names: string[]): string[];
  findClasses(root: Node): ClassDeclaration[];
  findNameUsage(root: Node, names: string[]): NameUsage;
  /** Lists the values that start in `spans`, which are the parts of one statement. */
  findTableValues(root: Node, spans: Span[]): TableValue[];
  findDecorators(root: Node): Decorator[];
  findMarkupParts?(root: Node, statements: Statement[]): MarkupPart[];
  /** The methods that run when an object is made. */
  constructorNames: string[];
  /** The function through which a module provides the names that it does not define. */
  moduleLookupHook?: string;
}
