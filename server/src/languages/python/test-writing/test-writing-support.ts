// Assembles Python's ability to have tests written for it.
import { codeValue, type Value } from '../../../model/runtime/value';
import { escapeRegExp } from '../../../model/strings';
import type { InputScope, TestWritingSupport } from '../../shared/test-writing/test-writing-support';
import { pythonAmplification } from './amplification/amplification-support';
import { createEvaluatorDialect, renderEvaluatorFile } from './evaluator-file';
import { renderTest } from './render-test';
import { pythonTestFileNaming } from './test-file-naming';
import { findTestSubject } from './test-subject';
import { findTraceableFunctions } from './traceable-functions';

/** Any name that the module binds at its top level can be imported from it. */
function resolveInputName(name: string, { file, text }: InputScope): Value | undefined {
  const head = escapeRegExp(name.split('.')[0] ?? '');
  const definition = `((async )?def|class) +${head}\\b`;
  const assignment = `${head} *[:=]`;
  const importStatement = `(from|import) .*\\b${head}\\b`;
  const importListItem = ` +${head},$`;
  const binding = new RegExp(`^(${definition}|${assignment}|${importStatement}|${importListItem})`, 'm');
  return binding.test(text) ? { kind: 'name', file, name } : undefined;
}

export const pythonTestWriting: TestWritingSupport = {
  findTraceableFunctions,
  findTestSubject,
  renderTest,
  renderEvaluatorFile,
  createEvaluatorDialect,
  resolveInputName,
  amplification: pythonAmplification,
  errorsAssertedBy: 'type',
  builtInCallPattern: /^(len|list|tuple|set|dict|sorted|str|int|float|range|approx|asyncio\.run)\(/,
  testFiles: pythonTestFileNaming,
  values: {
    nullishValues: [codeValue('None')],
    invalidValues: [],
    predicates: ['lambda *_: True', 'lambda *_: False'].map(codeValue),
    identityFunction: codeValue('lambda value=None, *_: value'),
    createSet: (items) => ({ kind: 'set', items }),
    constructsWithNew: false,
    propertiesAreMapKeys: false,
    quotedType: 'forward-reference',
    restPrefix: '*',
  },
};
