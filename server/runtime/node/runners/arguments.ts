// Reads and rewrites the command line of a runner's own process.
import { NESTED_VARIABLE } from '../run-context';

/** What may follow a flag as its value: as in `--watch false`, `--update none` and `--bail 1`. */
const FLAG_VALUE = /^(true|false|new|all|none|\d+)$/;

/** `--tags-filter=x` and `--no-tagsFilter.y` are both `tagsFilter`. */
function optionName(word: string): string {
  const [name = ''] = word.replace(/^--(no-)?/, '').split(/[=.]/);
  return name.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());
}

/** The words before `--`, after which none is an option. */
function beforeSeparator(words: string[]): string[] {
  return words.includes('--') ? words.slice(0, words.indexOf('--')) : words;
}

/** `names` holds long options in camel case, and short ones with their dash. */
function isOption(word: string, names: string[]): boolean {
  if (word.startsWith('--')) return names.includes(optionName(word));
  return word.startsWith('-') && names.includes(word.replace(/=.*/s, ''));
}

export function hasOption(words: string[], names: string[]): boolean {
  return beforeSeparator(words).some((word) => isOption(word, names));
}

/** The long options that are not in `known`. */
export function findUnknownOptions(words: string[], known: string[]): string[] {
  return beforeSeparator(words)
    .filter((word) => word.startsWith('--') && !isOption(word, known))
    .map((word) => word.replace(/=.*/s, ''));
}

function quoteOption(words: string[], index: number): string {
  const [word = '', next = ''] = words.slice(index);
  const value = word.includes('=') || next.startsWith('-') ? '' : next;
  return `\`${`${word} ${value}`.trim()}\``;
}

/** Describes the words that choose tests: paths, and each of `filters` with its value. */
export function describeSelection(words: string[], filters: string[]): string[] {
  return words.flatMap((word, index) => {
    if (isOption(word, filters)) return `${quoteOption(words, index)} in the command`;
    const isPath = !word.startsWith('-') && !words[index - 1]?.startsWith('-') && word !== 'run';
    return isPath ? `\`${word}\` in the command` : [];
  });
}

/** Quotes the uses of these options, each with the words up to the next option. Undefined if there is none. */
export function describeOptions(words: string[], names: string[]): string | undefined {
  const findLastOption = (index: number): string =>
    words.slice(0, index + 1).findLast((word) => word.startsWith('-')) ?? '';
  const uses = words.filter((_, index) => isOption(findLastOption(index), names));
  return uses.length > 0 ? `\`${uses.join(' ')}\`` : undefined;
}

interface ArgumentRewrite {
  /** Flags to take out, each with its value. */
  remove: string[];
  /** A harmless flag to put in their place, so that a list option before one does not take the path after it. */
  placeholder?: string;
  add: string[];
}

export function rewriteArguments(words: string[], { remove, placeholder, add }: ArgumentRewrite): string[] {
  const options = beforeSeparator(words);
  const kept = options.flatMap((word, index) => {
    if (isOption(word, remove)) return placeholder ?? [];
    const previous = options[index - 1] ?? '';
    return FLAG_VALUE.test(word) && isOption(previous, remove) && !previous.includes('=') ? [] : word;
  });
  return [...kept, ...add, ...words.slice(options.length)];
}

/** Changes what the runner is about to read. `restoreArguments` undoes it. */
export function replaceArguments(rewrite: ArgumentRewrite): void {
  const words = process.argv.slice(2);
  process.env[NESTED_VARIABLE] = JSON.stringify(words);
  process.argv.splice(2, Infinity, ...rewriteArguments(words, rewrite));
}

/** Called once the runner has read our arguments, since tests may look at them. Returns the user's. */
export function restoreArguments(): string[] {
  const words = JSON.parse(process.env[NESTED_VARIABLE] ?? '[]') as string[];
  process.argv.splice(2, Infinity, ...words);
  return words;
}
