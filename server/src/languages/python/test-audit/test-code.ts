// Reads a Python file of tests or helpers for the test audit: its tests, definitions, signals and mocks.
import type { Node } from 'web-tree-sitter';
import { indexBySpan } from '../../../model/span-index';
import {
  getAncestors,
  findDescendants,
  getField,
  getNamedChildren,
  getNodeSpan,
} from '../../shared/syntax/nodes';
import type {
  TestSupportDefinition,
  ParsedTestCase,
  TestCodeAnalysis,
} from '../../shared/test-audit/test-code';
import { findNameOccurrences } from '../../shared/test-audit/common-signals';
import { getNameChain } from '../../shared/syntax/call-parts';
import { findImportedNames } from '../analysis/imported-names';
import { findMocks } from './mocks';
import { findTestSignals } from './test-signals';
import { findTests } from '../analysis/declared-tests';

const SKIP_DECORATOR = /^@\s*(\w+\.)*(skip|xfail(?!\(\s*[^\s)r])|expectedFailure)\b/;
const SKIP_STATEMENT = /^(pytest\.(skip|xfail)\(|self\.skipTest\(|raise (\w+\.)?SkipTest)/;

function getDecoratorNodes(definition: Node): Node[] {
  return definition.parent?.type === 'decorated_definition'
    ? getNamedChildren(definition.parent).slice(0, -1)
    : [];
}

const includeDecorators = (definition: Node): Node =>
  definition.parent?.type === 'decorated_definition' ? definition.parent : definition;
const findEnclosingClasses = (node: Node): Node[] =>
  getAncestors(node).filter(({ type }) => type === 'class_definition');

function readTestCase(name: string, definition: Node, isModuleSkipped: boolean): ParsedTestCase {
  const classDecorators = findEnclosingClasses(definition).flatMap(getDecoratorNodes);
  const statements = getNamedChildren(getField(definition, 'body'));
  return {
    name,
    span: getNodeSpan(includeDecorators(definition)),
    head: { start: definition.startIndex, end: (getField(definition, 'name') ?? definition).endIndex },
    isSkipped:
      isModuleSkipped ||
      [...classDecorators, ...getDecoratorNodes(definition)].some(({ text }) => SKIP_DECORATOR.test(text)) ||
      statements.some(({ text }) => SKIP_STATEMENT.test(text)),
    context: classDecorators.map(getNodeSpan),
  };
}

function readFunctionDefinition(node: Node): TestSupportDefinition[] {
  const name = getField(node, 'name')?.text ?? '';
  const span = getNodeSpan(includeDecorators(node));
  const decorators = getDecoratorNodes(node)
    .map(({ text }) => text)
    .join('\n');
  const fixtureName = /fixture\([^]*\bname=['"](\w+)/.exec(decorators)?.[1];
  const isSetup = /^(async)?set_?up/i.test(name) || /\bautouse=True/.test(decorators);
  const isTeardown = /^(async)?tear_?down/i.test(name);
  if (!isSetup && !isTeardown) return [{ name: fixtureName ?? name, span, kind: 'function' }];
  const scope = getNodeSpan(findEnclosingClasses(node)[0] ?? node.tree.rootNode);
  return [{ name, span, kind: isSetup ? 'setup' : 'teardown', scope }];
}

/** Only a value that other functions can read counts: one outside any function, or an attribute of `self` or `cls`. */
function readValueDefinition(assignment: Node): TestSupportDefinition[] {
  const [first = '', ...rest] = getNameChain(getField(assignment, 'left'));
  const isShared =
    rest.length > 0
      ? /^(self|cls)$/.test(first)
      : !getAncestors(assignment).some(({ type }) => type === 'function_definition');
  return isShared ? [{ name: rest.at(-1) ?? first, span: getNodeSpan(assignment), kind: 'value' }] : [];
}

export function analyzeTestCode(root: Node): TestCodeAnalysis {
  const functions = findDescendants(root, ['function_definition']);
  const testNamesByOffset = new Map(findTests(root).map(({ name, span }) => [span.start, name]));
  const isModuleSkipped = /^pytestmark = pytest\.mark\.skip\b/m.test(root.text);
  const tests = functions.flatMap((node) => {
    const name = testNamesByOffset.get(includeDecorators(node).startIndex);
    return name === undefined ? [] : readTestCase(name, node, isModuleSkipped);
  });
  const isOutsideTests = (node: Node): boolean =>
    indexBySpan(tests).findContaining(getNodeSpan(node)).length === 0;
  return {
    tests,
    definitions: [
      ...functions.filter(isOutsideTests).flatMap(readFunctionDefinition),
      ...findDescendants(root, ['assignment', 'augmented_assignment'])
        .filter(isOutsideTests)
        .flatMap(readValueDefinition),
    ],
    names: findNameOccurrences(root, ['identifier']),
    signals: findTestSignals(root),
    mocks: findMocks(root),
    importedNames: findImportedNames(root),
  };
}
