// Runs the project's own Ruff or Black, and its mypy, on text that is not on disk. Each must be named in the project's
// settings, and be installed in its environment.
import fs from 'node:fs';
import path from 'node:path';
import { listParentFolders } from '../../../model/project-files';
import type { FileText } from '../../../model/runtime/tool-protocol';
import { runProgram } from '../../process/run-program';
import type { CodeTools, ToolRunContext } from '../code-tools';

const SETTINGS_FILES = ['pyproject.toml', 'setup.cfg', 'tox.ini', '.pre-commit-config.yaml', 'Makefile'];
const FORMATTERS = { ruff: ['format', '--no-cache'], black: ['--quiet'] };
const MYPY_ERROR = /^(.+?):(\d+):(?:\d+:)* error: (.*)/gm;

function isUsed(tool: string, file: string, { tree }: ToolRunContext): boolean {
  const ownFiles = ['', '.'].flatMap((dot) => [`${dot}${tool}.toml`, `${dot}${tool}.ini`]);
  return listParentFolders(file).some(
    (folder) =>
      ownFiles.some((name) => tree.exists(path.posix.join(folder, name))) ||
      SETTINGS_FILES.some((name) =>
        new RegExp(`\\b${tool}\\b`).test(tree.readText(path.posix.join(folder, name)) ?? ''),
      ),
  );
}

function runModule(args: string[], { tree, suite, executor: { signal } }: ToolRunContext, input?: string) {
  const env = { PYTHONDONTWRITEBYTECODE: '1', PYTHONIOENCODING: 'utf-8' };
  return runProgram(suite.python ?? 'python', ['-m', ...args], {
    cwd: path.join(tree.root, suite.folder),
    signal,
    env,
    input,
  });
}

export const pythonCodeTools: CodeTools = {
  async format(draft, model, context) {
    for (const [tool, options] of Object.entries(FORMATTERS).filter(([name]) =>
      isUsed(name, draft.file, context),
    )) {
      const format = async ({ file, text }: FileText): Promise<string | undefined> => {
        const args = [tool, ...options, '--stdin-filename', path.join(context.tree.root, file), '-'];
        const { exitCode, stdout } = await runModule(args, context, text);
        return exitCode === 0 ? stdout.toString() : undefined;
      };
      if ((await format(model)) === model.text) return format(draft);
    }
    return undefined;
  },

  async findTypeProblems({ file, text }, otherFile, context) {
    const { tree, executor } = context;
    // mypy reads a file that must exist, and takes its text from another.
    const standIn = otherFile ?? file;
    if (!isUsed('mypy', file, context) || !fs.existsSync(path.join(tree.root, standIn))) return undefined;
    const [checked, shadow] = [path.join(tree.root, standIn), executor.cachePath('mypy-draft.py')];
    const check = async (code: string): Promise<{ line: number; message: string }[]> => {
      fs.writeFileSync(shadow, code);
      const options = [
        '--no-pretty',
        '--no-color-output',
        '--follow-imports=silent',
        `--cache-dir=${executor.cachePath('mypy')}`,
      ];
      const { stdout } = await runModule(
        ['mypy', ...options, '--shadow-file', checked, shadow, checked],
        context,
      );
      return [...stdout.toString().matchAll(MYPY_ERROR)].map(([, , line, message = '']) => ({
        line: Number(line),
        message: message.trim(),
      }));
    };
    const own = await check(text);
    const others =
      otherFile !== undefined && own.length > 0 ? await check(tree.readText(otherFile) ?? '') : [];
    return [...own, ...others.map(({ message }) => ({ message }))];
  },
};
