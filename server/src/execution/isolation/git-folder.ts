// Gives an isolated copy its own `.git` folder, for suites that run git. It reads the user's objects and writes none.
import fs from 'node:fs';
import path from 'node:path';
import type { Git } from '../../workspace/git/git';

/** The contents of a `.git` folder, by file. */
export type GitFolderFiles = Map<string, string | Buffer>;

const COPIED_FILES = ['index', 'shallow', 'info/exclude', 'logs/HEAD', 'logs/refs/stash'];
const COPIED_SETTINGS = String.raw`^(user\.(name|email)|core\.(autocrlf|filemode|ignorecase)|remote\..*\.(url|fetch)|branch\..*\.(remote|merge))$`;

/** `line` is as `git config --get-regexp` prints it. The copy knows its remotes, but cannot push to them. */
function formatSetting(line: string): string {
  const [, section, name, key, value] = /^(\w+)(?:\.(\S+))?\.(\w+) (.*)/.exec(line) ?? [];
  if (!section || !key) return '';
  const header = name === undefined ? section : `${section} ${JSON.stringify(name)}`;
  return `[${header}]\n${key} = ${JSON.stringify(value)}${key === 'url' ? '\npushurl = /no-push-from-an-isolated-copy' : ''}`;
}

/** The HEAD file cannot be copied: in a reftable repository it is a stub that names an invalid branch. */
async function readHead(git: Git): Promise<string> {
  const branch = await git.readText(['symbolic-ref', '--quiet', 'HEAD']);
  if (branch) return `ref: ${branch}`;
  const commit = await git.readBytes(['rev-parse', '--verify', 'HEAD']);
  return commit.toString().trim();
}

export async function readGitFolder(git: Git): Promise<GitFolderFiles> {
  const pathQueries = ['objects', ...COPIED_FILES].flatMap((name) => ['--git-path', name]);
  const [paths = '', refs = '', settings = '', head] = await Promise.all([
    git.readText(['rev-parse', ...pathQueries, '--show-object-format', '--shared-index-path']),
    git.readText(['for-each-ref', '--format=%(objectname) %(refname)']),
    git.readText(['config', '--local', '--get-regexp', COPIED_SETTINGS]),
    readHead(git),
  ]);
  const [objects = '', ...rest] = paths.split('\n');
  const [format, sharedIndex] = rest.slice(COPIED_FILES.length);
  const config = [
    format === 'sha256' ? '[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256' : '',
    ...settings.split('\n').map(formatSetting),
  ];
  const files: GitFolderFiles = new Map([
    ['config', `${config.join('\n')}\n`],
    ['HEAD', `${head}\n`],
    ['packed-refs', refs && `${refs}\n`],
    ['objects/info/alternates', `${path.resolve(git.root, objects)}\n`],
  ]);
  const copies = {
    ...Object.fromEntries(COPIED_FILES.map((name, position) => [name, rest[position]])),
    [path.basename(sharedIndex ?? '')]: sharedIndex,
  };
  for (const [name, source] of Object.entries(copies)) {
    const file = source && path.resolve(git.root, source);
    if (file && fs.existsSync(file)) files.set(name, fs.readFileSync(file));
  }
  return files;
}

export function writeGitFolder(copy: string, files: GitFolderFiles): void {
  const folder = path.join(copy, '.git');
  fs.mkdirSync(path.join(folder, 'refs', 'heads'), { recursive: true });
  for (const [name, content] of files) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content);
  }
}
