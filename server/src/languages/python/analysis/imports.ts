// Reads the imports of a Python file from its syntax tree, and tells which of them run.
import type { Node } from 'web-tree-sitter';
import type { ModuleImport } from '../../shared/imports/module-import';
import { getAncestors, findDescendants, getField, getNodeSpan } from '../../shared/syntax/nodes';
import { isTypeCheckingBlock } from '../syntax/qualified-names';

/** Code that can skip the rest of a test module, with the imports in that rest. */
const MODULE_SKIP = /\bimportorskip\(|allow_module_level|raise (\w+\.)?SkipTest/;

function isGuard(node: Node): boolean {
  if (node.type === 'try_statement') return node.children.some((child) => child?.type.startsWith('except'));
  // Any context manager may suppress the error.
  return ['with_statement', 'if_statement', 'match_statement'].includes(node.type);
}

function classifyImportTiming(statement: Node, mayBeSkipped: boolean): ModuleImport['when'] {
  const ancestors = getAncestors(statement);
  if (ancestors.some(isTypeCheckingBlock)) return 'type-only';
  if (mayBeSkipped || ancestors.some(isGuard)) return 'guarded';
  return ancestors.some(({ type }) => type === 'function_definition') ? 'lazy' : 'eager';
}

export function findImportStatements(root: Node): Node[] {
  return findDescendants(root, ['import_statement', 'import_from_statement']);
}

export function findImports(root: Node): ModuleImport[] {
  const skipOffset = root.text.search(MODULE_SKIP);
  return findImportStatements(root).flatMap((statement) => {
    const mayBeSkipped = skipOffset >= 0 && skipOffset < statement.startIndex - root.startIndex;
    const when = classifyImportTiming(statement, mayBeSkipped);
    const createImport = (module: Node, names: Node[]): ModuleImport => ({
      specifier: module.text.replace(/[\s\\]/g, ''),
      names: names.map((name) => name.text),
      span: getNodeSpan(module),
      when,
    });
    const targets = statement
      .childrenForFieldName('name')
      .filter((name) => name !== null)
      .map((name) => getField(name, 'name') ?? name);
    const from = getField(statement, 'module_name');
    return from ? [createImport(from, targets)] : targets.map((module) => createImport(module, []));
  });
}
