// Calls the project's functions on Verdict's request, with side effects blocked, and reports what each call did.
// It runs as a test inside the project's runner, so the project's code is compiled as for any test.
import net from 'node:net';
import path from 'node:path/posix';
import readline from 'node:readline';
import { setImmediate } from 'node:timers';
import {
  type CallOutcome,
  type CallRequest,
  type ObservedValues,
  RECORD_OPERAND_FUNCTION,
  type CallObservation,
  type CallBatchResult,
  type CallBatch,
} from '../../../src/model/runtime/call-protocol';
import { NondeterminismDetector } from './nondeterminism';
import { collectAssertableValues } from './assertable-values';
import type { SideEffectGuard } from '../guards/side-effect-guard';
import type { RunContext } from '../run-context';
import type { SwitchState } from '../probes/switch-state';
import { awaitWithTimeout, isTimeout, runWithTimeout, TIMED_OUT } from './call-timeout';
import { describeError, errorMessage } from './thrown-errors';
import { TimerTracker } from './timer-tracker';
import { serializeValue } from './serialize-value';

/** Provided by the evaluator's test file, which alone has the runner's module loader and global object. */
export interface EvaluatorHost {
  realm: typeof globalThis;
  load(specifier: string): unknown;
  /** Makes `load` run modules again, if the runner allows that. */
  resetModules(): void;
}

type ModuleExports = Partial<Record<string, unknown>>;

const MAX_TIMEOUTS = 2;
const MAX_ITEMS = 50;
const MAX_OPERANDS = 40;

const { stringify, parse } = JSON;

async function collectItems(iterable: Iterable<unknown> | AsyncIterable<unknown>): Promise<unknown[]> {
  const items: unknown[] = [];
  for await (const item of iterable) {
    items.push(item);
    // The message matches BUILT_IN_ERROR, so no test is written to expect this error.
    if (items.length > MAX_ITEMS) throw new RangeError('Invalid count');
  }
  return items;
}

function observeVariables(variables: object): ObservedValues {
  return runWithTimeout(() =>
    Object.fromEntries(
      Object.entries(variables).map(([name, value]) => [name, collectAssertableValues(value)]),
    ),
  );
}

/** The part of `observed` that `other` lacks or has another value for. */
function keepDifferences(observed: ObservedValues, other: ObservedValues): ObservedValues {
  return Object.fromEntries(
    Object.entries(observed).map(([name, values]) => {
      const different = Object.entries(values).filter(
        ([accessPath, value]) => stringify(other[name]?.[accessPath]) !== stringify(value),
      );
      return [name, Object.fromEntries(different)];
    }),
  );
}

/** A TypeScript file may have been compiled, so its JavaScript extension is tried second. */
function listSpecifiers(file: string, importer: string): string[] {
  const relative = `./${path.relative(path.dirname(`/${importer}`), `/${file}`)}`;
  return [...new Set([relative, relative.replace(/\.([cm]?)tsx?$/, '.$1js')])];
}

class CallHandler {
  private readonly modules = new Map<string, ModuleExports>();
  private readonly nondeterminism: NondeterminismDetector;
  private readonly timers = new TimerTracker();
  /** The switches that were on when `modules` were imported, joined by commas. */
  private switchesAtImport = '';
  private switchesOn: number[] = [];
  private operands: CallObservation['notes'] = [];

  constructor(
    private readonly host: EvaluatorHost,
    private readonly testFile: string,
    private readonly switches: SwitchState,
    private readonly guard: SideEffectGuard,
  ) {
    this.nondeterminism = new NondeterminismDetector(host.realm);
    Reflect.set(host.realm, RECORD_OPERAND_FUNCTION, (id: number, operand: unknown) => {
      if (this.operands.length < MAX_OPERANDS) this.operands.push([id, serializeValue(operand)]);
      return operand;
    });
  }

  async runBatch(batch: CallBatch): Promise<CallBatchResult> {
    const problem = await this.importModules(batch.needs, batch.reloads ? batch.on : []);
    const result: CallBatchResult = { obstacle: problem, atImport: this.listHits(), observations: [] };
    this.switchesOn = batch.on;
    let timeouts = 0;
    for (const call of problem ? [] : batch.experiments) {
      const observation = await (batch.careful ? this.observeTwice(call) : this.observe(call));
      result.observations.push(observation);
      if (observation.ending === TIMED_OUT) timeouts++;
      if (timeouts >= MAX_TIMEOUTS) break;
    }
    this.resetSwitches([]);
    return result;
  }

  private listHits(): number[] {
    return Object.keys(this.switches.counts().hits).map(Number);
  }

  private resetSwitches(on: number[]): void {
    this.switches.begin({ on, maxHits: Infinity });
  }

  /** Returns the problem, if a file cannot be imported or has a side effect at import. */
  private async importModules(files: string[], on: number[]): Promise<CallOutcome | undefined> {
    if (on.join() !== this.switchesAtImport) {
      this.host.resetModules();
      this.modules.clear();
      this.resetSwitches(on);
    }
    this.switchesAtImport = on.join();
    this.guard.state = 'importing';
    this.guard.attempts = [];
    const errors: unknown[] = [];
    for (const file of files) {
      for (const specifier of listSpecifiers(file, this.testFile)) {
        if (this.modules.has(file)) break;
        try {
          this.modules.set(file, (await this.host.load(specifier)) as ModuleExports);
        } catch (error) {
          errors.push(error);
        }
      }
    }
    this.guard.state = 'calling';
    const [attempt] = this.guard.attempts;
    if (attempt) return { kind: 'forbidden', cause: `${attempt} at import` };
    if (files.every((file) => this.modules.has(file))) return undefined;
    return { kind: 'void', cause: `cannot be imported: ${errorMessage(errors[0])}` };
  }

