// Supplies the search's first inputs and example values. They come from the calls that the tests make, and from the
// functions' signatures.
import { NO_INPUT_HINTS } from '../../../../languages/shared/test-writing/input-hints';
import type { FunctionParameter } from '../../../../languages/shared/test-writing/test-subject';
import {
  type TracedFunction,
  type InputArgument,
  type TestInput,
  isConstructor,
  isPublicFunction,
  getCallParameters,
  getTopLevelReference,
  type PublicFunction,
} from '../../../../languages/shared/test-writing/test-input';
import type { ValueConventions } from '../../../../languages/shared/test-writing/test-writing-support';
import { groupBy } from '../../../../model/group-by';
import type { RecordedCall } from '../../../../model/runtime/run-protocol';
import type { CallTrace } from '../../../function-analysis/call-trace';
import {
  flattenValue,
  type ValueArgument,
  toEqualityKey,
  isNullishValue,
  type CallValue,
  type Value,
} from '../../../../model/runtime/value';
import { computeValueCost } from './input-cost';
import {
  listUntypedExamples,
  generateTypeExamples,
  type ProjectTypes,
  withExampleForName,
} from './type-examples';
import { matchesType } from './matches-type';

const MAX_INSTANCES = 4;
const MAX_SAMPLED_VALUES = 30;
const MAX_GENERATED_CALLS = 8;
const UNKNOWN_VALUE: Value = { kind: 'unknown' };

const isKnown = ({ kind }: Value): boolean => kind !== 'unknown';

export function uniqueValues(values: Value[]): Value[] {
  return [...new Map(values.map((value) => [value.kind + toEqualityKey(value), value])).values()];
}

export class SeedPool implements ProjectTypes {
  readonly publicFunctions: PublicFunction[];
  private readonly publicFunctionsById: Map<number, PublicFunction>;
  private readonly callsByFunction: Map<number, RecordedCall[]>;
  private readonly needsByFunction = new Map<number, boolean>();
  private readonly valueCache = new Map<string, Value[]>();

  constructor(
    readonly conventions: ValueConventions,
    private readonly trace: Pick<CallTrace, 'callables' | 'calls' | 'types'>,
    readonly inputHints = NO_INPUT_HINTS,
  ) {
    this.publicFunctions = trace.callables.filter(isPublicFunction);
    this.publicFunctionsById = new Map(this.publicFunctions.map((callable) => [callable.id, callable]));
    this.callsByFunction = groupBy(trace.calls, ({ probe }) => probe);
  }

  /** Undefined for a call of a function that is not public, or that needs an existing test. */
  recordedCallToInput({ probe, receiver, args }: RecordedCall): TestInput | undefined {
    const callable = this.publicFunctionsById.get(probe);
    if (!callable || this.needsExistingTest(callable)) return undefined;
    const resolved = receiver && !isConstructor(callable) ? this.resolveValue(receiver) : UNKNOWN_VALUE;
    const isUsableReceiver = resolved.kind === (callable.subject.constructorParameters ? 'call' : 'name');
    const normalized = this.normalizeArguments(args, getCallParameters(callable));
    return this.createInput(callable, normalized, isUsableReceiver ? resolved : undefined);
  }

  listRecordedCalls(callable: PublicFunction): TestInput[] {
    return this.getCalls(callable).flatMap((call) => this.recordedCallToInput(call) ?? []);
  }

  /** Builds calls from the signature: the nth call has the nth example of each required parameter. */
  generateCalls(callable: PublicFunction): TestInput[] {
    const required = getCallParameters(callable).filter(({ optional }) => !optional);
    const examplesByParameter = required.map((parameter) => this.listExampleValues(parameter));
    const recorded = this.listRecordedCalls(callable);
    const mostExamples = Math.max(1, ...examplesByParameter.map(({ length }) => length));
    return Array.from({ length: Math.min(mostExamples, MAX_GENERATED_CALLS) }, (_, callIndex) => {
      const args = required.map((parameter, index): InputArgument => {
        const examples = examplesByParameter[index] ?? [];
        const value = examples[callIndex % examples.length] ?? UNKNOWN_VALUE;
        const isUsualKind =
          recorded.length === 0 || recorded.some((input) => input.args[index]?.value.kind === value.kind);
        const isForeign = !(this.accepts(parameter, value) ?? isUsualKind);
        return { name: parameter.isKeywordOnly ? parameter.name : undefined, value, isForeign };
      });
      return this.createInput(callable, args);
    });
  }

  /** Without `receiver`, a method is called on the simplest known instance of its class. */
  createInput(callable: PublicFunction, args: InputArgument[], receiver?: Value): TestInput {
    const { name = '', member, constructorParameters } = callable.subject;
    const needsInstance = member !== undefined && constructorParameters !== undefined;
    return {
      callable,
      args,
      steps: [],
      receiver: receiver ?? (needsInstance ? this.listInstances(name)[0] : undefined),
    };
  }

