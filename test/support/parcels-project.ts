// Creates the project that the server and editor tests verify: one small change with each kind of finding.
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { createTempFolder, TestRepository, type FileChanges } from './test-repository';
import { POLL_OPTIONS } from './polling';

const LABEL_FUNCTION = `

def label(name):
    return name.upper()
`;

export const BASE_SOURCE = `def shipping(weight):
    return 5
${LABEL_FUNCTION}`;

export const CHANGED_SOURCE = `def shipping(weight, express=False):
    # Heavy parcels go by road.
    if not weight:
        raise ValueError("no weight")
    if weight > 20:
        return 12
    return 9 if express else 5
${LABEL_FUNCTION}`;

const BASE_TESTS = `from parcels import shipping


def test_light():
    assert shipping(1) == 5
`;

export const CHANGED_TESTS = `${BASE_TESTS}

def test_heavy():
    assert shipping(30) == 12
`;

/** A git repository with pytest in its `.venv`. `more` is written on top of the change. */
export function createParcelsRepository(more: FileChanges = {}): TestRepository {
  const base = {
    'pytest.ini': '[pytest]\npythonpath = .\n',
    'parcels.py': BASE_SOURCE,
    'tests/test_parcels.py': BASE_TESTS,
  };
  const change = { 'parcels.py': CHANGED_SOURCE, 'tests/test_parcels.py': CHANGED_TESTS, ...more };
  return addPytestEnvironment(new TestRepository(base, change, 'parcels'));
}

export function addPytestEnvironment(repository: TestRepository): TestRepository {
  repository.createVirtualEnvironment();
  return repository;
}

/** The parcels repository, with a suite that waits until it is released, so that a test can act during the run. */
export function createPausedParcelsRepository(more: FileChanges = {}) {
  const signals = createTempFolder();
  const started = path.join(signals, 'started');
  const released = path.join(signals, 'released');
  const waiting = `import os, pathlib, time


def test_waits():
    pathlib.Path(${JSON.stringify(started)}).write_text(str(os.getpid()))
    while not os.path.exists(${JSON.stringify(released)}):
        time.sleep(0.02)
`;
  const pid = () => (fs.existsSync(started) ? Number(fs.readFileSync(started, 'utf8')) : 0);
  const repository = createParcelsRepository({ 'tests/test_waiting.py': waiting, ...more });
  return {
    repository,
    root: repository.root,
    hasStarted: () => pid() > 0,
    /** Waits for the suite to start, and returns the id of the process that runs the tests. */
    async started(): Promise<number> {
      await expect.poll(pid, POLL_OPTIONS).toBeGreaterThan(0);
      return pid();
    },
    release: () => fs.writeFileSync(released, ''),
  };
}
