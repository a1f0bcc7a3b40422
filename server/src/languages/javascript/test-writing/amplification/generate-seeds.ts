// Writes the first test of a component, a hook, a router or a service function that no test uses.
import { type NameValue, textValue } from '../../../../model/runtime/value';
import { groupBy } from '../../../../model/group-by';
import type {
  NewStep,
  StepWriter,
  TestFileSyntax,
} from '../../../shared/test-writing/amplification/amplification-support';
import type {
  AwaitedCall,
  CodeDependencies,
  RenderCall,
  SeedRequest,
} from '../../../shared/test-writing/amplification/seed-generator';
import type { SeedStatement, SeedTest } from '../../../shared/test-writing/amplification/test-variant';
import { fillInRoute } from '../../../shared/test-writing/amplification/vary-request';
import type { FunctionParameter } from '../../../shared/test-writing/test-subject';
import { detectIndentUnit } from '../../../shared/test-writing/text-insertion';
import { detectFramework } from '../../components/blocks';
import { allowsJsx } from '../component-skeleton';
import { detectCodeStyle, importTestApi } from '../render-test';
import { JavaScriptTestImports } from '../test-imports';
import { findMockApi, listLibraryRenderCalls, toLibraryName } from './testing-library';

type Argument = CodeDependencies & { name: string; code: string };

const MAX_RENDER_CALLS = 5;
const FUNCTION_TYPE = /=>|^Function$|Handler|Dispatch/;

class SeedWriter {
  private readonly mockApi: string | undefined;
  private readonly mockNeeds: NameValue[];

  constructor(
    private readonly file: TestFileSyntax,
    private readonly request: SeedRequest,
    private readonly writer: StepWriter,
  ) {
    this.mockApi = findMockApi(file.context);
    this.mockNeeds = this.mockApi === 'vi' ? [toLibraryName('vi', 'vitest')] : [];
  }

  /** For each way to render the subject: with the values that other tests pass, and with examples of its types. */
  listRenderingSteps(): NewStep[][] {
    const { subject, sourceFile } = this.file.context;
    const kind = detectFramework(sourceFile)
      ? 'component'
      : /^use[A-Z]/.test(subject.name ?? '')
        ? 'hook'
        : 'element';
    const usual = groupBy(
      this.request.examples.flatMap(({ renderCalls }) => renderCalls),
      ({ before, after, options }) => [before, after, ...options].join().replace(/\s/g, ''),
    );
    const calls = [...usual.values()].map(([first]) => first).filter((call) => call.kind === kind);
    const inLibrary = listLibraryRenderCalls(this.file.context).filter((call) => call.kind === kind);
    const parameters = kind === 'hook' ? subject.parameters : this.request.props;
    return [...calls.slice(0, MAX_RENDER_CALLS), ...inLibrary].flatMap((call) =>
      [true, false].map((copiesValues) =>
        this.writeRendering(call, this.writeArguments(parameters, copiesValues)),
      ),
    );
  }

  listCallSteps(): NewStep[][] {
    const { subject } = this.file.context;
    const { awaitedCalls, callbacks, reference } = this.request;
    if (!this.mockApi || awaitedCalls.length + callbacks.length === 0 || subject.constructorParameters)
      return [];
    const spies = new Map(awaitedCalls.map((call) => [call.method, this.writeSpy(call)]));
    const callee = [this.writer.writeReference(reference), subject.member].filter(Boolean).join('.');
    const args = this.writeArguments(subject.parameters, false);
    const code = this.writer.writeCall(
      callee,
      args.map((argument) => argument.code),
      awaitedCalls.length > 0 || subject.async === true,
    );
    return [
      [...spies.values(), ...this.withDependencies({ kind: 'expression', code, binding: 'result' }, args)],
    ];
  }

  listNavigationSteps(): NewStep[][] {
    const { routePaths = [], reference } = this.request;
    const navigate = (route: string): NewStep => ({
      kind: 'expression',
      code: `await ${this.writer.writeReference(reference)}.push(${this.writer.writeValue(textValue(fillInRoute(route)))})`,
      needs: [reference],
    });
    // The router keeps its route from one test to the next, and runs no guard to stay where it is.
    return routePaths.map((route) => [...new Set([routePaths[0] ?? route, route])].map(navigate));
  }

  private writeSpy({ owner, method, result }: AwaitedCall): NewStep {
    const write = (text: string): string => this.writer.writeValue({ kind: 'text', value: text });
    const value = owner ? this.writer.writeValue(result) : `new Response(${write('{}')})`;
    return {
      kind: 'expression',
      binding: `${method}Spy`,
      code: `${this.mockApi ?? ''}.spyOn(${owner?.name ?? 'globalThis'}, ${write(method)}).mockResolvedValueOnce(${value})`,
      needs: [...this.mockNeeds, ...(owner ? [owner] : [])],
    };
  }

