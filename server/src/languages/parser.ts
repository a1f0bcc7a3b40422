import { Language, type Node, Parser } from 'web-tree-sitter';
import { asset } from '../assets';
import type { LanguageId } from '../model/test';

type Grammar = 'python' | 'javascript' | 'typescript' | 'tsx';

const GRAMMARS: [RegExp, Grammar][] = [
  [/\.pyw?$/, 'python'],
  [/\.([cm]?js|jsx)$/, 'javascript'],
  [/\.[cm]?ts$/, 'typescript'],
  [/\.tsx$/, 'tsx'],
];

const grammarOf = (file: string): Grammar | undefined => GRAMMARS.find(([name]) => name.test(file))?.[1];

export function languageOf(file: string): LanguageId | undefined {
  const grammar = grammarOf(file);
  return grammar && (grammar === 'python' ? 'python' : 'javascript');
}

export function isTypeScript(file: string): boolean {
  return /\.([cm]?ts|tsx)$/.test(file);
}

let started: Promise<void> | undefined;
const parsers = new Map<Grammar, Promise<Parser>>();

async function load(grammar: Grammar): Promise<Parser> {
  await (started ??= Parser.init({ locateFile: () => asset('grammars/tree-sitter.wasm') }));
  return new Parser().setLanguage(await Language.load(asset(`grammars/tree-sitter-${grammar}.wasm`)));
}

/** Parses `text` for `read`. The tree is freed afterwards, so `read` must return plain data. */
export async function withTree<T>(file: string, text: string, read: (root: Node) => T): Promise<T> {
  const grammar = grammarOf(file);
  if (!grammar) throw new Error(`No grammar reads ${file}`);
  const parser = parsers.get(grammar) ?? load(grammar);
  parsers.set(grammar, parser);
  const tree = (await parser).parse(text);
  if (!tree) throw new Error(`The parser gave no tree for ${file}`);
  try {
    return read(tree.rootNode);
  } finally {
    tree.delete();
  }
}
