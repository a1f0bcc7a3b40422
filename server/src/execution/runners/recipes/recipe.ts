// A recipe is a project's own statement of how to test: an environment of tox, a session of nox, a target of make.
// It is read, and never handed to its tool, which would create environments and install packages.
import path from 'node:path/posix';
import type { ProjectFiles } from '../../../model/project-files';

export type Variables = Partial<Record<string, string>>;

/** One program with its arguments. */
export interface RecipeStep {
  words: string[];
  /** Where it runs, relative to the repository's root. */
  folder: string;
  variables: Variables;
}

export interface Recipe {
  file: string;
  /** Of the environment, the session, the script or the target. */
  name: string;
  steps: RecipeStep[];
}

export interface RecipeContext {
  /** The folder whose files are read. */
  folder: string;
  project: ProjectFiles;
  /** The variables that a recipe may read. */
  environment: Variables;
}

/** Returns the recipes that the tool would run by default. */
export type RecipeReader = (context: RecipeContext) => Recipe[] | Promise<Recipe[]>;

// These private-use characters stand in words and values for what is not known until the command runs.
/** A value that only the tool itself could work out. */
export const UNKNOWN = '\uE000';
/** The absolute path of the repository's root, which differs in each isolated copy. */
export const ROOT = '\uE001';
/** A `*` that the shell is to expand. */
export const WILDCARD = '\uE002';

/** The runtime's module that runs a Python step, and stops it before it reaches outside the isolated copy. */
export const CONFINED_MODULE = 'verdict_runtime.confined';

/** In a name or a value, these show that a server or a browser is needed. */
export const SERVICE =
  /e2e|selenium|playwright|browser|postg|psycopg|\bpg\d*\b|mysql|maria|oracle|mssql|redis|mongo|memcache|docker/i;

export function toAbsolutePath(folder: string): string {
  return path.join(ROOT, folder);
}

/** The path from the repository's root. Undefined if it is unknown or leads out of the repository. */
export function resolveRecipePath(folder: string, target: string): string | undefined {
  if (target.includes(UNKNOWN) || /^([/\\~]|\w:)/.test(target)) return undefined;
  const resolved = target.startsWith(ROOT) ? path.join('.', target.slice(1)) : path.join(folder, target);
  return /^\.\.(\/|$)/.test(resolved) ? undefined : resolved.replace(/\/$/, '');
}

/** `pytest` for `.venv/bin/pytest.exe`. */
export function getProgramName(word = ''): string {
  return word.replace(/^.*[\\/]|\.(exe|cmd)$/g, '');
}

/** For the tables of TOML files, whose values may be of any type. */
export function asTable(value: unknown): Partial<Record<string, unknown>> {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? value : {};
}

export function asList(value: unknown): unknown[] {
  return value === undefined ? [] : Array.isArray(value) ? value : [value];
}

/** Replaces each outermost `{…}` of tox and hatch. `replace` gets the text between the braces. */
export function replaceBraces(text: string, replace: (content: string) => string): string {
  let result = '';
  let depth = 0;
  let content = '';
  for (const [token] of text.matchAll(/\\[{}]|[^]/g)) {
    if (token === '}' && depth > 0 && --depth === 0) result += replace(content);
    else if (token === '{' && depth++ === 0) content = '';
    else if (depth > 0) content += token;
    else result += token.slice(-1);
  }
  return depth > 0 ? `${result}{${content}` : result;
}