  /** Uses the parameter's type if it can. Otherwise guesses from the parameter's name and default. Never empty. */
  listExampleValues({ name, type, default: defaultValue }: FunctionParameter): Value[] {
    return this.memoize(`parameter ${name} ${type ?? ''} ${defaultValue?.kind ?? ''}`, () => {
      const typed = type ? withExampleForName(name, generateTypeExamples(type, this)) : [];
      const inferred = [this.inputHints.objects.get(name) ?? []].flat();
      if (typed.some((example) => !isNullishValue(example)))
        return uniqueValues([...inferred.filter(({ kind }) => kind === 'text'), ...typed]);
      const defaults = defaultValue && !isNullishValue(defaultValue) ? [defaultValue] : [];
      const guesses = listUntypedExamples(this.conventions).filter(({ kind }) =>
        defaults.every((value) => value.kind === kind),
      );
      return uniqueValues([
        ...this.listValuesByParameterName(name),
        ...defaults,
        ...inferred,
        ...withExampleForName(name, guesses),
        ...typed,
      ]);
    });
  }

  /** Undefined if the parameter has no type, or a type that is not understood. */
  accepts(parameter: FunctionParameter | undefined, value: Value): boolean | undefined {
    // Python would take it for a number.
    if (value.kind === 'boolean' && this.inputHints.numericNames.includes(parameter?.name ?? ''))
      return false;
    if (!parameter?.type) return undefined;
    const isDefault =
      parameter.default !== undefined && toEqualityKey(parameter.default) === toEqualityKey(value);
    return isDefault || matchesType(value, parameter.type, this);
  }

  /** An argument of the wrong type is only worth a test where the function looks for one. */
  hasRightTypes({ args, steps }: TestInput): boolean {
    const { checksTypes, checksForNull } = this.inputHints;
    return [...args, ...steps.flatMap((step) => step.args)].every(
      ({ isForeign, value }) => !isForeign || checksTypes || (checksForNull && isNullishValue(value)),
    );
  }

  /** Whether the tests give a parameter of this name, in any function of `file`, what no literal can stand for. */
  isGivenObjects(name: string, file: string): boolean {
    return this.trace.callables.filter(isPublicFunction).some((callable) => {
      const parameters = callable.file === file ? getCallParameters(callable) : [];
      const index = parameters.findIndex((parameter) => parameter.name === name);
      const values =
        index < 0
          ? []
          : this.getCalls(callable).flatMap(
              ({ args }) => (args.find((each) => each.name === name) ?? args[index])?.value ?? [],
            );
      return values.length > 0 && !values.some((value) => isKnown(this.resolveValue(value)));
    });
  }

  /** Whether a call would need a renderer, or a fixture or a mock that only an existing test can provide. */
  needsExistingTest({ id, file, subject }: PublicFunction): boolean {
    const required = [...subject.parameters, ...(subject.constructorParameters ?? [])].filter(
      ({ optional, kind }) => !optional && kind !== 'rest',
    );
    const needs =
      this.needsByFunction.get(id) ??
      (subject.isRendered === true || required.some(({ name }) => this.isGivenObjects(name, file)));
    this.needsByFunction.set(id, needs);
    return needs;
  }

  findTypeDefinition(name: string): string | undefined {
    return Object.hasOwn(this.trace.types, name) ? this.trace.types[name] : undefined;
  }

  /** The simplest instances of a class that the tests use, or else one that is built from the class's signature. */
  listInstances(className: string): Value[] {
    return this.memoize(`class ${className}`, () => {
      const isInstance = (value: Value): boolean =>
        value.kind === 'call'
          ? value.callee.kind === 'name' && value.callee.name === className
          : value.kind === 'name' && value.name.startsWith(`${className}.`);
      const recorded = this.listRecordedObjects()
        .filter(isInstance)
        .map((value) => this.resolveValue(value))
        .filter(isKnown);
      const instances = uniqueValues(recorded).sort((a, b) => computeValueCost(a) - computeValueCost(b));
      return instances.length > 0 ? instances.slice(0, MAX_INSTANCES) : this.constructInstances(className);
    });
  }

  /** An even sample of the strings and numbers that the tests pass to the functions of a file. */
  listRecordedLiterals(file: string): Value[] {
    return this.memoize(`file ${file}`, () => {
      const literals = this.trace.callables
        .filter((callable) => callable.file === file)
        .flatMap((callable) => this.getCalls(callable))
        .flatMap(({ args }) => args.map(({ value }) => value))
        .filter(({ kind }) => kind === 'text' || kind === 'number');
      const values = uniqueValues(literals);
      const stride = Math.ceil(values.length / (2 * MAX_SAMPLED_VALUES));
      return values.filter((_, index) => index % stride === 0);
    });
  }

