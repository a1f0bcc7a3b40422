// Reads the event files that the runtime wrote during a test run into `Observations`.
import fs from 'node:fs';
import path from 'node:path';
import type { HitOwner, RunEvent, TestResult } from '../model/runtime/run-protocol';
import { type Observations, testKey } from '../model/run';

const CHUNK_BYTES = 1 << 20;

/** Whole lines only: a process that was killed may have left half of one. */
function* readCompleteLines(file: string): Generator<string> {
  const descriptor = fs.openSync(file, 'r');
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  const decoder = new TextDecoder();
  try {
    let rest = '';
    for (let size; (size = fs.readSync(descriptor, buffer)) > 0;) {
      const lines = (rest + decoder.decode(buffer.subarray(0, size), { stream: true })).split('\n');
      rest = lines.pop() ?? '';
      yield* lines;
    }
  } finally {
    fs.closeSync(descriptor);
  }
}

export function listEventFiles(folder: string): string[] {
  return fs
    .readdirSync(folder)
    .filter((name) => name.endsWith('.events'))
    .map((name) => path.join(folder, name));
}

export function createObservations(): Observations {
  return {
    started: new Set(),
    interpreterVersions: new Map(),
    runners: new Set(),
    launched: new Map(),
    runnerSteps: 0,
    totals: new Map(),
    unknownOptions: new Set(),
    projectFilters: new Set(),
    selection: new Set(),
    testPatterns: new Map(),
    collected: new Set(),
    planned: [],
    leftOut: [],
    results: [],
    nothingToRun: false,
    hits: new Map(),
    siteHits: new Map(),
    frameworkEvents: [],
    calls: [],
    trials: [],
    fileAccesses: [],
    inputs: [],
    unplaced: new Set(),
    otherCopies: new Map(),
    unobserved: new Map(),
    servedInMemory: new Set(),
    hasUnprobedLoad: false,
    plainLoads: [],
    switches: new Map(),
    maxHitsInTest: 0,
    hasEndlessLoop: false,
    usedSharedResource: false,
    observedWrites: [],
    refusedWrites: [],
  };
}

export function readObservations(folder: string): Observations {
  const observed = createObservations();
  const owners = new Map<string, HitOwner>();
  const intern = (owner: HitOwner): HitOwner => {
    const key = `${testKey(owner)}\0${String(owner.inFixture)}`;
    if (!owners.has(key)) owners.set(key, owner);
    return owners.get(key) ?? owner;
  };

  for (const file of listEventFiles(folder)) {
    let owner: HitOwner | undefined;
    // A refused write is reported before the trial that made it.
    let refused: string | undefined;
    for (const line of readCompleteLines(file)) {
      const event = JSON.parse(line) as RunEvent;
      if (typeof event === 'number')
        observed.hits.set(event, (observed.hits.get(event) ?? new Set()).add(owner));
      else if (typeof event === 'string')
        observed.siteHits.set(event, (observed.siteHits.get(event) ?? new Set()).add(owner));
      else if (event.event === 'owner') owner = event.owner ? intern(event.owner) : undefined;
      else if (event.event === 'call') observed.calls.push({ ...event, test: owner });
      else if (event.event === 'file') observed.fileAccesses.push({ ...event, test: owner });
      else if (event.event === 'trial') {
        observed.trials.push({ ...event, refused: event.refused ?? refused });
        refused = undefined;
      } else {
        if (event.event === 'refused-write') refused = `${event.operation} ${event.file}`;
        recordEvent(event, observed);
      }
    }
  }
  return observed;
}

function recordEvent(
  event: Exclude<RunEvent, number | string | { event: 'owner' | 'call' | 'file' | 'trial' }>,
  observed: Observations,
): void {
  switch (event.event) {
    case 'started':
      observed.started.add(event.language);
      observed.interpreterVersions.set(event.language, event.version);
      break;
    case 'session':
      observed.runners.add(event.runner);
      for (const choice of event.selection) observed.selection.add(choice);
      for (const option of event.unknownOptions ?? []) observed.unknownOptions.add(option);
      break;
    case 'project-filter':
      observed.projectFilters.add(event.options);
      break;
    case 'launched':
      observed.launched.set(event.runner, event.label);
      break;
    case 'runner-step':
      observed.runnerSteps++;
      break;
    case 'deferred-exit':
      observed.deferredExitCode = event.code;
      break;
    case 'totals': {
      const { passed = 0, failed = 0 } = observed.totals.get(event.runner) ?? {};
      observed.totals.set(event.runner, { passed: passed + event.passed, failed: failed + event.failed });
      break;
    }
    case 'test-patterns':
      for (const glob of event.globs) observed.testPatterns.set(glob, event.containing ?? '');
      break;
    case 'collected':
      observed.collected.add(event.file);
      break;
    case 'planned':
      for (const test of event.tests) observed.planned.push(test);
      break;
    case 'left-out':
      for (const test of event.tests) observed.leftOut.push(test);
      break;
    case 'result':
      observed.results.push(event);
      break;
    case 'input':
      observed.inputs.push(event);
      break;
    case 'nothing-to-run':
      observed.nothingToRun = true;
      break;
    case 'unplaced':
      for (const probe of event.probes) observed.unplaced.add(probe);
      break;
    case 'other-copy':
      observed.otherCopies.set(event.file, event.copy);
      break;
    case 'switches':
      for (const [id, hits] of Object.entries(event.hits)) observed.switches.set(Number(id), hits);
      observed.maxHitsInTest = event.maxHitsInTest;
      break;
    case 'served':
      observed.servedInMemory.add(event.file);
      break;
    case 'unprobed-load':
      observed.hasUnprobedLoad = true;
      break;
    case 'plain-load':
      observed.plainLoads.push(event);
      break;
    case 'endless-loop':
      observed.hasEndlessLoop = true;
      break;
    case 'shared-resource':
      observed.usedSharedResource = true;
      break;
    case 'write':
      observed.observedWrites.push({ operation: event.operation, file: event.file });
      break;
    case 'refused-write':
      observed.refusedWrites.push({ operation: event.operation, file: event.file });
      break;
    case 'template':
    case 'empty-table':
    case 'step-stopped':
    case 'django-setup':
    case 'makemigrations':
      observed.frameworkEvents.push(event);
      break;
    case 'unobserved':
      observed.unobserved.set(event.language, event.cause);
  }
}

/** For a command that exited 0: a test that both failed and passed was retried, and counts as a retried pass. */
export function mergeRetries(results: TestResult[]): TestResult[] {
  const listKeys = (wanted: TestResult['outcome']) =>
    new Set(results.filter(({ outcome }) => outcome === wanted).map(testKey));
  const passed = listKeys('passed');
  const failed = listKeys('failed');
  const wasRetried = (result: TestResult): boolean =>
    passed.has(testKey(result)) && failed.has(testKey(result));
  return results.map((result) =>
    wasRetried(result) ? { ...result, outcome: 'passed', retried: true } : result,
  );
}
