// Finds the names of a component's script that its markup uses. The view shows only those in expressions.
import type { Node } from 'web-tree-sitter';
import { containsSpan } from '../../../model/positions';
import { findDescendants, getNamedChildren, getNodeSpan, isField } from '../../shared/syntax/nodes';
import { isTypeScript } from '../definition';
import {
  findFreeNames,
  findNamesUsedAsValues,
  getPropertyName,
  getStatementBinding,
} from '../syntax/bindings';
import { detectFramework } from './blocks';
import { type Component, findComponent } from './component';
import { sliceSpan } from './markup';

/** The tag `<user-card>` names `UserCard`, and the directive `v-focus` names `vFocus`. */
function listReferencedNames({ text, markup, unparsedSpans }: Component): string[] {
  const written = [...markup.references, ...unparsedSpans.map((span) => sliceSpan(text, span))].join(' ');
  return (written.match(/[\w$]+(-\w+)*/g) ?? []).flatMap((word) => {
    const camelCase = word.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());
    const pascalCase = camelCase.charAt(0).toUpperCase() + camelCase.slice(1);
    return word.includes('-') ? [camelCase, pascalCase] : word.startsWith('$') ? [word, word.slice(1)] : word;
  });
}

/** The names that a TypeScript file or component uses as values. Undefined for JavaScript, where every import counts. */
export function findValueNames(root: Node, file: string): Set<string> | undefined {
  const component = findComponent(root);
  if (!component) return isTypeScript(file) ? findNamesUsedAsValues(root) : undefined;
  if (component.grammar === 'javascript') return undefined;
  const used = [...findNamesUsedAsValues(root), ...listReferencedNames(component)];
  return new Set(
    used.flatMap((name) => [name, name.replace(/^\$/, ''), name.charAt(0).toUpperCase() + name.slice(1)]),
  );
}

/** Whether only the template uses the name, and the script declares it as a prop, a method or the like. */
function isVueOption(name: string, root: Node, { file, scripts }: Component): boolean {
  const mentions = findDescendants(root, [
    'identifier',
    'shorthand_property_identifier',
    'property_identifier',
    'string',
  ]).filter(
    (node) =>
      getPropertyName(node) === name &&
      !isField(node, 'property') &&
      scripts.some((script) => containsSpan(script, getNodeSpan(node))),
  );
  return (
    detectFramework(file) === 'vue' &&
    mentions.length > 0 &&
    mentions.every(({ type }) => type === 'property_identifier' || type === 'string')
  );
}

/** Like `findFreeNames`, with the names that a component's markup uses. */
export function findFreeNamesWithMarkup(root: Node, names: string[]): string[] {
  const free = findFreeNames(root, names);
  const component = findComponent(root);
  if (!component) return free;
  const used = new Set([...free, ...listReferencedNames(component)]);
  const bound = new Set(
    getNamedChildren(root).flatMap((statement) => getStatementBinding(statement)?.names ?? []),
  );
  return names.filter((name) => used.has(name) && !bound.has(name) && !isVueOption(name, root, component));
}
