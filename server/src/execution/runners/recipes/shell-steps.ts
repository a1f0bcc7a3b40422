// Reads shell text as a list of steps, and writes steps as a command for this system's shell.
import path from 'node:path/posix';
import { parse, type ParseEntry } from 'shell-quote';
import { escapeRegExp } from '../../../model/strings';
import { isLoadStep, readListedVariables } from './env-file';
import {
  CONFINED_MODULE,
  type RecipeContext,
  type RecipeStep,
  resolveRecipePath,
  ROOT,
  toAbsolutePath,
  UNKNOWN,
  type Variables,
  WILDCARD,
} from './recipe';

export type ShellState = Omit<RecipeStep, 'words'>;

export const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const CONTROL_FLOW = /(^|[;&|\n])\s*(if|for|while|until|case|function|\w+\(\))\s|<</;
const COMMAND_SUBSTITUTION = /\$\(([^()]*)\)|`([^`]*)`/g;
/** Such as `export $(cat .env | xargs)`. */
const EXPORT_OF_FILE = /\b(?:export|env)\s+\$\([^()]*?([\w./-]*\.env[\w.-]*)[^()]*\)/g;
const REDIRECTION = /(?<=\s)[\d&]?>>?\s*(&\d|[^\s;&|)]+)/g;

function substituteCommand(command: string): string {
  return command === 'pwd' ? '${PWD}' : (/^(?:which|command -v) (\S+)$/.exec(command)?.[1] ?? UNKNOWN);
}

/** A variable's name stands between two of these until the step that uses it is reached. */
const NAME_MARK = '\uE003';

function parseLine(line: string): ParseEntry[] {
  const simplified = line
    .replace(EXPORT_OF_FILE, '. $1 ;')
    .replace(COMMAND_SUBSTITUTION, (_, inner?: string, quoted?: string) =>
      substituteCommand((inner ?? quoted ?? '').trim()),
    )
    .replace(REDIRECTION, '');
  try {
    return parse(simplified, (name) => NAME_MARK + name + NAME_MARK);
  } catch {
    return [UNKNOWN + line];
  }
}

function expandVariables(word: string, { folder, variables }: ShellState, environment: Variables): string[] {
  const known: Variables = { ...environment, ...variables, PWD: toAbsolutePath(folder) };
  const expanded = word.replace(/\uE003(.*?)\uE003/g, (_, reference: string) => {
    const [, name, fallback = ''] = /^(\w+|[@*])(?::?-(.*))?$/.exec(reference) ?? [];
    return name === undefined || fallback.includes('$') ? UNKNOWN : known[name] || fallback;
  });
  return /^\uE003[^\uE003]*\uE003$/.test(word) ? expanded.split(/\s+/).filter(Boolean) : [expanded];
}

/** Text with conditions or loops becomes one step that is not understood. */
export function readShellSteps(
  text: string,
  start: ShellState,
  context: Omit<RecipeContext, 'folder'>,
): RecipeStep[] {
  const lines = text.replace(/\\\r?\n/g, ' ').replace(/^\s*#.*/gm, '');
  if (CONTROL_FLOW.test(lines)) return [{ ...start, words: [UNKNOWN + lines.trim()] }];

  const steps: RecipeStep[] = [];
  const outerStates: ShellState[] = [];
  let state = start;
  let pending: string[] = [];
  const finishStep = (): void => {
    const all = pending.flatMap((word) => expandVariables(word, state, context.environment));
    pending = [];
    const words = all[0] === 'export' ? all.slice(1) : all;
    const variables = { ...state.variables };
    for (let match; (match = ASSIGNMENT.exec(words[0] ?? '')); words.shift())
      variables[match[1] ?? ''] = match[2];
    const step = { ...state, variables, words };
    const loaded = isLoadStep(step) ? readListedVariables(words[1] ?? '', step, context) : undefined;
    if (words.length === 0 || all[0] === 'export' || loaded)
      state = { ...state, variables: { ...variables, ...loaded } };
    else if (words[0] !== 'cd') steps.push(step);
    else state = { ...state, folder: resolveRecipePath(state.folder, words[1] ?? '~') ?? UNKNOWN };
  };
  for (const entry of lines.split(/\r?\n/).flatMap((line) => [...parseLine(line), { op: ';' } as const])) {
    if (typeof entry === 'string') pending.push(entry);
    else if ('pattern' in entry) pending.push(entry.pattern.replaceAll('*', WILDCARD));
    else if ('op' in entry) {
      finishStep();
      if (entry.op === '(') outerStates.push(state);
      if (entry.op === ')') state = outerStates.pop() ?? state;
    }
  }
  return steps;
}

interface ShellSyntax {
  quote(text: string): string;
  variable(name: string): string;
  currentFolder: string;
  withVariables(assignments: [name: string, value: string][], command: string): string;
}

const PLAIN_TEXT = /^[\w@+=:,./-]*$/;

const SH: ShellSyntax = {
  quote: (text) => (PLAIN_TEXT.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`),
  variable: (name) => `"$${name}"`,
  currentFolder: '"$PWD"',
  withVariables: (assignments, command) => [...assignments.map((pair) => pair.join('=')), command].join(' '),
};

