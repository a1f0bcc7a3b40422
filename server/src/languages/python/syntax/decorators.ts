// Reads the decorators of a Python definition, and recognizes those of the standard library.
import type { Node } from 'web-tree-sitter';
import type { DecoratorEffect } from '../../shared/removals/removal-support';
import { getField, getNamedChildren } from '../../shared/syntax/nodes';
import { getDottedName, refersTo } from './qualified-names';

export const ABSTRACT_DECORATORS = ['method', 'property', 'classmethod', 'staticmethod'].map(
  (suffix) => `abc.abstract${suffix}`,
);
const PROPERTY_DECORATORS = ['builtins.property', 'functools.cached_property', 'abc.abstractproperty'];
const CALL_DECORATORS = [
  ...ABSTRACT_DECORATORS,
  ...PROPERTY_DECORATORS,
  ...`builtins.staticmethod builtins.classmethod typing.overload typing.override typing.final typing.no_type_check
      functools.cache functools.lru_cache functools.wraps contextlib.contextmanager contextlib.asynccontextmanager
      enum.unique`.split(/\s+/),
];
const MEMBER_DECORATORS = ['dataclasses.dataclass', 'functools.total_ordering', 'typing.runtime_checkable'];

/** The expression of a decorator, without its arguments. */
export function getDecoratorCallee(decorator: Node): Node | undefined {
  const [expression] = getNamedChildren(decorator);
  return expression?.type === 'call' ? getField(expression, 'function') : expression;
}

export function getDecorators(definition: Node): Node[] {
  if (definition.parent?.type !== 'decorated_definition') return [];
  return getNamedChildren(definition.parent).filter((part) => part.type === 'decorator');
}

export function hasDecorator(definition: Node, qualifiedNames: readonly string[]): boolean {
  return getDecorators(definition).some((decorator) =>
    refersTo(getDecoratorCallee(decorator), qualifiedNames),
  );
}

/** For `@size.setter` on `def size`, gives `setter`. */
function getAccessorRole(decorator: Node): string | undefined {
  const name = getField(getField(decorator.parent, 'definition'), 'name')?.text;
  const [property, role] = getDottedName(getDecoratorCallee(decorator))?.slice(-2) ?? [];
  return property === name && ['getter', 'setter', 'deleter'].includes(role ?? '') ? role : undefined;
}

export function getDecoratorEffect(decorator: Node): DecoratorEffect {
  const callee = getDecoratorCallee(decorator);
  if (refersTo(callee, CALL_DECORATORS) || getAccessorRole(decorator)) return 'changes-calls';
  return refersTo(callee, MEMBER_DECORATORS) ? 'adds-members' : 'unknown';
}

export function classifyMethod(definition: Node): 'method' | 'getter' | 'setter' {
  const role = getDecorators(definition).map(getAccessorRole).find(Boolean);
  if (role) return role === 'getter' ? role : 'setter';
  return hasDecorator(definition, PROPERTY_DECORATORS) ? 'getter' : 'method';
}
