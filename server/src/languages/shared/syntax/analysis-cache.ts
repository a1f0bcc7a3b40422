// Reuses what was read from a source text, so that a file that is the same as in the last run is not parsed again.
import { createHash } from 'node:crypto';
import { deserialize, serialize } from 'node:v8';
import { memoizeByKey } from '../../../model/memoize';
import { findLanguageDefinition } from '../../detect-language';

export interface AnalysisStore {
  get(key: string): Uint8Array | undefined;
  set(key: string, value: Uint8Array): void;
}

/** The results for a longer text would push all others out of the store. */
const MAX_TEXT_LENGTH = 250_000;

const hashText = (text: string): string => createHash('sha1').update(text, 'utf16le').digest('base64');

let active: { store: AnalysisStore; hashSource: (text: string) => string } | undefined;
const analysisNames = new Set<string>();

/** Returns a function that ends its use. The store must hold only results of this build of Verdict. */
export function useAnalysisStore(store: AnalysisStore): () => void {
  active = { store, hashSource: memoizeByKey(hashText) };
  return () => {
    if (active?.store === store) active = undefined;
  };
}

export const canCacheAnalysis = (text: string): boolean =>
  active !== undefined && text.length <= MAX_TEXT_LENGTH;

const describeRegExp = (_key: string, value: unknown): unknown =>
  value instanceof RegExp ? String(value) : value;

/**
 * Call this at the top level of a module. `analyze` must depend on nothing but its arguments, which must be JSON or
 * regular expressions. Its result must be plain data, since an object loses its class in the store.
 */
export function cacheAnalysis<Args extends unknown[], Result>(
  name: string,
  analyze: (file: string, text: string, ...args: Args) => Promise<Result>,
): (file: string, text: string, ...args: Args) => Promise<Result> {
  if (analysisNames.has(name)) throw new Error(`Two analyses are named ${name}`);
  analysisNames.add(name);
  return async (file, text, ...args) => {
    // How a component is read also depends on the project's compiler.
    const isEmbedding = findLanguageDefinition(file)?.embedding?.files.test(file);
    if (!active || isEmbedding || !canCacheAnalysis(text)) return analyze(file, text, ...args);
    const { store, hashSource } = active;
    const key = JSON.stringify([name, file, hashSource(text), args], describeRegExp);
    const stored = store.get(key);
    try {
      if (stored) return deserialize(stored) as Result;
    } catch {
      // It is nested too deeply for the stack that is left.
    }
    const result = await analyze(file, text, ...args);
    try {
      store.set(key, serialize(result));
    } catch {
      // It is nested too deeply to be stored.
    }
    return result;
  };
}
