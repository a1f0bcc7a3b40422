// Assembles the ability of JavaScript and TypeScript to have tests written for them.
import { codeValue, type Value } from '../../../model/runtime/value';
import { escapeRegExp } from '../../../model/strings';
import type { InputScope, TestWritingSupport } from '../../shared/test-writing/test-writing-support';
import { javascriptAmplification, javascriptSeedGenerator } from './amplification/amplification-support';
import { createEvaluatorDialect, renderEvaluatorFile } from './evaluator-file';
import { renderTest } from './render-test';
import { javascriptTestFileNaming } from './test-file-naming';
import { findTestSubject } from './test-subject';
import { findTraceableFunctions } from './traceable-functions';
import { findTypeDefinitions } from './type-definitions';

/** A test can import only what some module exports. */
function resolveInputName(name: string, { file, text, findPublicName }: InputScope): Value | undefined {
  const head = escapeRegExp(name.split('.')[0] ?? '');
  const isExported = new RegExp(`^export (const|enum|class|function) ${head}\\b`, 'm').test(text);
  return findPublicName(name) ?? (isExported ? { kind: 'name', file, name, exported: head } : undefined);
}

function createSet(items: Value[]): Value {
  return { kind: 'call', callee: codeValue('Set'), args: [{ value: { kind: 'list', items } }], isNew: true };
}

export const javascriptTestWriting: TestWritingSupport = {
  findTraceableFunctions,
  findTypeDefinitions,
  findTestSubject,
  renderTest,
  renderEvaluatorFile,
  createEvaluatorDialect,
  resolveInputName,
  amplification: javascriptAmplification,
  seedGenerator: javascriptSeedGenerator,
  errorsAssertedBy: 'message',
  builtInCallPattern: /^(Array\.from|String|Number)\(/,
  testFiles: javascriptTestFileNaming,
  values: {
    nullishValues: [codeValue('undefined'), codeValue('null')],
    invalidValues: [codeValue('NaN')],
    identityFunction: codeValue('((value) => value)'),
    predicates: ['() => true', '() => false'].map(codeValue),
    createSet,
    constructsWithNew: true,
    propertiesAreMapKeys: true,
    quotedType: 'literal',
    restPrefix: '...',
  },
};
