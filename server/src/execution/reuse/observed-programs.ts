// Decides whether all that a started program depends on is observed.
import { parse } from 'shell-quote';
import type { StartedProgram } from '../../model/runtime/input-protocol';

const SHELL = /^(sh|bash|dash|zsh|cmd)$/;
const INTERPRETER = /^(node|python[\d.]*|pypy[\d.]*)$/;
/** With these Python does not load the runtime. */
const ISOLATING_OPTION = /^-[a-zA-Z]*[IES][a-zA-Z]*$/;
/** Shell commands that read nothing, and the queries by which Python's standard library identifies the system. */
const READS_NOTHING = /^(cd|export|set|unset|true|:|exit|echo|mkdir|rm|uname|ldconfig|ver)$/;
/** The native parts of JavaScript tools. They read only the project, and any script that they run is reported. */
const PROJECT_TOOL = /^(esbuild|turbo)$/;
/** How vitest's pool counts the processor's cores. */
const CORE_COUNT = /^(cat \/proc\/cpuinfo \| grep "\w+ id"[\s|]+sort[\s|]+uniq \| wc -l|sysctl -n hw\.\w+)$/;
/** A package's script often starts a native program of its own name, by a path that is none of these. */
const SCRIPT_PATH = /^[^\\/]+$|[\\/]\.bin[\\/][^\\/]+$|\.(py|[cm]?js)$/;
const ASSIGNMENT = /^\w+=/;
/** Such as `NODE_OPTIONS=--flag jest`, which does not keep the earlier value. */
const DROPS_RUNTIME = /\bNODE_OPTIONS=(?!\S*[$%]\{?NODE_OPTIONS|(["'])[^"']*\$\{?NODE_OPTIONS)/;

const toProgramName = (file: string): string => file.replace(/^.*[\\/]|\.(exe|cmd)$/gi, '');

/** The words of each command in `text`. Undefined if the shell itself may read a file or run something else. */
function splitCommands(text: string): string[][] | undefined {
  if (/[<`]|\$\(/.test(text) || DROPS_RUNTIME.test(text)) return undefined;
  const commands: string[][] = [];
  for (const line of text.split(/\r?\n/)) {
    let words: string[] = [];
    commands.push(words);
    for (const entry of parse(line, (name) => `$${name}`, {
      escape: process.platform === 'win32' ? '^' : '\\',
    })) {
      if (typeof entry === 'string') words.push(entry);
      else if ('pattern' in entry) words.push(entry.pattern);
      else if ('op' in entry && !entry.op.startsWith('>')) commands.push((words = []));
    }
  }
  return commands;
}

/**
 * Returns the name of a program whose inputs are unknown, if `program` is one or runs one. `reporting` has the names
 * of the scripts that were seen to run with the runtime in them.
 */
export function findUnobservedProgram(program: StartedProgram, reporting: Set<string>): string | undefined {
  const { file, args, keepsRuntime } = program;
  const name = toProgramName(file);
  if (READS_NOTHING.test(name) || CORE_COUNT.test(args.at(-1) ?? '')) return undefined;
  if (!keepsRuntime) return name;
  if (PROJECT_TOOL.test(name) || (reporting.has(name) && SCRIPT_PATH.test(file))) return undefined;
  if (INTERPRETER.test(name)) {
    const end = args.findIndex((word) => !word.startsWith('-') || /^-[cm]$/.test(word));
    return args.slice(0, end < 0 ? undefined : end).some((word) => ISOLATING_OPTION.test(word))
      ? name
      : undefined;
  }
  const isInline = SHELL.test(name) && /^[-/]c$/.test(args.at(-2) ?? '');
  const text = (args.at(-1) ?? '').replace(name === 'cmd' ? /^"|"$/g : /^$/, '');
  const commands = isInline ? splitCommands(text) : undefined;
  if (!commands) return name;
  for (const words of commands) {
    const start = words.findIndex((word) => !ASSIGNMENT.test(word) && word !== 'exec');
    const [first, ...rest] = start < 0 ? [] : words.slice(start);
    const found = first && findUnobservedProgram({ file: first, args: rest, keepsRuntime }, reporting);
    if (found) return found;
  }
  return undefined;
}
