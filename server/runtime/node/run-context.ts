// Reads the plan of the run that this process belongs to, and writes the events that it reports back to Verdict.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import type { TestFailure, RunPlan, RunEvent, RunRequest } from '../../src/model/runtime/run-protocol';
import type { TestId } from '../../src/model/test';

// Taken now, before a test can mock them.
const { closeSync, openSync, readFileSync, writeSync } = fs;
const { stringify } = JSON;

const MAX_OUTPUT = 6000;

/** The start of the error of a query that finds no element or too many: Testing Library's, and Vue Test Utils'. */
const FAILED_QUERY =
  /^\s*(TestingLibraryElementError\b|\w*Error: (Unable to find (an? (accessible )?element|a label|role=)|Unable to get .* within: |Found multiple elements |Cannot call \w+ on an empty \w*Wrapper|\[vue-test-utils\]: find did not return ))/;

/** Set for a runner's descendants, so that a runner which a test starts is not observed. It holds the user's arguments. */
export const NESTED_VARIABLE = 'VERDICT_NESTED';

export class RunContext {
  readonly plan: RunPlan;
  private readonly eventFile: string;
  private descriptor: number | undefined;

  constructor(readonly folder = process.env.VERDICT_RUN ?? '') {
    this.plan = JSON.parse(readFileSync(path.join(folder, 'plan.json'), 'utf8')) as RunPlan;
    this.eventFile = path.join(folder, `${process.pid}-${Math.random().toString(36).slice(2)}.events`);
  }

  /** Written at once, since runners end their workers without warning. */
  emit(event: RunEvent): void {
    this.descriptor ??= openSync(this.eventFile, 'a');
    writeSync(this.descriptor, `${stringify(event)}\n`);
  }

  /** Verdict deletes the file after each request of a session. */
  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  /** Whether a test, or with no name any test of its file, is to run. */
  isSelected({ file, name }: TestId): boolean {
    const matches = (picked: TestId): boolean =>
      picked.file === file && (!name || !picked.name || picked.name === name);
    return this.plan.pick?.some(matches) ?? true;
  }

  readRequest(): RunRequest {
    return JSON.parse(readFileSync(path.join(this.folder, 'request.json'), 'utf8')) as RunRequest;
  }

  projectPath(file: string): string {
    const absolute = file.startsWith('file:') ? fileURLToPath(file) : path.resolve(file);
    return path.relative(this.plan.copy, absolute).replaceAll(path.sep, '/');
  }
}

/** `stack` is searched for the innermost frame in the test's own file. */
export function createFailure(
  output: string,
  file: string,
  isAssertion: boolean,
  stack = output,
): TestFailure {
  const name = path.basename(file).replace(/[^\w]/g, '\\$&');
  const line = new RegExp(`[\\\\/(\\s]${name}:(\\d+)`).exec(stripVTControlCharacters(stack))?.[1];
  const withoutLibraryFrames = stripVTControlCharacters(output).replace(
    /^\s+at .*(node_modules|node:|runtime.node.preload\.cjs|<anonymous>\)$).*\n?/gm,
    '',
  );
  return {
    output: withoutLibraryFrames.trimEnd().slice(0, MAX_OUTPUT),
    by: isAssertion || FAILED_QUERY.test(stripVTControlCharacters(output)) ? 'assertion' : 'crash',
    line: line ? Number(line) : undefined,
  };
}

/** The failure of a test that threw `thrown`, which need not be an error. */
export function toFailure(thrown: unknown, file: string): TestFailure {
  const { name, message, stack, code, expected } = Object(thrown) as Partial<Record<string, string>>;
  const isAssertion =
    /Assertion/.test(name ?? '') || code === 'ERR_ASSERTION' || /^(Snapshot |expect\()/.test(message ?? '');
  const summary = message === undefined ? String(thrown) : `${name ?? 'Error'}: ${message}`;
  const output = stack?.includes(message ?? summary) ? stack : `${summary}\n${stack ?? ''}`;
  // vitest calls a missing snapshot mismatched.
  const lacksSnapshot =
    /^Snapshot .* mismatched/s.test(message ?? '') && (expected ?? 'undefined') === 'undefined';
  return createFailure(lacksSnapshot ? `No snapshot is stored.\n${output}` : output, file, isAssertion);
}
