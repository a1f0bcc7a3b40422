// Finds the annotations that Python evaluates when it executes a `def` or an assignment. Such an annotation can raise.
import type { Node } from 'web-tree-sitter';
import type { Statement } from '../../../model/statement';
import { findDescendants, getField, getNamedChildren, getNodeSpan, isField } from '../../shared/syntax/nodes';
import { getDecorators } from '../syntax/decorators';
import { normalizeSyntax } from '../syntax/normalize-syntax';
import { findModuleBindings, isInTypeCheckingBlock, refersTo } from '../syntax/qualified-names';
import { createNodePlacement } from './probe-placement';

export const BUILT_IN_TYPES = 'bool bytes complex dict float frozenset int list set str tuple'
  .split(' ')
  .map((name) => `builtins.${name}`);

function cannotRaise(expression: Node): boolean {
  if (expression.type === 'string') return findDescendants(expression, ['interpolation']).length === 0;
  return (
    ['none', 'true', 'false', 'integer', 'ellipsis'].includes(expression.type) ||
    refersTo(expression, [...BUILT_IN_TYPES, 'builtins.object', 'builtins.type'])
  );
}

/** Collects one entry for each evaluated annotation, with a probe that shows that its statement was executed. */
export class EvaluatedAnnotations {
  readonly found: Statement[] = [];
  private readonly arePostponed: boolean;
  private readonly boundAtRunTime = new Map<string, boolean>();

  constructor(root: Node) {
    this.arePostponed = getNamedChildren(root)
      .filter(({ type }) => type === 'future_import_statement')
      .some((statement) => getNamedChildren(statement).some(({ text }) => text === 'annotations'));
  }

  /** A stub is not in the outline, so its default values and decorators are collected as well. */
  addFunction(definition: Node, scope: string, isStub: boolean): void {
    const parameters = getNamedChildren(getField(definition, 'parameters'));
    const annotations = this.arePostponed
      ? []
      : [...parameters.map((parameter) => getField(parameter, 'type')), getField(definition, 'return_type')];
    const others = isStub
      ? [...parameters.map((parameter) => getField(parameter, 'value')), ...getDecorators(definition)]
      : [];
    this.add(definition, scope, [...annotations.map((type) => getNamedChildren(type)[0]), ...others]);
  }

  /** `statement` must be outside any function, since the annotation of a local variable is never evaluated. */
  addAssignment(statement: Node, scope: string): void {
    if (this.arePostponed || statement.type !== 'expression_statement') return;
    const assignment = statement.firstNamedChild;
    const target = `${scope}.${getField(assignment, 'left')?.text ?? ''}`;
    this.add(statement, target, getNamedChildren(getField(assignment, 'type')));
  }

  private add(statement: Node, scope: string, expressions: (Node | undefined)[]): void {
    const placement = createNodePlacement('statement', statement);
    for (const expression of expressions) {
      if (!expression || cannotRaise(expression)) continue;
      // An annotation also changes when a name in it loses its import.
      const unbound = findDescendants(expression, ['identifier'])
        .filter((name) => !this.isBoundAtRunTime(name) && !isField(name, 'attribute'))
        .map(({ text }) => text);
      const span = getNodeSpan(expression);
      this.found.push({
        category: 'annotation',
        span,
        head: span,
        normalizedSyntax: [scope, normalizeSyntax(expression), ...unbound].join('\0'),
        children: [],
        placement,
        branches: [],
      });
    }
  }

  private isBoundAtRunTime(name: Node): boolean {
    const { text } = name;
    const isBound =
      this.boundAtRunTime.get(text) ??
      findModuleBindings(name, text).some(({ node }) => !isInTypeCheckingBlock(node));
    this.boundAtRunTime.set(text, isBound);
    return isBound;
  }
}
