// Creates a temporary git repository with a change in it, and runs Verdict on it, in this process or through the CLI.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { type Finding, isExcludedFromCoverage } from '../../server/src/model/results/finding';
import type {
  TaskContext,
  ConfigOverrides,
  VerifyRequest,
  LocalVerification,
} from '../../server/src/model/verification';
import { verify } from '../../server/src/features/verify/verify';
import { PYTHON } from './python-interpreter';

/** A file's content, `null` to delete it, or `[from, to]` to edit it. */
export type FileChanges = Record<string, string | Buffer | null | [string, string]>;

export const CLI = path.resolve('dist/server/cli.cjs');

export const lines = (...rows: string[]) => `${rows.join('\n')}\n`;

export function createTempFolder(): string {
  const folder = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), 'verdict-')));
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** The findings, except those of the test audit. */
export function listNonAuditFindings({ findings, audit }: LocalVerification): Finding[] {
  const advice = new Set<unknown>(audit.findings);
  return findings.filter((finding) => !advice.has(finding));
}

/** The verdict and its reason, then each finding as `code file:line`. */
export function summarizeVerification(verification: LocalVerification): string[] {
  const { verdict, reasonCode } = verification.report;
  const found = listNonAuditFindings(verification).map(
    (finding) =>
      `${isExcludedFromCoverage(finding) ? 'excluded' : finding.code} ${finding.file}:${finding.range.start.line}`,
  );
  return [`${verdict} ${reasonCode}`, ...found];
}

export class TestRepository {
  /** The repository's parent folder, for files that must be outside the repository. */
  readonly home = createTempFolder();
  readonly root: string;
  readonly env: NodeJS.ProcessEnv;

  /** Commits `base`, then writes `change`. */
  constructor(base: FileChanges, change: FileChanges = {}, name = 'project') {
    this.root = path.join(this.home, name);
    this.env = {
      VERDICT_CACHE_DIR: path.join(this.home, 'cache'),
      PATH: `${path.dirname(PYTHON)}${path.delimiter}${process.env.PATH}`,
      VIRTUAL_ENV: '',
      CONDA_PREFIX: '',
      TEST_HOME: this.home,
    };
    this.write({ '.gitignore': 'node_modules\n.venv\ndist\n', ...base });
    this.git('init', '-q', '-b', 'main');
    this.commit().write(change);
  }

  write(files: FileChanges): this {
    for (const [name, content] of Object.entries(files)) {
      const file = path.join(this.root, name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      if (content === null) {
        fs.rmSync(file);
      } else if (Array.isArray(content)) {
        const text = fs.readFileSync(file, 'utf8');
        expect(text).toContain(content[0]);
        fs.writeFileSync(
          file,
          text.replace(content[0], () => content[1]),
        );
      } else {
        fs.writeFileSync(file, content);
      }
    }
    return this;
  }

  link(name: string, target: string): this {
    fs.mkdirSync(path.dirname(path.join(this.root, name)), { recursive: true });
    fs.symlinkSync(target, path.join(this.root, name), 'junction');
    return this;
  }

  /** Links each of Verdict's own packages, such as vitest, jest and mocha. A link to the whole folder would be copied. */
  withNodeModules(): this {
    const packages = fs
      .readdirSync('node_modules')
      .filter((name) => name === '.bin' || !name.startsWith('.'));
    for (const name of packages) this.link(`node_modules/${name}`, path.resolve('node_modules', name));
    return this;
  }

  /**
   * Makes .venv with pytest, and with `folders` on its path as an editable install puts them. Returns its
   * site-packages.
   */
  createVirtualEnvironment(...folders: string[]): string {
    const findSitePackages = (python: string) =>
      execFileSync(python, ['-c', 'import sysconfig; print(sysconfig.get_path("purelib"))'])
        .toString()
        .trim();
    execFileSync(PYTHON, ['-m', 'venv', '--without-pip', path.join(this.root, '.venv')]);
    const sitePackages = findSitePackages(
      path.join(this.root, '.venv', path.basename(path.dirname(PYTHON)), path.basename(PYTHON)),
    );
    fs.writeFileSync(
      path.join(sitePackages, 'project.pth'),
      lines(...folders.map((folder) => path.join(this.root, folder)), findSitePackages(PYTHON)),
    );
    return path.relative(this.root, sitePackages);
  }

  git(...args: string[]): string {
    const identity = [
      '-c',
      'user.name=test',
      '-c',
      'user.email=test@example.invalid',
      '-c',
      'protocol.file.allow=always',
    ];
    return execFileSync('git', [...identity, ...args], { cwd: this.root, stdio: 'pipe' }).toString();
  }

  stage(): this {
    this.git('add', '-A');
    return this;
  }

  commit(): this {
    this.stage().git('commit', '-q', '--allow-empty', '-m', 'commit');
    return this;
  }

  /** Every verification is also checked to leave each byte of the repository, .git included, as it was. */
  async verify(
    options: Partial<VerifyRequest> & ConfigOverrides = {},
    context: Partial<TaskContext> = {},
  ): Promise<LocalVerification> {
    const { testCommand, python, timeout, jobs, ...rest } = options;
    const request: VerifyRequest = {
      folder: this.root,
      mode: { kind: 'working-tree' },
      mutate: false,
      flakyCheck: false,
      overrides: { testCommand, python, timeout, jobs },
      ...rest,
    };
    const before = this.hashFiles();
    for (const [name, value] of Object.entries(this.env)) vi.stubEnv(name, value);
    try {
      return await verify(request, { signal: new AbortController().signal, ...context });
    } finally {
      vi.unstubAllEnvs();
      expect(this.hashFiles()).toEqual(before);
    }
  }

  async verifyAndSummarize(options: Partial<VerifyRequest> & ConfigOverrides = {}): Promise<string[]> {
    return summarizeVerification(await this.verify(options));
  }

  runCli(args: string[], input?: string | Buffer) {
    return spawnSync(process.execPath, [CLI, ...args], {
      cwd: this.root,
      env: { ...process.env, ...this.env },
      encoding: 'utf8',
      input,
    });
  }

  /** Redirects standard output to a file, as the shell's `>` does, and returns what was written. */
  runCliToFile(name: string, args: string[]): string {
    const file = path.resolve(this.root, name);
    const output = fs.openSync(file, 'w');
    const env = { ...process.env, ...this.env };
    spawnSync(process.execPath, [CLI, ...args], { cwd: this.root, env, stdio: ['ignore', output, 'pipe'] });
    fs.closeSync(output);
    return fs.readFileSync(file, 'utf8');
  }

  spawnCli(...args: string[]) {
    return spawn(process.execPath, [CLI, ...args], { cwd: this.root, env: { ...process.env, ...this.env } });
  }

  hashFiles(folder = this.root): Record<string, string> {
    const entries = fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const file = path.join(folder, entry.name);
      if (entry.isDirectory()) return Object.entries(this.hashFiles(file));
      if (entry.isSymbolicLink()) return [[file, fs.readlinkSync(file)]];
      return [[file, createHash('sha1').update(fs.readFileSync(file)).digest('hex')]];
    });
    return Object.fromEntries(entries);
  }
}