  /** Repeats the call with a shifted clock, to detect a result that differs from run to run. */
  private async observeTwice(call: CallRequest): Promise<CallObservation> {
    const randomCallsBefore = this.nondeterminism.randomCalls;
    const first = await this.observe(call);
    this.nondeterminism.isClockShifted = true;
    const second = await this.observe(call);
    this.nondeterminism.isClockShifted = false;

    if (first.ending.kind === 'forbidden') return first;
    if (this.nondeterminism.randomCalls > randomCallsBefore) {
      return { ...first, ending: { kind: 'varies', cause: 'depends on chance' } };
    }
    if (stringify(first.ending) !== stringify(second.ending)) {
      return { ...first, ending: { kind: 'varies', cause: 'depends on the clock or on earlier calls' } };
    }
    return first;
  }

  /** Evaluates the call, and reports it as forbidden if it tried a side effect. */
  private async observe(call: CallRequest): Promise<CallObservation> {
    this.resetSwitches(this.switchesOn);
    this.operands = [];
    this.guard.attempts = [];
    const { result: observation, leavesTimer } = await this.timers.watch(async () => {
      const evaluated = await this.evaluateCall(call).catch((error: unknown): CallObservation => {
        const cause = `cannot be given its input: ${errorMessage(error)}`;
        return { ending: isTimeout(error) ? TIMED_OUT : { kind: 'void', cause }, hits: [], notes: [] };
      });
      // Work that the call deferred must run under the guard now, since a written test has no guard.
      await new Promise((resolve) => setImmediate(resolve));
      return evaluated;
    });
    const cause = this.guard.attempts[0] ?? (leavesTimer ? 'leaves a timer running' : undefined);
    if (!cause || observation.ending === TIMED_OUT) return observation;
    return { ...observation, ending: { kind: 'forbidden', cause } };
  }

  /** Implements `_ref` in the code of a request. */
  private readonly findExport = (file: string, exported: string): unknown => {
    const module = this.modules.get(file) ?? {};
    if (exported === 'module.exports') return module.default ?? module;
    return exported in module ? module[exported] : (Object(module.default) as ModuleExports)[exported];
  };

  private evaluateExpression(source: string, variables: Record<string, unknown>): unknown {
    const compiled = new this.host.realm.Function('_ref', ...Object.keys(variables), `return ${source}`);
    return runWithTimeout(() =>
      (compiled as (...args: unknown[]) => unknown)(this.findExport, ...Object.values(variables)),
    );
  }

  private async evaluateCall({ prepare, steps, action }: CallRequest): Promise<CallObservation> {
    const variables: Record<string, unknown> = {};
    for (const [name, source] of prepare) variables[name] = this.evaluateExpression(source, variables);
    for (const step of steps) this.evaluateExpression(step, variables);

    // Observing variables runs getters that the written test will not run, so those hits are discarded.
    const setupHits = this.listHits();
    const before = observeVariables(variables);
    this.resetSwitches(this.switchesOn);
    const readCoverage = (): Pick<CallObservation, 'hits' | 'notes'> => ({
      hits: [...new Set([...setupHits, ...this.listHits()])],
      notes: [...this.operands],
    });

    let awaited = false;
    let iterated = false;
    let result: unknown;
    try {
      result = this.evaluateExpression(action, variables);
      const members = Object(result) as Partial<Record<string | symbol, unknown>>;
      iterated = typeof members.next === 'function' && /Generator/.test(String(members[Symbol.toStringTag]));
      awaited = iterated ? Symbol.asyncIterator in members : typeof members.then === 'function';
      if (iterated) result = await awaitWithTimeout(collectItems(result as Iterable<unknown>));
      else if (awaited) result = await awaitWithTimeout(result);
    } catch (error) {
      if (isTimeout(error)) throw error;
      return { ending: { kind: 'raised', awaited, iterated, ...describeError(error) }, ...readCoverage() };
    }
    const coverage = readCoverage();
    const after = observeVariables({ result, ...variables });
    const changes = { facts: keepDifferences(after, before), before: keepDifferences(before, after) };
    return { ending: { kind: 'returned', awaited, iterated, ...changes }, ...coverage };
  }
}

/** Answers each line of batches with a line of results. It never returns: Verdict ends the process. */
export async function serveCallEvaluator(
  run: RunContext,
  host: EvaluatorHost,
  switches?: SwitchState,
  guard?: SideEffectGuard,
): Promise<void> {
  if (!run.plan.evaluator || !switches || !guard) throw new Error('This run has no call evaluator.');
  const socket = net.connect(run.plan.evaluator.address);
  const handler = new CallHandler(host, run.plan.only?.[0] ?? '', switches, guard);
  // A call may leave a promise that rejects later, which would make the runner end this test.
  for (const event of ['uncaughtException', 'unhandledRejection']) {
    process.removeAllListeners(event).on(event, () => undefined);
  }
  for await (const line of readline.createInterface(socket)) {
    const results: CallBatchResult[] = [];
    for (const batch of parse(line) as CallBatch[]) results.push(await handler.runBatch(batch));
    socket.write(`${stringify(results)}\n`);
  }
  await new Promise(() => undefined);
}
