// Assembles Python's ability to have its tests copied and varied, and writes the steps that a variation adds.
import path from 'node:path/posix';
import { listParentFolders } from '../../../../model/project-files';
import { type NameValue, textValue } from '../../../../model/runtime/value';
import type {
  AmplificationSupport,
  StepWriter,
  TestFileSyntax,
} from '../../../shared/test-writing/amplification/amplification-support';
import { mentionsName } from '../../../shared/test-writing/amplification/seed-syntax';
import { renderOnOneLine, renderValue } from '../../../shared/test-writing/render-code';
import { createDialect, detectQuote } from '../dialect';
import { inferModuleName, PythonTestImports } from '../test-imports';
import { renderOwnFileHead } from './own-test-file';
import { readSeeds } from './read-seeds';
import { renderAssertions, renderTrials, renderVariant } from './render-variant';

const FIXTURE_DEFINITION = /^@(?:\w+\.)?fixture\b.*\s+(?:async )?def (\w+)/gm;
const PATCH: NameValue = { kind: 'name', module: 'unittest.mock', name: 'patch' };
const OVERRIDE_SETTINGS: NameValue = { kind: 'name', module: 'django.test', name: 'override_settings' };

function listFixtures({ text, context: { file, project } }: TestFileSyntax): string[] {
  const conftests = listParentFolders(file).map(
    (folder) => project.readText(path.join(folder, 'conftest.py')) ?? '',
  );
  return [text, ...conftests].flatMap((each) =>
    [...each.matchAll(FIXTURE_DEFINITION)].map(([, name = '']) => name),
  );
}

/** From where the source imports it. With a relative import, or none, the source itself has the name. */
function listImports(name: string, { text, context: { project, sourceFile } }: TestFileSyntax): NameValue[] {
  if (mentionsName(text, name)) return [];
  const statement = new RegExp(`^from (\\w[\\w.]*) import (?:\\([^)]*|.*)\\b${name}\\b(?<! as ${name})`, 'm');
  const module = statement.exec(project.readText(sourceFile) ?? '')?.[1];
  return [module ? { kind: 'name', name, module } : { kind: 'name', name, file: sourceFile }];
}

function listErrorImports(error: string, file: TestFileSyntax): NameValue[] {
  const { project, sourceFile } = file.context;
  const [name = ''] = error.split('.');
  const isBuiltIn =
    /^[A-Z]\w*Error$|^Exception$/.test(error) &&
    !new RegExp(`(import|class) .*\\b${name}\\b`).test(project.readText(sourceFile) ?? '');
  return error === '' || isBuiltIn ? [] : listImports(name, file);
}

function createStepWriter(file: TestFileSyntax, names: NameValue[]): StepWriter {
  const { root, text, context } = file;
  const imports = new PythonTestImports(root, text, context);
  const references = new Map(names.map((name) => [name.name, imports.importReference(name)]));
  const writeReference = ({ name }: NameValue): string => references.get(name) ?? name;
  const dialect = createDialect(detectQuote(text), writeReference);
  const writeValue: StepWriter['writeValue'] = (value) => renderOnOneLine(renderValue(value, dialect));
  const fixtures = listFixtures(file);
  const usesDjango = /\bdjango\b/.test(context.project.readText(context.sourceFile) ?? '');
  return {
    writeValue,
    writeReference,
    listImports: (name) => listImports(name, file),
    writeCall: (callee, args, isAsync) => `${isAsync ? 'await ' : ''}${callee}(${args.join(', ')})`,
    makeMockReturn: ({ expression }, value) => [
      { kind: 'statement', code: `${expression}.return_value = ${writeValue(value)}` },
    ],
    makeMockFail: ({ expression }, errors) =>
      errors.map((error) => ({
        kind: 'statement',
        code: `${expression}.side_effect = ${error || 'Exception'}`,
        needs: listErrorImports(error, file),
      })),
    patchCall({ name, file: definingFile = '' }, outcome) {
      const target = writeValue(textValue(`${inferModuleName(definingFile, context)}.${name}`));
      const [effect, needs] =
        'error' in outcome
          ? [`side_effect=${outcome.error || 'Exception'}`, listErrorImports(outcome.error, file)]
          : [`return_value=${writeValue(outcome.value)}`, []];
      const hasPatch = /^from \S+ import .*\bpatch\b/m.test(text);
      return {
        kind: 'block',
        code: `with patch(${target}, ${effect}):`,
        needs: hasPatch ? needs : [PATCH, ...needs],
      };
    },
    operate: () => [],
    writePath(route) {
      const quote = detectQuote(text);
      // Before Python 3.12, the code in a formatted string cannot use that string's quote.
      const content = route.replaceAll(quote, quote === '"' ? "'" : '"');
      return `${route.includes('{') ? 'f' : ''}${quote}${content}${quote}`;
    },
    overrideSetting: (name, value) =>
      usesDjango
        ? {
            kind: 'decorator',
            code: `override_settings(${name}=${writeValue(value)})`,
            needs: mentionsName(text, 'override_settings') ? [] : [OVERRIDE_SETTINGS],
          }
        : undefined,
    findFixtures: (code) =>
      fixtures.filter((name) => mentionsName(code, name)).map((name) => ({ kind: 'fixture', code: name })),
  };
}

export const pythonAmplification: AmplificationSupport = {
  readSeeds,
  createStepWriter,
  renderTrials,
  renderVariant,
  renderAssertions,
  renderOwnFileHead,
};
