// Assembles the ability of JavaScript to have its tests copied and varied, and writes the steps that a variation adds.
import type { Control } from '../../../../model/runtime/trial-protocol';
import type { NameValue } from '../../../../model/runtime/value';
import type {
  AmplificationSupport,
  NewStep,
  StepWriter,
  TestFileSyntax,
} from '../../../shared/test-writing/amplification/amplification-support';
import type { SeedGenerator } from '../../../shared/test-writing/amplification/seed-generator';
import { mentionsName } from '../../../shared/test-writing/amplification/seed-syntax';
import { createExampleText } from '../../../shared/test-writing/example-text';
import { renderOnOneLine, renderValue } from '../../../shared/test-writing/render-code';
import { isTypeScript } from '../../definition';
import { createDialect, renderCast } from '../dialect';
import { detectCodeStyle } from '../render-test';
import { JavaScriptTestImports } from '../test-imports';
import { stubMissingApi } from './browser-apis';
import { rebaseSpecifier } from './code-copier';
import { generateSeeds } from './generate-seeds';
import { copyMockResults } from './module-mocks';
import { readExamples } from './read-examples';
import { readSeeds } from './read-seeds';
import { renderAssertions, renderTrials, renderVariant } from './render-variant';
import { readSubjectInputs } from './subject-inputs';
import { findMockApi, findTestingLibrary, toLibraryName } from './testing-library';

const DEFAULT_KEYS = ['Enter', 'Escape'];
/** What is valid in each type of field. The label of a text field suggests its text. */
const FIELD_TEXTS: Partial<Record<string, string>> = {
  email: 'user@example.com',
  password: 'long-password',
  number: '12',
  tel: '12345678',
  date: '2010-02-03',
};
const ROUTER_FILE = /(^|\/)(route[rs](\/index)?|App)\.[jt]sx?$/;
const MAX_ROUTER_FILES = 3;
const EVENT_METHODS: Partial<Record<string, string>> = {
  keydown: 'keyDown',
  keyup: 'keyUp',
  keypress: 'keyPress',
  dblclick: 'dblClick',
  mouseenter: 'mouseEnter',
  mouseleave: 'mouseLeave',
};

const toExpression = (code: string, needs: NameValue[] = []): NewStep => ({
  kind: 'expression',
  code,
  needs,
});

/** Vue and Svelte update the page in a later tick, and React at once. */
function operate(
  { locator, isWrapper, event, label }: Control,
  texts: string[],
  library: string,
  quote: (text: string) => string,
): ReturnType<StepWriter['operate']> {
  const needs = isWrapper
    ? []
    : ['fireEvent', ...(locator.startsWith('screen.') ? ['screen'] : [])].map((name) =>
        toLibraryName(name, library),
      );
  const fire = (options = ''): NewStep => {
    const rest = options && `, ${options}`;
    if (isWrapper) return toExpression(`await ${locator}.trigger(${quote(event)}${rest})`);
    return toExpression(
      `${library.endsWith('react') ? '' : 'await '}fireEvent.${EVENT_METHODS[event] ?? event}(${locator}${rest})`,
      needs,
    );
  };
  if (/^key/.test(event)) {
    const keys = new Set([...texts.filter((text) => /^[A-Z][A-Za-z]+$/.test(text)), ...DEFAULT_KEYS]);
    return [...keys].map((key) => ({ step: fire(`{ key: ${quote(key)} }`), label: `after the key ${key}` }));
  }
  if (!/^(input|change)$/.test(event) || /checkbox|radio/.test(locator))
    return [
      {
        step: fire(),
        label:
          event === 'submit' ? 'when its form is submitted without input' : `after a ${event} on ${label}`,
      },
    ];
  return [createExampleText(label), '12', ...texts.slice(0, 2)].map((text) => ({
    step: isWrapper
      ? toExpression(`await ${locator}.setValue(${quote(text)})`)
      : fire(`{ target: { value: ${quote(text)} } }`),
    label: `after typing ${text}`,
  }));
}

/** Vue Test Utils does not attach what it renders, and so a click submits nothing there. */
function submitForm(controls: Control[], library: string, quote: (text: string) => string): NewStep[] {
  const submit = controls.findLast(({ isWrapper, event, inputType }) =>
    isWrapper ? event === 'submit' : inputType === 'submit',
  );
  const fields = new Map(
    controls.filter(({ event }) => /^(input|change)$/.test(event)).map((field) => [field.locator, field]),
  );
  const typing = [...fields.values()].flatMap((field) => {
    const { inputType = '', label } = field;
    const text = /^(text|search)$/.test(inputType) ? createExampleText(label) : FIELD_TEXTS[inputType];
    return text ? operate(field, [text], library, quote).slice(-1) : [];
  });
  const sending = submit && typing.length > 0 ? operate(submit, [], library, quote) : [];
  return sending.length > 0 ? [...typing, ...sending].map(({ step }) => step) : [];
}

