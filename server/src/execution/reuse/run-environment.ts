// Describes what every run of a suite depends on besides the project's files: packages, programs and variables.
import fs from 'node:fs';
import path from 'node:path';
import type { Suite } from '../../model/run';
import { resolveRealPath, tryStat } from '../../workspace/files/disk-paths';
import type { ProjectSnapshot } from '../isolation/isolated-copy';
import { isWithin, toFileStamp } from '../isolation/list-disk';
import { digestPackageScan } from '../isolation/package-scan';
import { findOnPath } from '../process/find-program';
import { runProgram } from '../process/run-program';
import { getToolchain } from '../runners/registry';
import { listInheritedVariables } from '../test-environment';
import { describeOutsidePaths } from './outside-paths';
import { digestValue } from './reuse-store';

/** The shell that runs the command sets these anew. */
const SHELL_VARIABLE = /^(_|SHLVL|PWD)$/;

/**
 * These tell which terminal, editor, git command or package manager started Verdict. They differ between the editor
 * and a commit hook, so they count only for code that names them.
 */
const CALLER_VARIABLE = new RegExp(
  `^(${[
    'PATH|PS[12]|TERM(_PROGRAM(_VERSION)?|_SESSION_ID)?|COLORTERM|LS_?COLORS|EDITOR|VISUAL|PAGER|BROWSER',
    'GIT_((AUTHOR|COMMITTER)_(NAME|EMAIL|DATE)|ASKPASS|EDITOR|PAGER|EXEC_PATH|CONFIG_PARAMETERS|REFLOG_ACTION)',
    '(VSCODE|ITERM|KITTY|XPC)_\\w+|__CF\\w+|SSH_(TTY|CLIENT|CONNECTION|ASKPASS(_REQUIRE)?)|TMUX(_PANE)?|WT_(SESSION|PROFILE_ID)',
    'ELECTRON_NO_(ASAR|ATTACH_CONSOLE)|HUSKY|PRE_COMMIT|WINDOWID|COMMAND_MODE',
    'CHROME_DESKTOP|ORIGINAL_XDG_CURRENT_DESKTOP|GDK_BACKEND|NO_AT_BRIDGE|APPLICATION_INSIGHTS_NO_STATSBEAT',
    'VIRTUAL_ENV(_PROMPT)?|NODE|COLOR|npm_(command|(node_)?execpath)',
    'npm_config_(user_agent|(global_)?prefix|(user|global)config|cache|node_gyp|noproxy|init_module|npm_version|yes)',
  ].join('|')})$`,
);

export interface RunEnvironment {
  /** Results are reused only under an equal one. */
  digest: string;
  /** A digest of each variable that depends on what started Verdict. No value is stored, since it may be a secret. */
  callerVariables: Map<string, string>;
}

/** A version manager's `node` is a shim, which stays the same when it chooses another version. */
async function findNode(searchPath: string[], cwd: string, signal: AbortSignal): Promise<string | undefined> {
  const found = findOnPath('node', searchPath);
  if (!found || resolveRealPath(found) === resolveRealPath(process.execPath)) return found;
  const { stdout } = await runProgram(found, ['--print', 'process.execPath'], { cwd, signal });
  return stdout.toString().trim();
}

async function describePrograms(suite: Suite, root: string, signal: AbortSignal): Promise<unknown[]> {
  // The project's own programs come first in any run, and are compared with its packages.
  const searchPath = (process.env.PATH ?? '')
    .split(path.delimiter)
    .filter((folder) => !isWithin(path.resolve(folder), root));
  const needsNode = suite.projects.some(({ language }) => !getToolchain(language).usesInterpreter);
  const [launcher = ''] = suite.command.split(' ');
  const programs = needsNode
    ? [await findNode(searchPath, path.join(root, suite.folder), signal), findOnPath(launcher, searchPath)]
    : [];
  return [suite.python, ...programs].map((program) => {
    const stats = program && tryStat(program, fs.statSync);
    return stats && toFileStamp(stats);
  });
}

export async function describeRunEnvironment(
  suite: Suite,
  snapshot: ProjectSnapshot,
  withheld: string[],
  signal: AbortSignal,
): Promise<RunEnvironment> {
  const variables = Object.entries({ ...listInheritedVariables(suite, withheld), PATH: process.env.PATH })
    .filter(([name]) => !SHELL_VARIABLE.test(name))
    .sort(([a], [b]) => (a < b ? -1 : 1));
  const fromCaller = variables.filter(([name]) => CALLER_VARIABLE.test(name));
  const digest = digestValue([
    [suite.folder, suite.command, suite.python, suite.variables],
    variables.filter((variable) => !fromCaller.includes(variable)),
    await describePrograms(suite, snapshot.root, signal),
    describeOutsidePaths(snapshot, suite.python ? [suite.python] : []) ?? Math.random(),
    digestPackageScan(await snapshot.packageScan),
    new Date().toDateString(),
  ]);
  return {
    digest,
    callerVariables: new Map(fromCaller.map(([name, value]) => [name, digestValue([value])])),
  };
}