const CMD: ShellSyntax = {
  quote: (text) => (PLAIN_TEXT.test(text) ? text : `"${text.replaceAll('"', '""')}"`),
  variable: (name) => `%${name}%`,
  currentFolder: '%CD%',
  withVariables: (assignments, command) =>
    [...assignments.map(([name, value]) => `set "${name}=${value.replaceAll('"', '')}"`), command].join(
      ' && ',
    ),
};

/** The runtime is loaded through these, so a recipe adds to them. */
const listSeparators = (platform: NodeJS.Platform): Variables => ({
  PYTHONPATH: platform === 'win32' ? ';' : ':',
  NODE_OPTIONS: ' ',
});

/** Rewrites each absolute path in `text` so that it starts at `folder`, which `ROOT` then stands for. */
function rebasePaths(text: string, folder: string): string {
  const inFolder = new RegExp(`${escapeRegExp(toAbsolutePath(folder))}(?![\\w.-])|(${ROOT})`, 'g');
  return text.replace(inFolder, (_, outside?: string) =>
    outside ? `${ROOT}/${path.relative(folder, '.') || '.'}` : ROOT,
  );
}

function formatWord(word: string, folder: string, shell: ShellSyntax): string {
  const relative = rebasePaths(word, folder).replaceAll(`${ROOT}/`, '').replaceAll(ROOT, '.');
  const parts = relative.split(WILDCARD).map((part) => shell.quote(part));
  return parts.join('*') || '""';
}

/** The command that runs `steps` one after the other, starting in `folder`. */
export function formatSteps(steps: RecipeStep[], folder: string, platform = process.platform): string {
  const shell = platform === 'win32' ? CMD : SH;
  let previous: ShellState = { folder, variables: {} };
  // The variables of a file reach the command through its environment.
  const commands = steps
    .filter((step) => !isLoadStep(step))
    .flatMap((step) => {
      // cmd.exe expands a whole line before it runs any of it, and keeps a variable that an earlier step set.
      const expandedIn = shell === CMD ? folder : step.folder;
      const unset = Object.keys(shell === CMD ? previous.variables : {}).map((name) => [name, ''] as const);
      const variables = Object.entries({ ...Object.fromEntries(unset), ...step.variables });
      const assignments = variables.map(([name, value = '']): [string, string] => {
        const separator = listSeparators(platform)[name];
        const parts = rebasePaths(
          (value && (separator ?? '')) + value.replaceAll(WILDCARD, '*'),
          expandedIn,
        ).split(ROOT);
        const text = parts.map((part) => shell.quote(part)).join(shell.currentFolder);
        return [name, separator ? shell.variable(name) + text : text];
      });
      const move = path.relative(previous.folder, step.folder);
      previous = step;
      const command = step.words.map((word) => formatWord(word, step.folder, shell)).join(' ');
      return [...(move ? [`cd ${shell.quote(move)}`] : []), shell.withVariables(assignments, command)];
    });
  return commands.join(' && ');
}

/** For a message. */
export function describeStep({ words, folder }: RecipeStep): string {
  return rebasePaths(words.join(' '), folder)
    .replace(` -m ${CONFINED_MODULE}`, '')
    .replaceAll(`${ROOT}/`, '')
    .replaceAll(ROOT, '.')
    .replaceAll(WILDCARD, '*')
    .replace(/\uE000(?=\s|$|\/)/g, '…')
    .replaceAll(UNKNOWN, '');
}
