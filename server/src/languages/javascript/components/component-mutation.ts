// Fits JavaScript's mutants to components and to compiler macros, and adds the mutants of markup.
import type { Node } from 'web-tree-sitter';
import type { Mutation } from '../../../model/mutant';
import { containsSpan, type Span } from '../../../model/positions';
import type { MutationFinder, MutationSupport } from '../../shared/mutation/mutation-support';
import { findDescendants, getAncestors, getField } from '../../shared/syntax/nodes';
import { FUNCTION_TYPES } from '../syntax/function-nodes';
import { findRune, findRuneValue, findVueMacro, isReactiveStatement } from '../syntax/macros';
import { type Component, findComponent } from './component';
import { flattenMarkup, quoteSpan, sliceSpan } from './markup';

const findNode = (root: Node, { start, end }: Span): Node => root.namedDescendantForIndex(start, end) ?? root;

/** Whether the code declares something for the compiler, so that a mutant of it would not compile or tests nothing. */
function isDeclaration(node: Node): boolean {
  if (findRune(node)) return !findRuneValue(node) && !node.text.startsWith('$effect');
  if (node.type === 'assignment_expression' && node.parent && isReactiveStatement(node.parent)) return true;
  const isValue = (outer: Node): boolean =>
    FUNCTION_TYPES.has(outer.type) || getField(outer, 'key')?.text === 'default';
  const outer = [node, ...getAncestors(node)].find((each) => findVueMacro(each) ?? isValue(each));
  const macro = outer && findVueMacro(outer);
  return macro !== undefined && (outer === node || !/^(withDefaults|defineExpose)$/.test(macro));
}

const listMarkupCode = ({ markup }: Component): Span[] =>
  flattenMarkup(markup.nodes).flatMap(({ code }) => code ?? []);

const isInCode = (component: Component, span: Span): boolean =>
  [...component.scripts, ...listMarkupCode(component)].some((code) => containsSpan(code, span));

/** Vue ends an attribute at its next quote, wherever that is. */
function fitQuotes({ text, markup }: Component, mutation: Mutation): Mutation {
  const holder = flattenMarkup(markup.nodes).find(({ code }) =>
    code?.some((part) => containsSpan(part, mutation.span)),
  );
  const quote = holder && text[(holder.head ?? holder.span).end - 1];
  if (quote !== '"' && quote !== "'") return mutation;
  return { ...mutation, replacement: mutation.replacement.replaceAll(quote, quote === '"' ? "'" : '"') };
}

/** One test of an element's classes kills all the mutants in the expression that builds them. */
function groupByClassAttribute(component: Component, mutation: Mutation): Mutation {
  const code = listMarkupCode(component).find((part) => containsSpan(part, mutation.span));
  const isClass =
    code && /[\s:]class=["'{]+\s*$/.test(component.text.slice(Math.max(code.start - 40, 0), code.start));
  return isClass ? { ...mutation, group: code.start } : mutation;
}

/** Removes a text, and empties a list that has no other mutant. */
function mutateMarkup({ text, markup }: Component, found: Mutation[]): Mutation[] {
  return flattenMarkup(markup.nodes).flatMap(({ category, span, head = span, code: [code] = [] }) => {
    if (category === 'text' && /[\p{L}\p{N}]/u.test(sliceSpan(text, head).replace(/&#?\w+;/g, ''))) {
      return { span: head, replacement: '', hint: `Check that ${quoteSpan(text, head)} is shown.` };
    }
    if (code?.role !== 'list' || found.some((mutation) => containsSpan(code, mutation.span))) return [];
    const hint = `Check what is shown for the items of ${quoteSpan(text, code)}.`;
    return { span: { start: code.start, end: code.end }, replacement: '[]', hint };
  });
}

/** Whether the mutant's line has a `verdict: no mutate` comment, or the line above is one in markup. */
function isSuppressed({ text }: Component, { span }: Mutation): boolean {
  const lineEnd = text.indexOf('\n', span.start);
  const lines = text.slice(0, lineEnd < 0 ? undefined : lineEnd).split('\n');
  return (
    /verdict:\s*no mutate/i.test(lines.at(-1) ?? '') ||
    /^\s*<!--\s*verdict:\s*no mutate/i.test(lines.at(-2) ?? '')
  );
}

/** Keeps the mutants of `find` that fit a component, and adds those of `findInMarkup`. */
function fitToComponents(find: MutationFinder, findInMarkup?: typeof mutateMarkup): MutationFinder {
  return (root, spans, skipCalls) => {
    const found = find(root, spans, skipCalls).filter(({ span }) => !isDeclaration(findNode(root, span)));
    const component = findComponent(root);
    if (!component) return found;
    const inCode = found
      .filter(({ span }) => isInCode(component, span))
      .map((mutation) => groupByClassAttribute(component, fitQuotes(component, mutation)));
    const inMarkup = (findInMarkup?.(component, inCode) ?? []).filter((mutation) =>
      spans.some((span) => containsSpan(span, mutation.span)),
    );
    return [...inCode, ...inMarkup]
      .filter((mutation) => !isSuppressed(component, mutation))
      .sort((a, b) => a.span.start - b.span.start);
  };
}

export function supportComponents(javascript: MutationSupport): MutationSupport {
  return {
    ...javascript,
    findMutations: fitToComponents(javascript.findMutations, mutateMarkup),
    findDroppedArguments: fitToComponents(javascript.findDroppedArguments),
    placeSwitch(root, mutation) {
      const component = findComponent(root);
      const placement =
        !component || isInCode(component, mutation.span) ? javascript.placeSwitch(root, mutation) : undefined;
      if (placement?.kind !== 'text') return placement;
      // A macro must stay where the compiler looks for it, and Vue runs the arguments of one at import.
      const fits = placement.wraps.every(({ span }) => {
        const site = findNode(root, span);
        return (
          (!component || isInCode(component, span)) &&
          !findDescendants(site, ['call_expression']).some((call) => findRune(call) ?? findVueMacro(call)) &&
          !getAncestors(site).some(findVueMacro)
        );
      });
      return fits ? placement : undefined;
    },
  };
}
