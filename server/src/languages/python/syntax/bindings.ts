// Finds the names that Python statements bind, and tells the uses of a name from its bindings.
import type { Node } from 'web-tree-sitter';
import type { StatementBinding } from '../../../model/statement';
import {
  getAncestors,
  findDescendants,
  getField,
  getNamedChildren,
  isField,
} from '../../shared/syntax/nodes';
import { getStringContent } from '../../shared/syntax/call-parts';
import { findBindings, findUnboundNames, type ScopeRules } from '../../shared/syntax/scopes';
import { getDecoratorEffect, getDecorators } from './decorators';
import { findModuleBindings, getDottedName, isTypeCheckingBlock } from './qualified-names';

/** The names of decorators that do not read a function's annotations. Mutant ids depend on this list. */
const PASSIVE_DECORATORS = new Set(
  `staticmethod classmethod property cached_property setter getter deleter overload override final
   abstractmethod cache lru_cache wraps contextmanager asynccontextmanager dataclass total_ordering
   runtime_checkable`.split(/\s+/),
);

export const isPassiveDecorator = (decorator: string): boolean => PASSIVE_DECORATORS.has(decorator);

/** The last part of each decorator's name: `cache` for `@functools.cache`. */
export function getDecoratorNames(definition: Node): string[] {
  return getDecorators(definition).map((decorator) => /^@\s*(?:\w+\.)*(\w*)/.exec(decorator.text)?.[1] ?? '');
}

/** The class whose body directly contains the definition. */
export function findOwningClass(definition: Node): Node | undefined {
  const scope = getAncestors(definition).find(
    ({ type }) => type.endsWith('_definition') && type !== 'decorated_definition',
  );
  return scope?.type === 'class_definition' ? scope : undefined;
}

export function getBaseClassNames(definition: Node | undefined): string[] {
  return getNamedChildren(getField(definition, 'superclasses'))
    .filter((base) => base.type !== 'keyword_argument')
    .map((base) => /^(?:\w+\.)*(\w*)/.exec(base.text)?.[1] ?? '');
}

/** The expression of each base class, without its type arguments. */
export function getBaseClasses(definition: Node | undefined): Node[] {
  return getNamedChildren(getField(definition, 'superclasses'))
    .filter((base) => base.type !== 'keyword_argument')
    .map((base) => (base.type === 'subscript' ? (getField(base, 'value') ?? base) : base));
}

/** Python and its libraries look up names such as `__eq__` and `_missing_` themselves. */
export const isSpecialName = (name: string): boolean => /^_\w+_$/.test(name);

export function getDefinitionBinding(definition: Node): StatementBinding {
  const name = getField(definition, 'name')?.text ?? '';
  const owner = findOwningClass(definition);
  const isUsedImplicitly =
    isSpecialName(name) ||
    getDecorators(definition).some((decorator) => getDecoratorEffect(decorator) === 'unknown');
  return { kind: owner ? 'method' : 'definition', names: [name], exports: [name], isUsedImplicitly };
}

export function getStatementBinding(statement: Node): StatementBinding | undefined {
  if (statement.type.includes('import')) {
    const targets = statement.childrenForFieldName('name');
    const exports = targets.map((name) => (getField(name, 'alias') ?? name?.firstNamedChild)?.text ?? '');
    const submodules = targets.flatMap((name) =>
      name?.type === 'dotted_name' && name.namedChildCount > 1 ? name.text : [],
    );
    return { kind: 'import', names: [...exports, ...submodules], exports, isUsedImplicitly: false };
  }
  const assignment = statement.firstNamedChild;
  const target = assignment?.type === 'assignment' ? getField(assignment, 'left') : undefined;
  const names = (target ? findDescendants(target, ['identifier']) : [])
    .filter((name) => classifyIdentifier(name) === 'binds')
    .map((name) => name.text);
  return names.length > 0 ? { kind: 'variable', names, exports: names, isUsedImplicitly: false } : undefined;
}

const BINDING_PARENT_TYPES = new Set([
  'pattern_list',
  'tuple_pattern',
  'list_pattern',
  'list_splat_pattern',
  'dictionary_splat_pattern',
  'as_pattern_target',
  'parameters',
  'lambda_parameters',
  'typed_parameter',
]);

function classifyIdentifier(name: Node): 'binds' | 'uses' | 'other' {
  if (getAncestors(name).some((outer) => outer.type === 'type' || isTypeCheckingBlock(outer))) return 'other';
  const parent = name.parent;
  switch (parent?.type) {
    case 'attribute':
      return isField(name, 'attribute') ? 'other' : 'uses';
    case 'keyword_argument':
      return isField(name, 'name') ? 'other' : 'uses';
    case 'dotted_name':
      if (parent.firstNamedChild?.id !== name.id || isField(parent, 'module_name')) return 'other';
      if (['aliased_import', 'relative_import'].includes(parent.parent?.type ?? '')) return 'other';
      return parent.parent?.type.includes('import') ? 'binds' : 'uses';
    case 'assignment':
    case 'for_statement':
    case 'for_in_clause':
      return isField(name, 'left') ? 'binds' : 'uses';
    default:
      return BINDING_PARENT_TYPES.has(parent?.type ?? '') || isField(name, 'name') || isField(name, 'alias')
        ? 'binds'
        : 'uses';
  }
}

const SCOPE_TYPES = [
  'function_definition',
  'lambda',
  'class_definition',
  'list_comprehension',
  'set_comprehension',
  'dictionary_comprehension',
  'generator_expression',
];

const SCOPE_RULES: ScopeRules = {
  identifierTypes: ['identifier'],
  scopeTypes: SCOPE_TYPES,
  unsharedScopeTypes: ['class_definition'],
  classify: classifyIdentifier,
};

/** The identifiers that bind the variable that `use` reads. */
export const findVariableBindings = (use: Node): Node[] => findBindings(use, SCOPE_RULES);

/** The names in `__all__`, which `from module import *` reads. */
function listPublicNames(root: Node): string[] {
  return findDescendants(root, ['assignment', 'augmented_assignment'])
    .filter((assignment) => getField(assignment, 'left')?.text === '__all__')
    .flatMap((assignment) => findDescendants(assignment, ['string']))
    .flatMap((name) => getStringContent(name) ?? []);
}

/** `import a.b` binds only `a`, but code that reads `a.b` still needs it. */
function isSubmoduleUsedWithoutImport(root: Node, submodule: string): boolean {
  const isImported = findDescendants(root, ['dotted_name']).some(({ text }) =>
    `${text}.`.startsWith(`${submodule}.`),
  );
  return (
    !isImported &&
    findDescendants(root, ['attribute']).some((node) => getDottedName(node)?.join('.') === submodule)
  );
}

export function findFreeNames(root: Node, names: string[]): string[] {
  const publicNames = listPublicNames(root);
  return [
    ...findUnboundNames(root, names, SCOPE_RULES),
    ...names.filter((name) =>
      name.includes('.')
        ? isSubmoduleUsedWithoutImport(root, name)
        : publicNames.includes(name) && findModuleBindings(root, name).length === 0,
    ),
  ];
}
