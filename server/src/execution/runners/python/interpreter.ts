// Finds a project's Python interpreter, and queries it for syntax errors and missing modules.
import fs from 'node:fs';
import path from 'node:path';
import { resolveDistPath } from '../../../dist-path';
import { SIZE_LIMITS, type TreeEntry } from '../../../model/change';
import { InputError } from '../../../model/errors';
import { listFolderAndParents } from '../../../model/project-files';
import { SET_PYTHON_FIX } from '../../../model/setup-problem';
import type { Position } from '../../../model/positions';
import { runProgram } from '../../process/run-program';
import type { ProjectConfig } from '../../../workspace/settings/config';

type Sources = [name: string, base64: string][];

interface InterpreterQuery {
  sources?: Sources;
  modules?: string[];
}

interface InterpreterInfo {
  executable: string;
  version: string;
  hasPytest: boolean;
  hasPip: boolean;
  isVirtual: boolean;
}

interface InterpreterReply extends InterpreterInfo {
  /** One for each source. */
  faults: ((Position & { message: string }) | null)[];
  missing: string[];
}

export interface Interpreter extends InterpreterInfo {
  query(query: InterpreterQuery): Promise<InterpreterReply>;
}

const ENVIRONMENT_NAMES = ['.venv', 'venv', 'env', '.env', '.conda', '.pixi/envs/default'];

function listEnvironmentInterpreters(folder: string | undefined): string[] {
  const names = process.platform === 'win32' ? ['Scripts/python.exe', 'python.exe'] : ['bin/python'];
  return folder ? names.map((name) => path.join(folder, name)).filter((file) => fs.existsSync(file)) : [];
}

export class InterpreterFinder {
  private readonly found = new Map<string, Promise<Interpreter | undefined>>();
  private readonly started = new Map<string, Promise<Interpreter | undefined>>();
  private expectedSources: Sources = [];

  constructor(
    private readonly root: string,
    private readonly config: ProjectConfig,
    private readonly signal: AbortSignal,
  ) {}

  /** The next interpreter that starts also checks the syntax of these files, which saves starting it again for that. */
  expectSyntaxQuery(files: { path: string; after: TreeEntry | undefined }[]): void {
    this.expectedSources = files.flatMap(({ path: name, after }): Sources =>
      after?.kind === 'file' && after.bytes.length <= SIZE_LIMITS.sourceBytes
        ? [[name, after.bytes.toString('base64')]]
        : [],
    );
  }

  /** `folder` is the project's, relative to the root. Undefined when there is no Python at all. */
  findInterpreter(folder: string): Promise<Interpreter | undefined> {
    const interpreter = this.found.get(folder) ?? this.search(folder);
    this.found.set(folder, interpreter);
    return interpreter;
  }

  private async search(folder: string): Promise<Interpreter | undefined> {
    const { python: configured, editorPython, editorSystemPython } = this.config;
    const folders = listFolderAndParents(folder).map((each) => path.join(this.root, each));
    const cwd = folders.find((each) => fs.existsSync(each)) ?? this.root;
    if (configured) {
      const file = /[\\/]/.test(configured) ? path.resolve(this.root, configured) : configured;
      const interpreter = await this.start(listEnvironmentInterpreters(file)[0] ?? file, cwd);
      if (interpreter) return interpreter;
      throw new InputError(
        `The configured Python, ${configured}, does not start. Give the path of Python 3.9 or later.`,
        SET_PYTHON_FIX,
      );
    }
    const local = folders.flatMap((each) =>
      ENVIRONMENT_NAMES.flatMap((name) => listEnvironmentInterpreters(path.join(each, name))),
    );
    const managed = local.length > 0 || editorPython ? [] : await this.findManagedEnvironment(folders);
    const active = [process.env.VIRTUAL_ENV, process.env.CONDA_PREFIX].flatMap(listEnvironmentInterpreters);
    const onPath = process.platform === 'win32' ? ['python', 'py'] : ['python3', 'python'];
    for (const candidate of [
      ...(editorPython ? [editorPython] : []),
      ...local,
      ...managed,
      ...active,
      ...(editorSystemPython ? [editorSystemPython] : []),
      ...onPath,
    ]) {
      const interpreter = await this.start(candidate, cwd);
      if (interpreter) return interpreter;
    }
    return undefined;
  }

  /** Poetry and Pipenv keep a project's environment elsewhere, under a name made from the project's path. */
  private async findManagedEnvironment(folders: string[]): Promise<string[]> {
    const tools = [
      ['poetry.lock', 'poetry', 'env', 'info', '--path'],
      ['Pipfile', 'pipenv', '--venv'],
    ];
    for (const [marker = '', tool = '', ...args] of tools) {
      const cwd = folders.find((folder) => fs.existsSync(path.join(folder, marker)));
      if (!cwd) continue;
      // Both are Python programs, which on Windows would print the path in the ANSI code page.
      const env = { PYTHONIOENCODING: 'utf-8' };
      const { stdout } = await runProgram(tool, args, { cwd, env, signal: this.signal });
      return listEnvironmentInterpreters(stdout.toString().trim());
    }
    return [];
  }

  private start(program: string, cwd: string): Promise<Interpreter | undefined> {
    // A version manager's shim chooses the interpreter by the working folder.
    const key = path.isAbsolute(program) ? program : `${program} ${cwd}`;
    const interpreter = this.started.get(key) ?? this.inspect(program, cwd);
    this.started.set(key, interpreter);
    return interpreter;
  }

  private async inspect(program: string, cwd: string): Promise<Interpreter | undefined> {
    const sources = this.expectedSources.splice(0);
    const info = await this.sendQuery(program, cwd, { sources });
    // A source may have crashed an interpreter that does start.
    if (!info) return sources.length > 0 ? this.inspect(program, cwd) : undefined;
    const faultsBySource = new Map(sources.map((source, index) => [source.join('\0'), info.faults[index]]));
    const query = async (request: InterpreterQuery): Promise<InterpreterReply> => {
      const faults = request.sources?.map((source) => faultsBySource.get(source.join('\0')));
      if (!request.modules && faults?.every((fault) => fault !== undefined)) return { ...info, faults };
      const reply = await this.sendQuery(info.executable, cwd, request);
      if (!reply) throw new InputError(`${info.executable} stopped answering.`);
      return reply;
    };
    return { ...info, query };
  }

  private async sendQuery(
    program: string,
    cwd: string,
    query: InterpreterQuery,
  ): Promise<InterpreterReply | undefined> {
    const input = JSON.stringify({ root: this.root, sources: [], modules: [], ...query });
    const args = ['-B', resolveDistPath('runtime/python/query_interpreter.py')];
    const { exitCode, stdout } = await runProgram(program, args, { cwd, signal: this.signal, input });
    // A sitecustomize module or a shim may print too.
    const json = /^\{"executable".*/m.exec(stdout.toString())?.[0];
    return exitCode === 0 && json ? (JSON.parse(json) as InterpreterReply) : undefined;
  }
}
