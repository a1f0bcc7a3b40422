// Recognises a runner as its process starts, and attaches Verdict's observation to it.
import fs from 'node:fs';
import path from 'node:path';
import type { MainScript } from '../main-script';
import type { HitRecorder } from '../probes/hit-recorder';
import type { RunContext } from '../run-context';
import { hasOption } from './arguments';
import { beginStep } from './command-step';
import { jestLauncher } from './jest/launcher';
import { mochaLauncher } from './mocha/observer';
import { watchNodeTest } from './node-test/observer';
import { vitestLauncher } from './vitest/launcher';

const LAUNCHERS = [vitestLauncher, jestLauncher, mochaLauncher];

/** With one of these options a runner prints or deletes something, and runs no test. */
const OPTIONS_WITHOUT_TESTS = [
  'version',
  'help',
  '-h',
  'clearCache',
  'showConfig',
  'listTests',
  'listTags',
  'init',
];

export function launchRunner(run: RunContext, hits: HitRecorder, main: MainScript): void {
  const launcher = LAUNCHERS.find((candidate) => candidate.matches(main));
  if (!launcher) {
    // node:test has no script of its own: any process may load it.
    if (!run.plan.unobserved) watchNodeTest(run, hits);
    return;
  }
  if (!hasOption(process.argv.slice(2), OPTIONS_WITHOUT_TESTS)) {
    const manifest = fs.readFileSync(path.join(main.folder, 'package.json'), 'utf8');
    const { version } = JSON.parse(manifest) as { version: string };
    run.emit({ event: 'launched', runner: launcher.runner, label: `${main.name} ${version}` });
    beginStep(run);
  }
  launcher.launch(run, hits, main);
}