function listRouterPaths({ project }: TestFileSyntax['context']): string[] {
  return project.paths
    .filter((file) => ROUTER_FILE.test(file))
    .slice(0, MAX_ROUTER_FILES)
    .flatMap((file) => [...(project.readText(file) ?? '').matchAll(/\bpath\s*[:=]\s*['"](\/[^'"]*)/g)])
    .map(([, route = '']) => route);
}

function listImports(
  name: string,
  { text, context: { project, sourceFile, file } }: TestFileSyntax,
): NameValue[] {
  if (mentionsName(text, name)) return [];
  const statement = new RegExp(
    `^(?:import|const) \\{[^}]*\\b${name}\\b[^}]*\\} (?:from |= require\\()['"]([^'"]+)`,
    'm',
  );
  const specifier = statement.exec(project.readText(sourceFile) ?? '')?.[1];
  return [
    specifier
      ? toLibraryName(name, rebaseSpecifier(specifier, sourceFile, file))
      : { kind: 'name', name, file: sourceFile, exported: name },
  ];
}

function createStepWriter(file: TestFileSyntax, names: NameValue[]): StepWriter {
  const { root, text, context } = file;
  const style = detectCodeStyle(context);
  const imports = new JavaScriptTestImports(root, text, context, style);
  const references = new Map(names.map((name) => [name.name, imports.importReference(name)]));
  const writeReference = ({ name }: NameValue): string => references.get(name) ?? name;
  const dialect = createDialect(style.quote, writeReference);
  const writeValue: StepWriter['writeValue'] = (value) =>
    renderOnOneLine(renderValue(value, dialect)) + (isTypeScript(context.file) ? renderCast({ value }) : '');
  const library = findTestingLibrary(file);
  const mockApi = findMockApi(context);
  const error = `new Error(${style.quote('failed')})`;
  /** In TypeScript an imported function is not known to be a mock. */
  const asMock = (expression: string): string => {
    const runner =
      /\b(vi|jest)\.mocked\(/.exec(text)?.[1] ??
      (/\.tsx?$/.test(context.file) ? /\b(vi|jest)\.mock\(/.exec(text)?.[1] : undefined);
    return runner && new RegExp(`^import .*\\b${expression.replace(/\W.*/s, '')}\\b`, 'm').test(text)
      ? `${runner}.mocked(${expression})`
      : expression;
  };
  const withTypedLocator = (control: Control): Control =>
    isTypeScript(context.file) && control.locator.includes('.querySelector(')
      ? { ...control, locator: `${control.locator} as Element` }
      : control;
  return {
    writeValue,
    writeReference,
    listImports: (name) => listImports(name, file),
    writeCall: (callee, args, isAsync) => `${isAsync ? 'await ' : ''}${callee}(${args.join(', ')})`,
    makeMockReturn: ({ expression }, value) =>
      ['Return', 'Resolved'].map((way) =>
        toExpression(`${asMock(expression)}.mock${way}ValueOnce(${writeValue(value)})`),
      ),
    makeMockFail: ({ expression }) =>
      [`mockRejectedValueOnce(${error})`, `mockImplementationOnce(() => { throw ${error} })`].map((call) =>
        toExpression(`${asMock(expression)}.${call}`),
      ),
    copyMockResults: (steps, code) => copyMockResults(file, steps, code),
    stubMissingApi: (message) => mockApi && stubMissingApi(message, mockApi, style.quote),
    operate: (control, texts) => operate(withTypedLocator(control), texts, library ?? '', style.quote),
    submitForm: (controls) => submitForm(controls.map(withTypedLocator), library ?? '', style.quote),
    waitForPromises() {
      if (library?.endsWith('react'))
        return toExpression('await act(async () => {})', [toLibraryName('act', library)]);
      return context.sourceFile.endsWith('.vue')
        ? toExpression('await flushPromises()', [toLibraryName('flushPromises', '@vue/test-utils')])
        : undefined;
    },
    routerPaths: listRouterPaths(context),
    callInHook: (call, isAsync) =>
      library?.endsWith('react')
        ? toExpression(isAsync ? `await act(async () => { await ${call} })` : `act(() => { ${call} })`, [
            toLibraryName('act', library),
          ])
        : undefined,
  };
}

export const javascriptAmplification: AmplificationSupport = {
  readSeeds,
  createStepWriter,
  renderTrials,
  renderVariant,
  renderAssertions,
};

export const javascriptSeedGenerator: SeedGenerator = {
  readSubjectInputs,
  readExamples,
  generateSeeds: (file, request) => generateSeeds(file, request, createStepWriter(file, [request.reference])),
};
