// Finds the tests that a Python file declares, by the naming rules of pytest and unittest.
import type { Node } from 'web-tree-sitter';
import type { DeclaredTest } from '../../shared/analysis/declared-test';
import {
  getAncestors,
  findDescendants,
  getField,
  getNamedChildren,
  getNodeSpan,
} from '../../shared/syntax/nodes';
import { summarizeTestBody } from '../../shared/analysis/test-body-summary';
import { combineTables, readRowItems, readTable, type TestTable } from '../../shared/analysis/test-table';
import { getArgumentNodes, getNameChain, getStringContent } from '../../shared/syntax/call-parts';
import { getBaseClassNames, getDecoratorNames } from '../syntax/bindings';

const getDefinitionName = (definition: Node): string => getField(definition, 'name')?.text ?? '';

function isTestClass(definition: Node): boolean {
  const names = [getDefinitionName(definition), ...getBaseClassNames(definition)];
  return definition.type === 'class_definition' && names.some((name) => name.includes('Test'));
}

/** The `parametrize` calls of a definition, in the order in which pytest applies them. */
function listParametrizeCalls({ parent }: Node): Node[] {
  const decorators = parent?.type === 'decorated_definition' ? getNamedChildren(parent).slice(0, -1) : [];
  return decorators
    .flatMap(getNamedChildren)
    .filter((call) => getNameChain(call).at(-1) === 'parametrize')
    .reverse();
}

function readParametrizeTable(call: Node): TestTable | undefined {
  const [header, list] = getArgumentNodes(call);
  const names = getStringContent(header)?.match(/\w+/g) ?? getNamedChildren(header).map(getStringContent);
  return readTable(list, (row) => {
    const isWrapped = names.length > 1 || getNameChain(row).at(-1) === 'param';
    const values = isWrapped ? readRowItems(row) : [row];
    return new Map(values.map((value, index) => [names[index] ?? '', getNodeSpan(value)]));
  });
}

function readTestTable(test: Node, owners: Node[]): TestTable | undefined {
  const calls = [test, ...owners].flatMap(listParametrizeCalls);
  const table = combineTables(calls.map(readParametrizeTable));
  if (!table || calls.length === 0) return table;
  // A fixture may have parameters too.
  const usesFixture = getNamedChildren(getField(test, 'parameters'))
    .map((parameter) => (parameter.firstNamedChild ?? parameter).text)
    .some((name) => name !== 'self' && !table.rows[0]?.has(name));
  return { ...table, isFixed: table.isFixed && !usesFixture };
}

export function findTests(root: Node): DeclaredTest[] {
  return findDescendants(root, ['function_definition']).flatMap((test) => {
    if (!getDefinitionName(test).startsWith('test') || getDecoratorNames(test).includes('fixture')) return [];
    const owners = getAncestors(test).filter(({ type }) => /^(class|function)_definition$/.test(type));
    if (!owners.every(isTestClass)) return [];
    return {
      name: [...owners.toReversed(), test].map(getDefinitionName).join('::'),
      span: getNodeSpan(test.parent?.type === 'decorated_definition' ? test.parent : test),
      table: readTestTable(test, owners),
      ...summarizeTestBody(getNamedChildren(getField(test, 'body'))),
    };
  });
}
