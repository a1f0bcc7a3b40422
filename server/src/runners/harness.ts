// Runs a suite on one version of the project, in a shadow.
import fs from 'node:fs';
import path from 'node:path';
import type { Tree } from '../model/change';
import type { Plan } from '../model/events';
import type { Probe, Run, Suite } from '../model/run';
import { lastLines } from '../model/words';
import { dottedName, importRootOf } from '../project/layout';
import { type Environment, runCommand } from '../sandbox/process';
import { Shadow } from '../sandbox/shadow';
import { environmentFor } from './environment';
import { distrustConcurrent, foldRetries, readObservations } from './observations';
import { isWritten, pythonProbes, withWrittenProbes } from './probing';

export interface Settings {
  timeoutMs: number;
  /** Variables that the tests do not get. */
  withheld: string[];
  /** The changed Python source files, which must be imported from the shadow and from nowhere else. */
  pythonFiles: string[];
  log: (text: string) => void;
}

export interface RunOptions {
  probes?: Probe[];
  /** The tree holds a mutant: stop at the first failure, and let no linter judge it. */
  mutant?: boolean;
  /** Only these test files' results matter, and no linter's. */
  only?: string[] | 'all';
  timeoutMs?: number;
  env?: Environment;
}

export class Harness {
  constructor(
    private readonly shadow: Shadow,
    readonly settings: Settings,
  ) {}

  /** Lends a second harness, which can run at the same time as this one. */
  twin<T>(use: (harness: Harness) => Promise<T>): Promise<T> {
    const { original, signal } = this.shadow;
    return Shadow.borrow(original, signal, (shadow) => use(new Harness(shadow, this.settings)));
  }

  /** Every run starts from a fresh tree. */
  async run(suite: Suite, tree: Tree, options: RunOptions = {}): Promise<Run> {
    const { shadow, settings } = this;
    const runFolder = shadow.scratch('run');
    const probed = await withWrittenProbes(tree, options.probes ?? [], runFolder);
    await shadow.reset(probed.tree.overlay);
    fs.writeFileSync(path.join(runFolder, 'plan.json'), JSON.stringify(this.plan(suite, tree, options)));

    const cwd = path.join(shadow.folder, suite.folder);
    fs.mkdirSync(cwd, { recursive: true });
    settings.log(`$ ${suite.command}`);
    const exit = await runCommand(shadow.redirect(suite.command), {
      cwd,
      signal: shadow.signal,
      timeoutMs: Math.min(options.timeoutMs ?? Infinity, settings.timeoutMs),
      env: { ...environmentFor(suite, shadow, runFolder, settings.withheld), ...options.env },
    });
    // Messages should point at the user's files, not at a copy that the next run rewrites.
    const relative = (text: string): string =>
      text.replaceAll(`file://${shadow.folder}/`, '').replaceAll(shadow.folder + path.sep, '');
    const output = relative(exit.output);
    const ending = exit.exitCode === undefined ? 'out of time' : `exit ${exit.exitCode}`;
    settings.log(`${lastLines(output, options.mutant ? 3 : 200)}\n(${ending} after ${exit.durationMs} ms)`);

    shadow.assertRoom();
    const seen = readObservations(runFolder);
    for (const { failure } of seen.results) if (failure) failure.output = relative(failure.output);
    for (const id of probed.unplaced) seen.unplaced.add(id);
    distrustConcurrent(seen, tree);
    return {
      ...seen,
      ...exit,
      output,
      results: exit.exitCode === 0 ? foldRetries(seen.results) : seen.results,
    };
  }

  private plan(suite: Suite, tree: Tree, { probes = [], mutant = false, only }: RunOptions): Plan {
    const { pythonFiles } = this.settings;
    const homes = suite.projects.filter(({ language }) => language === 'python').map(({ folder }) => folder);
    const sources = homes
      .map((folder) => path.posix.join(folder, 'src/_'))
      .filter((file) => tree.paths.some((each) => each.startsWith(file.slice(0, -1))));
    const roots = [...sources, ...pythonFiles].map((file) => importRootOf(file, tree));
    return {
      root: tree.root,
      shadow: this.shadow.folder,
      importRoots: [...new Set(roots)].map((root) => path.join(this.shadow.folder, root)),
      modules: Object.fromEntries(pythonFiles.map((file) => [dottedName(file, tree), file])),
      probes: pythonProbes(tree, probes),
      only: only === 'all' ? undefined : only,
      bail: mutant,
      testsOnly: mutant || only !== undefined || probes.some(isWritten),
    };
  }
}
