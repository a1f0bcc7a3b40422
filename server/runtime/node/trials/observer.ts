// Collects what a test could assert at its end: values, responses, rendered pages and calls of mocks.
// A value may come from another realm, so each is recognized by its members.
import type {
  Control,
  Observation,
  ObservedValue,
  ScopeObject,
} from '../../../src/model/runtime/trial-protocol';
import { numberValue } from '../../../src/model/runtime/value';
import { listPublicProperties } from '../evaluator/assertable-values';
import { getClassName, isPlainObject, serializeValue } from '../evaluator/serialize-value';
import { type DomElement, RenderedPage } from './rendered-page';

type Readers = Record<string, () => unknown>;

/** What the code of a trial hands over. Each value is behind a function, since reading it may throw. */
export interface TrialScope {
  /** The expressions that the copied test asserts on. */
  readings: Readers;
  locals: Readers;
  /** The variables and imports around the test. */
  outer: Readers;
  quote: string;
  /** The test can import Testing Library's `screen`. */
  hasScreen: boolean;
  body: DomElement | undefined;
}

/** The members by which mocks, responses and wrappers are recognized. */
interface KnownMembers {
  mock?: { calls?: (unknown[] | { arguments: unknown[] })[] };
  status?: unknown;
  statusCode?: unknown;
  headers?: { get?: (name: string) => string | null; keys?: () => Iterable<string>; location?: string };
  url?: string;
  req?: { path?: string };
  body?: unknown;
  text?: unknown;
  clone?: () => { text(): Promise<string> };
  emitted?: () => Record<string, unknown>;
  element?: DomElement;
  nodeType?: number;
  /** Marks an application or a server, whose properties are internals of its library. */
  listen?: unknown;
}

const MAX_OBSERVATIONS = 500;
const MAX_TEXT_LENGTH = 200_000;
const MAX_ITEMS = 3;
const MAX_KEYS = 30;
const MAX_CALLS = 20;
/** The ranks at which the search begins. Each property or item adds one. */
const RANKS = { readings: 0, locals: 1, outer: 2 } as const;
const MAX_RANK = 5;
const VARYING_HEADER = /^(date|content-length|set-cookie|expires|etag|last-modified)$/;

export class Observer {
  readonly observations = new Map<string, Observation>();
  readonly objects: ScopeObject[] = [];
  controls: Control[] = [];
  private readonly visited = new Set<unknown>();
  private readonly pendingBodies: Promise<void>[] = [];
  private page: RenderedPage | undefined;

  constructor(private readonly scope: TrialScope) {}

  async observeTest(): Promise<void> {
    const { scope } = this;
    for (const group of ['readings', 'locals', 'outer'] as const) {
      for (const [expression, read] of Object.entries(scope[group]))
        this.read(expression, read, RANKS[group]);
    }
    if (scope.body?.firstElementChild) this.page ??= new RenderedPage(scope.body, 'document.body', scope);
    for (const { expression, rank, ...observed } of this.page?.observe() ?? [])
      this.add(expression, rank, observed);
    this.controls = this.page?.listControls() ?? [];
    await Promise.allSettled(this.pendingBodies);
  }

  private add(expression: string, rank: number, observed: ObservedValue, isAssignable = false): void {
    const afterAssignment = isAssignable ? [] : undefined;
    const knownRank = this.observations.get(expression)?.rank;
    this.observations.set(expression, { ...observed, expression, afterAssignment, rank: knownRank ?? rank });
  }

  private read(expression: string, read: () => unknown, rank: number, isAssignable = false): void {
    if (rank > MAX_RANK || this.observations.size >= MAX_OBSERVATIONS) return;
    try {
      this.visit(expression, read(), rank, isAssignable);
    } catch {
      // A getter is the project's code, and a query throws if it finds nothing.
    }
  }

  private visit(expression: string, value: unknown, rank: number, isAssignable: boolean): void {
    if (typeof value === 'string') {
      this.add(expression, rank, { type: 'text', text: value.slice(0, MAX_TEXT_LENGTH) }, isAssignable);
      return;
    }
    const literal = serializeValue(value);
    if (literal.kind !== 'unknown')
      this.add(expression, rank, { type: 'value', value: literal }, isAssignable);
    if (Object(value) !== value || this.visited.has(value)) return;
    this.visited.add(value);
    const object = value as KnownMembers;
    if (typeof value === 'function') this.visitMock(expression, object, rank);
    else if (Array.isArray(value)) this.visitArray(expression, value, rank);
    else if (object.nodeType) this.visitNode(expression, value as DomElement, rank);
    else if (object.element && object.emitted) this.visitWrapper(expression, object, rank);
    else if (typeof (object.status ?? object.statusCode) === 'number' && object.headers) {
      this.visitResponse(expression, object, rank);
    } else if (!object.listen) this.visitObject(expression, object, rank);
  }

