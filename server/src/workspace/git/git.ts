// Runs read-only git commands in a repository.
import { advice } from '../../model/advice';
import { InputError } from '../../model/errors';
import { type SetupProblem, createSettingFix } from '../../model/setup-problem';
import { runProgram } from '../../execution/process/run-program';

/** The commands take no optional lock, so git never refreshes the user's index. */
export class Git {
  constructor(
    readonly root: string,
    private readonly signal: AbortSignal,
  ) {}

  /** Finds the repository that holds `folder`, or tells why there is none. */
  static async find(folder: string, signal: AbortSignal): Promise<Git | SetupProblem> {
    const { exitCode, stdout, stderr } = await runProgram('git', ['rev-parse', '--show-toplevel'], {
      cwd: folder,
      signal,
      env: { LC_ALL: 'C' },
    });
    if (exitCode === 0) return new Git(stdout.toString().trimEnd(), signal);
    if (exitCode === undefined) {
      return {
        text: 'git was not found on PATH. Install it.',
        fix: createSettingFix('git.path', 'Locate Git'),
      };
    }
    if (/not a git repository/.test(stderr)) {
      const fix = { kind: 'run', title: 'Run git init', command: 'git init', folder } as const;
      return { text: `${folder} is not in a git repository. ${advice.runFix(fix, ' there')}.`, fix };
    }
    const fix = { kind: 'run', title: 'Run git status', command: 'git status', folder } as const;
    const text = `git cannot read ${folder} (${stderr}). ${advice.runFix(fix, ' there')}, and fix what it reports.`;
    return { text, fix };
  }

  async readBytes(args: string[], input?: string): Promise<Buffer> {
    const { exitCode, stdout, stderr } = await this.run(args, input);
    if (exitCode !== 0) throw new InputError(`git ${args[0] ?? ''} failed: ${stderr}`);
    return stdout;
  }

  /** Splits the output of a command that was given `-z`. */
  async readFields(args: string[]): Promise<string[]> {
    return (await this.readBytes(args)).toString().split('\0').slice(0, -1);
  }

  /** Undefined when the command fails. */
  async readText(args: string[], input?: string): Promise<string | undefined> {
    const { exitCode, stdout } = await this.run(args, input);
    return exitCode === 0 ? stdout.toString().trimEnd() : undefined;
  }

  /** Maps each object id to its content. */
  async readBlobs(ids: string[]): Promise<Map<string, Buffer>> {
    const blobs = new Map<string, Buffer>();
    if (ids.length === 0) return blobs;
    const output = await this.readBytes(['cat-file', '--batch'], `${[...new Set(ids)].join('\n')}\n`);
    // Each object is a line with its id, type and size, then its content, then a line break.
    let offset = 0;
    while (offset < output.length) {
      const start = output.indexOf('\n', offset) + 1;
      const [id = '', type, size] = output.toString('latin1', offset, start - 1).split(' ');
      if (type !== 'blob') throw new InputError(`git lacks the object ${id}. Fetch it, and try again.`);
      blobs.set(id, output.subarray(start, start + Number(size)));
      offset = start + Number(size) + 1;
    }
    return blobs;
  }

  private run(args: string[], input: string | undefined): ReturnType<typeof runProgram> {
    return runProgram('git', args, {
      cwd: this.root,
      signal: this.signal,
      env: { GIT_OPTIONAL_LOCKS: '0' },
      input,
    });
  }
}