  /** Handlers are given even where they are optional, since their calls are what a test checks. */
  private writeArguments(parameters: FunctionParameter[], copiesValues: boolean): Argument[] {
    return parameters.flatMap((parameter): Argument[] => {
      const { name, type, optional, kind } = parameter;
      const callback = this.request.callbacks.find((each) => each.name === name);
      const isHandler = callback ?? (/^(on|set|handle)[A-Z]/.test(name) || FUNCTION_TYPE.test(type ?? ''));
      if (isHandler && this.mockApi) {
        const result = callback?.result
          ? `.mockResolvedValue(${this.writer.writeValue(callback.result)})`
          : '';
        const setup: NewStep[] = [
          { kind: 'expression', binding: name, code: `${this.mockApi}.fn()${result}` },
        ];
        return [{ name, code: name, setup, needs: this.mockNeeds }];
      }
      if (optional === true || kind === 'rest') return [];
      const copied = this.request.examples.map(({ values }) => values.get(name)).find(Boolean);
      const example = type
        ? this.request.findExample(parameter)
        : (parameter.default ?? this.request.findExample(parameter));
      const own = example && { code: this.writer.writeValue(example), setup: [], needs: [] };
      const value = copiesValues ? (copied ?? own) : (own ?? copied);
      return value ? [{ name, ...value }] : [];
    });
  }

  private writeRendering(call: RenderCall, args: Argument[]): NewStep[] {
    const name = this.writer.writeReference(this.request.reference);
    const entries = args.map(({ name: key, code }) => (key === code ? key : `${key}: ${code}`));
    const options = [...(entries.length > 0 ? [`props: { ${entries.join(', ')} }`] : []), ...call.options];
    const attributes = args.map(({ name: key, code }) =>
      /^(['"])[^'"\\&]*\1$/.test(code) ? ` ${key}="${code.slice(1, -1)}"` : ` ${key}={${code}}`,
    );
    const isJsx = allowsJsx(this.file.context);
    const needs = call.kind === 'element' && !isJsx ? [toLibraryName('createElement', 'react')] : [];
    const rendered = {
      component: options.length > 0 ? `${name}, { ${options.join(', ')} }` : name,
      element: isJsx
        ? `<${name}${attributes.join('')} />`
        : `createElement(${name}${entries.length > 0 ? `, { ${entries.join(', ')} }` : ''})`,
      hook: `() => ${name}(${args.map(({ code }) => code).join(', ')})`,
    }[call.kind];
    const code = call.before + rendered + call.after;
    return this.withDependencies({ kind: 'expression', binding: call.binding, code }, [
      ...args,
      call,
      { setup: [], needs },
    ]);
  }

  private withDependencies(step: NewStep, dependencies: CodeDependencies[]): NewStep[] {
    const setup = new Map(
      dependencies.flatMap((each) => each.setup).map((each) => [each.binding ?? each.code, each]),
    );
    const needs = [...dependencies.flatMap((each) => each.needs), this.request.reference];
    return [...setup.values(), { ...step, needs }];
  }
}

export function generateSeeds(file: TestFileSyntax, request: SeedRequest, writer: StepWriter): SeedTest[] {
  const { root, text, context } = file;
  const example = context.exampleTest?.text ?? '';
  const imports = new JavaScriptTestImports(root, text, context, detectCodeStyle(context));
  const { testFunction } = importTestApi(context, imports);
  const indentation = detectIndentUnit(example, '  ');
  const seedWriter = new SeedWriter(file, request, writer);
  const navigations = seedWriter.listNavigationSteps();
  const others = context.subject.isRendered ? seedWriter.listRenderingSteps() : seedWriter.listCallSteps();
  const currentPath = `${writer.writeReference(request.reference)}.currentRoute.value.path`;
  const assertions: SeedStatement[] =
    navigations.length > 0 ? [{ role: 'assertion', subjects: [currentPath], indentation }] : [];
  const stepLists = [...navigations, ...others];
  return stepLists.map((steps, index) => ({
    name: `generated ${index}`,
    isGenerated: true,
    span: { start: text.length, end: text.length },
    indentation: '',
    bodyIndentation: indentation,
    prefix: testFunction,
    parameters: [],
    suffix: '',
    isAsync: false,
    statements: [
      ...steps.map((step): SeedStatement => ({ role: 'action', step: { ...step, indentation } })),
      ...assertions,
    ],
    outerNames: [],
  }));
}
