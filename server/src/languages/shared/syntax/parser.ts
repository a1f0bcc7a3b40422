// Parses source text with tree-sitter. Each grammar is loaded on first use, and the latest trees are cached.
import { Language as TreeSitterLanguage, type Node, Parser, type Tree } from 'web-tree-sitter';
import { resolveDistPath } from '../../../dist-path';
import { findLanguageDefinition } from '../../detect-language';
import { setEmbeddedCode } from './embedded-code';
import { suspendWasmTierUp } from './wasm-tiering';

let parserInitialization: Promise<void> | undefined;
const parsers = new Map<string, Promise<Parser>>();

async function loadParser(grammar: string): Promise<Parser> {
  parserInitialization ??= Parser.init({ locateFile: () => resolveDistPath('grammars/tree-sitter.wasm') });
  await parserInitialization;
  const file = resolveDistPath(`grammars/tree-sitter-${grammar}.wasm`);
  const resumeTierUp = suspendWasmTierUp();
  return new Parser().setLanguage(await TreeSitterLanguage.load(file).finally(resumeTierUp));
}

function parse(text: string, parser: Parser): Tree | null {
  const resumeTierUp = suspendWasmTierUp();
  try {
    return parser.parse(text);
  } finally {
    resumeTierUp();
  }
}

/** Callers often query one text several times in a row. The most recently used tree comes last. */
const recentTrees: { grammar: string; text: string; tree: Tree }[] = [];
const MAX_CACHED_TREES = 4;

function parseWithCache(text: string, grammar: string, parser: Parser): Tree {
  const index = recentTrees.findIndex((cached) => cached.grammar === grammar && cached.text === text);
  const tree = index < 0 ? parse(text, parser) : recentTrees.splice(index, 1)[0]?.tree;
  if (!tree) throw new Error(`The ${grammar} parser gave no tree`);
  recentTrees.push({ grammar, text, tree });
  if (recentTrees.length > MAX_CACHED_TREES) recentTrees.shift()?.tree.delete();
  return tree;
}

/** Frees the cached trees, and all that was derived from them. */
export function releaseSyntaxTrees(): void {
  for (const { tree } of recentTrees.splice(0)) tree.delete();
}

/** Parses `text` and passes the root to `read`. The tree may be freed afterwards, so `read` must return plain data. */
export async function withSyntaxTree<T>(file: string, text: string, read: (root: Node) => T): Promise<T> {
  const { grammars, embedding } = findLanguageDefinition(file) ?? {};
  const embedded = embedding?.files.test(file) ? embedding.read(file, text) : undefined;
  const grammar = embedded?.grammar ?? grammars?.find(({ files }) => files.test(file))?.name;
  if (!grammar) throw new Error(`No grammar reads ${file}`);
  const parser = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, parser);
  const tree = parseWithCache(embedded?.view ?? text, grammar, await parser);
  setEmbeddedCode(tree, embedded);
  return read(tree.rootNode);
}
