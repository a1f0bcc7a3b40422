// Tells a file's language from its path. This loads only the languages' definitions, and no parser.
import type { LanguageId } from '../model/test';
import { javascriptDefinition } from './javascript/definition';
import { pythonDefinition } from './python/definition';
import type { LanguageDefinition } from './shared/language-definition';

export const LANGUAGE_DEFINITIONS: readonly LanguageDefinition[] = [pythonDefinition, javascriptDefinition];

export function findLanguageDefinition(file: string): LanguageDefinition | undefined {
  return LANGUAGE_DEFINITIONS.find(
    ({ grammars, embedding }) =>
      grammars.some(({ files }) => files.test(file)) || embedding?.files.test(file),
  );
}

export function detectLanguage(file: string): LanguageId | undefined {
  return findLanguageDefinition(file)?.id;
}

/** Names all languages for a message: "Python, JavaScript or TypeScript". */
export function describeSupportedLanguages(conjunction: 'and' | 'or'): string {
  const names = LANGUAGE_DEFINITIONS.flatMap(({ displayNames }) => displayNames);
  return `${names.slice(0, -1).join(', ')} ${conjunction} ${names.at(-1) ?? ''}`;
}