  private visitMock(expression: string, { mock }: KnownMembers, rank: number): void {
    const calls = mock?.calls
      ?.slice(0, MAX_CALLS)
      .map((call) => ('arguments' in call ? call.arguments : call));
    if (!calls) return;
    const values = calls.map((call) => call.map((value) => ({ value: serializeValue(value) })));
    this.add(expression, Math.min(rank, RANKS.outer), { type: 'calls', calls: values });
    // The other arguments may hold what cannot be asserted, such as a token.
    const [first] = mock?.calls ?? [];
    for (const [index, value] of Array.isArray(first) ? first.slice(0, MAX_ITEMS).entries() : [])
      this.read(`${expression}.mock.calls[0][${index}]`, () => value, RANKS.outer + 1);
  }

  private visitArray(expression: string, items: unknown[], rank: number): void {
    this.read(`${expression}.length`, () => items.length, rank + 1);
    for (const [index, item] of items.slice(0, MAX_ITEMS).entries()) {
      this.read(`${expression}[${index}]`, () => item, rank + 1);
    }
  }

  private visitObject(expression: string, object: object, rank: number): void {
    const names = listPublicProperties(object).filter((name) => /^[a-z$][\w$]*$/i.test(name));
    if ('stack' in object && 'message' in object)
      this.read(`${expression}?.message`, () => object.message, rank);
    const functions = names.filter(
      (name) => typeof Object.getOwnPropertyDescriptor(object, name)?.value === 'function',
    );
    this.objects.push({ expression, classNames: [getClassName(object)], functions });
    // A hook's state changes only through its functions.
    const isAssignable = isPlainObject(object) && !/\.current\b/.test(expression);
    // What Testing Library's `render` returns has more queries than that.
    const isQuery = (name: string): boolean => /^(get|query|find)(All)?By/.test(name);
    const isHookHistory = (name: string): boolean => name === 'all' && names.includes('current');
    for (const name of names.filter((each) => !isQuery(each) && !isHookHistory(each)).slice(0, MAX_KEYS)) {
      const part = `${expression.startsWith('await ') ? `(${expression})` : expression}.${name}`;
      const read = (): unknown => Reflect.get(object, name);
      if (name === 'emitted' && functions.includes(name)) this.visitEmitted(part, object, rank);
      // The `current` of a hook's result and the `value` of a ref only lead to the value.
      else this.read(part, read, rank + Number(!/^(current|value)$/.test(name)), isAssignable);
    }
  }

  private visitNode(expression: string, node: DomElement, rank: number): void {
    if (/(^|\.)container$/.test(expression)) this.page ??= new RenderedPage(node, expression, this.scope);
    if (!/\b(query\w*|get(All)?ByText)\(|baseElement$/.test(expression))
      this.read(`${expression}.textContent`, () => node.textContent, rank + 1);
  }

  private visitWrapper(expression: string, wrapper: KnownMembers, rank: number): void {
    if (!/^[\w$]+$/.test(expression) || !wrapper.element) return;
    this.page = new RenderedPage(wrapper.element, expression, this.scope, true);
    this.read(`${expression}.text()`, () => wrapper.element?.textContent?.trim(), rank);
    this.visitEmitted(`${expression}.emitted`, wrapper, rank);
  }

  private visitEmitted(emitted: string, owner: KnownMembers, rank: number): void {
    const { quote } = this.scope;
    for (const [event, payloads] of Object.entries(owner.emitted?.() ?? {})) {
      // The events of the DOM that bubble up are recorded too.
      if ([payloads].flat(2).some((payload) => 'isTrusted' in Object(payload))) continue;
      this.read(`${emitted}(${quote}${event}${quote})`, () => payloads, rank);
    }
  }

  /** For supertest, Fastify's `inject` and `fetch`. */
  private visitResponse(expression: string, response: KnownMembers, rank: number): void {
    const key = typeof response.status === 'number' ? 'status' : 'statusCode';
    const value = numberValue(response[key] as number);
    const path = (response.req?.path ?? response.url)?.replace(/^\w+:\/\/[^/]*/, '');
    this.add(`${expression}.${key}`, rank, { type: 'value', value, isStatusCode: true, path });
    if (!response.clone) {
      this.read(`${expression}.body`, () => response.body, rank + 1);
      if (typeof response.text === 'string') this.read(`${expression}.text`, () => response.text, rank + 2);
      if (response.headers?.location)
        this.read(`${expression}.headers.location`, () => response.headers?.location, rank + 1);
      return;
    }
    const { quote } = this.scope;
    const readHeader = (name: string): string | null | undefined => response.headers?.get?.(name);
    for (const name of response.headers?.keys?.() ?? []) {
      if (VARYING_HEADER.test(name)) continue;
      const read = (): unknown => readHeader(name);
      this.read(
        `${expression}.headers.get(${quote}${name}${quote})`,
        read,
        rank + (name === 'location' ? 1 : 3),
      );
    }
    const isJson = readHeader('content-type')?.includes('json');
    const readBody = (text: string): void =>
      this.read(
        `await ${expression}.${isJson ? 'json' : 'text'}()`,
        (): unknown => (isJson ? JSON.parse(text) : text),
        rank + 1,
      );
    this.pendingBodies.push(response.clone().text().then(readBody));
  }
}