  findConstructorParameters({ signature }: CallValue): FunctionParameter[] {
    const callable = signature === undefined ? undefined : this.publicFunctionsById.get(signature);
    return callable ? getCallParameters(callable) : [];
  }

  /** A reference to the project's public function, class or object with this name. */
  findPublicName(name: string): Value | undefined {
    const callable = this.publicFunctions.find(({ subject }) => subject.name === name);
    return callable && getTopLevelReference(callable);
  }

  private getCalls({ id }: TracedFunction): RecordedCall[] {
    return this.callsByFunction.get(id) ?? [];
  }

  private memoize(key: string, compute: () => Value[]): Value[] {
    if (!this.valueCache.has(key)) {
      // The empty entry ends the recursion for a class whose constructor takes an instance of that class.
      this.valueCache.set(key, []);
      this.valueCache.set(key, compute());
    }
    return this.valueCache.get(key) ?? [];
  }

  private listRecordedObjects(): Value[] {
    return this.memoize('all', () => {
      const calls = [...this.callsByFunction.values()].flat();
      const values = calls.flatMap(({ receiver = UNKNOWN_VALUE, args }) => [
        receiver,
        ...args.map(({ value }) => value),
      ]);
      return uniqueValues(
        values.flatMap(flattenValue).filter(({ kind }) => kind === 'call' || kind === 'name'),
      );
    });
  }

  /** What the tests pass to any parameter with this name. */
  private listValuesByParameterName(name: string): Value[] {
    const values = this.publicFunctions.flatMap((callable) => {
      const index = getCallParameters(callable).findIndex((parameter) => parameter.name === name);
      if (index < 0) return [];
      return this.getCalls(callable)
        .slice(0, 3)
        .flatMap(({ args }) => args[index]?.value ?? []);
    });
    const resolved = values.slice(0, MAX_SAMPLED_VALUES).map((value) => this.resolveValue(value));
    return uniqueValues(resolved).filter(isKnown).slice(0, MAX_INSTANCES);
  }

  private constructInstances(className: string): Value[] {
    const members = this.publicFunctions.filter(({ subject }) => subject.name === className);
    const constructor = members.find(isConstructor);
    const member = constructor ?? members.find(({ subject }) => subject.constructorParameters);
    if (!member) return [];
    const parameters = constructor
      ? getCallParameters(constructor)
      : (member.subject.constructorParameters ?? []);
    const args = parameters
      .filter(({ optional, kind }) => !optional && kind !== 'rest')
      .map((parameter) => ({
        name: parameter.isKeywordOnly ? parameter.name : undefined,
        value: this.listExampleValues(parameter)[0] ?? UNKNOWN_VALUE,
      }));
    const isNew = this.conventions.constructsWithNew;
    return [{ kind: 'call', callee: getTopLevelReference(member), args, isNew, signature: constructor?.id }];
  }

  /** Finds the file of each name in a recorded value, and normalizes its calls. Unknown if any part is unknown. */
  private resolveValue(value: Value): Value {
    const unlessPartlyUnknown = (resolved: Value): Value =>
      flattenValue(resolved).every(isKnown) ? resolved : UNKNOWN_VALUE;
    switch (value.kind) {
      case 'name':
        return (value.module ?? value.file) ? value : (this.findPublicName(value.name) ?? UNKNOWN_VALUE);
      case 'call':
        return unlessPartlyUnknown({
          ...value,
          callee: this.resolveValue(value.callee) as CallValue['callee'],
          args: this.normalizeArguments(value.args, this.findConstructorParameters(value)),
        });
      case 'map':
        return unlessPartlyUnknown({
          ...value,
          entries: value.entries.map(([key, entry]) => [key, this.resolveValue(entry)]),
        });
      default:
        if (!('items' in value)) return value;
        return unlessPartlyUnknown({ ...value, items: value.items.map((item) => this.resolveValue(item)) });
    }
  }

  /** Rewrites recorded arguments as a person would pass them: required ones by position, and defaults left out. */
  private normalizeArguments(args: ValueArgument[], parameters: FunctionParameter[]): InputArgument[] {
    const normalized = args.flatMap(({ name, value: recorded }, index): InputArgument[] => {
      const parameter = name ? parameters.find((candidate) => candidate.name === name) : parameters[index];
      const value = this.resolveValue(recorded);
      if (!parameter) return [{ name, value }];
      const isByName =
        parameter.kind === 'keyword' && (parameter.optional === true || parameter.isKeywordOnly === true);
      const isDefault = JSON.stringify(parameter.default) === JSON.stringify(value);
      if (isByName && parameter.optional && (isDefault || !isKnown(value))) return [];
      const usable = isKnown(value) ? value : (this.listExampleValues(parameter)[0] ?? value);
      return [{ name: isByName ? name : undefined, value: usable }];
    });
    // Python's runtime reports the keyword arguments that follow `*rest` before the rest arguments.
    return [...normalized.filter(({ name }) => !name), ...normalized.filter(({ name }) => name)];
  }
}
