// Tests the decision to start a run, and the freshness tracking that it depends on.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { ChangeFingerprint } from '../../../server/src/features/live/change-fingerprint';
import {
  FreshnessTracker,
  type LiveMode,
  type RepositoryFingerprint,
} from '../../../server/src/hosts/lsp/change-tracking/freshness-tracker';
import {
  type RunPolicyState,
  shouldReturnToWorkingTree,
  shouldStartRun,
} from '../../../server/src/hosts/lsp/repository/run-policy';
import type { FileKind } from '../../../server/src/model/change';
import { createTempFolder } from '../../support/test-repository';

const TRIGGERS = ['file-write', 'quiet-period', 'save', 'command'] as const;

/** A change of one file. */
function createFingerprint(
  kind: FileKind,
  digest: string,
  mode: LiveMode = { kind: 'working-tree' },
  overrides: Partial<ChangeFingerprint> = {},
): RepositoryFingerprint {
  const files = [{ path: 'file', kind, digest, affectsVerdict: kind !== 'neutral', isOpaque: false }];
  return {
    mode,
    change: { base: 'base', branch: 'topic', settings: '', ignore: [], files, flags: {}, ...overrides },
  };
}

/** The triggers that start a run, while a run is in progress whose only file has gone from digest `a` to `digest`. */
function listStartingTriggers(
  kind: FileKind,
  digest: string,
  overrides: Partial<RunPolicyState> = {},
): string[] {
  const latestFreshness = new FreshnessTracker('/', createFingerprint(kind, 'a'));
  const now = createFingerprint(kind, digest);
  latestFreshness.compare(now, true);
  const state: RunPolicyState = {
    verifyOnSave: 'afterFirstRun',
    latestFreshness,
    result: undefined,
    isRunning: true,
    hasError: false,
    ...overrides,
  };
  return TRIGGERS.filter((trigger) => shouldStartRun(now, trigger, state));
}

test('changed source starts a run on a save or after the quiet period, but not on each write', () => {
  expect(listStartingTriggers('source', 'b')).toEqual(['quiet-period', 'save', 'command']);
});

test('changed data needs a save, because the tests may have written it', () => {
  expect(listStartingTriggers('unmeasured', 'b')).toEqual(['save', 'command']);
});

test('only a command starts a run for the same source, for a neutral file, or with verifyOnSave never', () => {
  expect(listStartingTriggers('source', 'a')).toEqual(['command']);
  expect(listStartingTriggers('neutral', 'b')).toEqual(['command']);
  expect(listStartingTriggers('source', 'b', { verifyOnSave: 'never' })).toEqual(['command']);
});

test('a save repeats a cancelled run, and the quiet period repeats one that ended with an error', () => {
  expect(listStartingTriggers('source', 'a', { isRunning: false })).toEqual(['save', 'command']);
  expect(
    listStartingTriggers('source', 'a', {
      verifyOnSave: 'never',
      latestFreshness: undefined,
      isRunning: false,
      hasError: true,
    }),
  ).toEqual(['quiet-period', 'command']);
});

test.for([true, false])(
  'undoing an edit restores a result only if the run had ended (running: %s)',
  (isRunning) => {
    const freshness = new FreshnessTracker('/', createFingerprint('source', 'a'));
    freshness.compare(createFingerprint('source', 'b'), isRunning);
    expect(freshness.isFresh).toBe(false);
    freshness.compare(createFingerprint('source', 'a'), isRunning);
    expect(freshness.isFresh).toBe(!isRunning);
  },
);

test.for<[string[], boolean]>([
  [['b', 'a'], false],
  [['a', '', 'a'], true],
])(
  'after the writes %j during a run, which no comparison saw, the result is fresh: %s',
  ([texts, isFresh]) => {
    const root = createTempFolder();
    const freshness = new FreshnessTracker(root, createFingerprint('source', 'a'));
    for (const text of texts) {
      fs.writeFileSync(path.join(root, 'file'), text);
      freshness.markWrittenDuringRun('file');
    }
    freshness.compare(createFingerprint('source', 'a'), true);
    expect(freshness.isFresh).toBe(isFresh);
  },
);

test.for<[string, LiveMode, Partial<ChangeFingerprint>, boolean]>([
  ['a commit ends following the index', { kind: 'staged' }, { base: 'new' }, true],
  ['a switch ends following a branch', { kind: 'base', ref: 'main' }, { branch: 'other' }, true],
  ['a moved base does not end following a branch', { kind: 'base', ref: 'main' }, { base: 'new' }, false],
])('%s', ([, mode, overrides, expected]) => {
  const freshness = new FreshnessTracker('/', createFingerprint('source', 'a', mode));
  const now = createFingerprint('source', 'a', mode, overrides);
  expect(shouldReturnToWorkingTree(now, 'file-write', freshness)).toBe(expected);
  expect(shouldReturnToWorkingTree(now, 'command', freshness)).toBe(false);
});
