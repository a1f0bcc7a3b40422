// Reads the files of variables that a recipe loads, such as `.env`.
import path from 'node:path/posix';
import { isCredential } from '../../credentials';
import {
  type RecipeContext,
  type RecipeStep,
  resolveRecipePath,
  ROOT,
  SERVICE,
  toAbsolutePath,
  UNKNOWN,
  type Variables,
} from './recipe';

type Place = Omit<RecipeStep, 'words'>;

const ENTRY = /^(?:export\s+)?(\w+)\s*=\s*(?:'([^']*)'|"([^"]*)"|(.*?))(?:\s+#.*)?$/;
const IGNORED_LINE = /^(#|$|set [-+]\w+$)/;
const ADDRESS_NAME = /(^|_)(HOST(NAME)?|SERVER|BUCKET|ENDPOINT|DB|DATABASE)(_|$)|^PG/i;
const OUTSIDE_ADDRESS = /:\/\/|^([/~]|\w:[\\/])|\.\.[\\/]/;
const SQLITE_IN_PROJECT = /^sqlite[\w+]*:\/\/(\/?:memory:|\/(\.\/)?\w[\w./-]*)?$/;

/** The step that stands for loading `name`, whichever tool does that. */
export const createLoadStep = (name: string, place: Place): RecipeStep => ({ ...place, words: ['.', name] });

export const isLoadStep = ({ words }: RecipeStep): boolean => /^(\.|source)$/.test(words[0] ?? '');

export interface EnvFile {
  path: string;
  variables: Variables;
  /** It holds nothing but assignments of known values. */
  isUnderstood: boolean;
}

/** Undefined if the project has no such file. */
export function readEnvFile(
  name: string,
  { folder, variables: outer }: Place,
  { project, environment }: Omit<RecipeContext, 'folder'>,
): EnvFile | undefined {
  const file = resolveRecipePath(folder, name);
  const text = file === undefined ? undefined : project.readText(file);
  if (file === undefined || text === undefined) return undefined;
  const known: Variables = { ...environment, ...outer, PWD: toAbsolutePath(folder) };
  const variables: Variables = {};
  const expand = (value: string): string =>
    value
      .replace(/\$\{(\w+)(?::?-([^${}]*))?\}|\$(\w+)/g, (_, braced?: string, fallback = '', bare = '') => {
        const key = braced ?? String(bare);
        return (variables[key] ?? known[key]) || String(fallback);
      })
      .replace(/\$[({]|`/g, UNKNOWN);
  let isUnderstood = true;
  for (const line of text.split('\n').map((each) => each.trim())) {
    const [, key, literal, quoted, bare = ''] = ENTRY.exec(line) ?? [];
    if (key) variables[key] = literal ?? expand(quoted ?? bare);
    isUnderstood &&= key ? !variables[key]?.includes(UNKNOWN) : IGNORED_LINE.test(line);
  }
  return { path: file, variables, isUnderstood };
}

/**
 * The variables of a file that may be shown in the command. Undefined for one that git ignores: it may hold secrets,
 * which would end up in the report.
 */
export function readListedVariables(
  name: string,
  place: Place,
  context: Omit<RecipeContext, 'folder'>,
): Variables | undefined {
  const file = readEnvFile(name, place, context);
  return file?.isUnderstood && context.project.isListed(file.path) ? file.variables : undefined;
}

/** A developer's own settings may lead to their real database or account, unless the file is meant for tests. */
export function isSafeToLoad({ path: file, variables, isUnderstood }: EnvFile): boolean {
  const mayLeadOutside = ([name, value = '']: [string, string?]): boolean =>
    value !== '' &&
    !(SQLITE_IN_PROJECT.test(value) && !value.includes('..')) &&
    // A framework signs its cookies with this key.
    !/^((DJANGO|FLASK|APP)_)?SECRET_KEY$/.test(name) &&
    (isCredential(name, value) ||
      ADDRESS_NAME.test(name) ||
      OUTSIDE_ADDRESS.test(value) ||
      SERVICE.test(`${name} ${value}`));
  const isForTests = /(^|[._-])test(s|ing)?($|[._-])/.test(path.basename(file));
  const hasUnknownPath = Object.values(variables).some((value) => value?.includes(ROOT));
  return isUnderstood && !hasUnknownPath && (isForTests || !Object.entries(variables).some(mayLeadOutside));
}
