// Makes a copy of a Python environment use itself: its scripts, launchers and path files name the original.
import { isUtf8 } from 'node:buffer';
import { quote } from 'shell-quote';
import { resolveRealPath } from '../../../workspace/files/disk-paths';
import { replaceFolder } from '../../isolation/folder-paths';

export interface EnvironmentMove {
  /** The real path of the environment, and that of its copy. */
  from: string;
  to: string;
  /** Rewrites the real paths that lead into the project or the environment. */
  redirect: (text: string) => string;
}

const FILE_WITH_PATHS =
  /[\\/]((bin|Scripts)[\\/][^\\/]+|pyvenv\.cfg|[^\\/]+\.(pth|egg-link)|__editable__[^\\/]*\.py)$/;
/** Where a script names its environment. */
const PREFIX = /^(?:#!|'''exec' )["']?(\/[^"'\n]*)\/bin\/[^/\n]*$|\bVIRTUAL_ENV[= ]["']?(\/[^"'\n]*)["']?$/gm;
const UNQUOTED_PREFIX = /(?<=\bVIRTUAL_ENV=)\/.*$/gm;
const SHEBANG = /^#!(\/.*\/bin\/(?:python|pypy)[^\s/]*)(.*)/;
/** Linux before 5.1 reads no more of the line. */
const MAX_SHEBANG_LENGTH = 127;
/** pip's launcher on Windows is a program, then this line, then a zip archive. */
const LAUNCHER_SHEBANG = /#!"?([^\0\n"]+\.exe)"?(?=[^\0\n]*\n(?:\r\n)?PK)/;

export function holdsEnvironmentPaths(file: string): boolean {
  return FILE_WITH_PATHS.test(file) && !file.includes('node_modules');
}

/** A shebang has no quoting, so the shell starts such an interpreter, as in the scripts that pip writes. */
function repairShebang(line: string, python: string, options: string): string {
  if (!/\s/.test(python) && line.length <= MAX_SHEBANG_LENGTH) return line;
  return `#!/bin/sh\n'''exec' "${python.replace(/["$`\\]/g, '\\$&')}"${options} "$0" "$@"\n' '''`;
}

function relocateText(text: string, { from, to, redirect }: EnvironmentMove): string {
  let moved = redirect(text);
  // The environment may have been made by a path with a link in it.
  for (const [, inShebang, inVariable] of [...moved.matchAll(PREFIX)]) {
    const prefix = inShebang ?? inVariable ?? '';
    if (resolveRealPath(prefix) === from) moved = replaceFolder(moved, prefix, to);
  }
  if (moved === text) return text;
  return moved.replace(SHEBANG, repairShebang).replace(UNQUOTED_PREFIX, (prefix) => quote([prefix]));
}

function relocateLauncher(bytes: Buffer, { redirect }: EnvironmentMove): Buffer {
  const relocated = bytes.toString('latin1').replace(LAUNCHER_SHEBANG, (line, encoded: string) => {
    const python = Buffer.from(encoded, 'latin1').toString();
    const moved = redirect(python);
    return moved === python ? line : Buffer.from(`#!"${moved}"`).toString('latin1');
  });
  return Buffer.from(relocated, 'latin1');
}

export function relocateEnvironmentFile(bytes: Buffer, move: EnvironmentMove): Buffer {
  const isText = !bytes.includes(0) && isUtf8(bytes);
  return isText ? Buffer.from(relocateText(bytes.toString(), move)) : relocateLauncher(bytes, move);
}
