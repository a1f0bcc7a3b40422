// The project that the server and editor tests verify: one small change, with each kind of finding.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';

/** For `expect.poll`. */
export const PATIENCE = { timeout: 100_000, interval: 20 };

const VENV = path.join(import.meta.dirname, '../../.cache/venv');

const GIT_SETTINGS = ['user.name=Test', 'user.email=test@example.com', 'commit.gpgSign=false'].flatMap(
  (setting) => ['-c', setting],
);

const LABEL = `

def label(name):
    return name.upper()
`;

export const BASE = `def shipping(weight):
    return 5
${LABEL}`;

export const CHANGED = `def shipping(weight, express=False):
    # Heavy parcels go by road.
    if not weight:
        raise ValueError("no weight")
    if weight > 20:
        return 12
    return 9 if express else 5
${LABEL}`;

const BASE_TESTS = `from parcels import shipping


def test_light():
    assert shipping(1) == 5
`;

export const TESTS = `${BASE_TESTS}

def test_heavy():
    assert shipping(30) == 12
`;

export function emptyFolder(): string {
  const folder = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), 'verdict-')));
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** A git repository with pytest in its `.venv`. `more` is written on top of the change. */
export function parcels(more: Record<string, string> = {}) {
  const root = path.join(emptyFolder(), 'parcels');
  const git = (...args: string[]) => execFileSync('git', [...GIT_SETTINGS, ...args], { cwd: root });
  writeFiles(root, {
    '.gitignore': 'build/\n.venv\n',
    'pytest.ini': '[pytest]\npythonpath = .\n',
    'parcels.py': BASE,
    'tests/test_parcels.py': BASE_TESTS,
  });
  fs.symlinkSync(VENV, path.join(root, '.venv'), 'junction');
  git('init', '--quiet');
  git('add', '.');
  git('commit', '--quiet', '--no-verify', '--message=Base');
  writeFiles(root, { 'parcels.py': CHANGED, 'tests/test_parcels.py': TESTS, ...more });
  return { root, git };
}

export function writeFiles(root: string, files: Record<string, string>): void {
  for (const [file, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
    fs.writeFileSync(path.join(root, file), text);
  }
}

/** The same, with a suite that waits until it is released, so that a test can act during the run. */
export function heldParcels(more: Record<string, string> = {}) {
  const signals = emptyFolder();
  const [started, released] = [path.join(signals, 'started'), path.join(signals, 'released')];
  const waiting = `import os, pathlib, time


def test_waits():
    pathlib.Path(${JSON.stringify(started)}).write_text(str(os.getpid()))
    while not os.path.exists(${JSON.stringify(released)}):
        time.sleep(0.02)
`;
  const pid = () => (fs.existsSync(started) ? Number(fs.readFileSync(started, 'utf8')) : 0);
  return {
    root: parcels({ 'tests/test_waiting.py': waiting, ...more }).root,
    hasStarted: () => pid() > 0,
    /** Gives the id of the process that runs the tests. */
    async started(): Promise<number> {
      await expect.poll(pid, PATIENCE).toBeGreaterThan(0);
      return pid();
    },
    release: () => fs.writeFileSync(released, ''),
  };
}
