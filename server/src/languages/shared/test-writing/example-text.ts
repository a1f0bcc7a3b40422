// Chooses text that a person might give a parameter, a key or a field, by its name.
import { toSnakeCase } from '../../../model/strings';

/** The first pattern that matches the end of a name in snake case applies. */
const EXAMPLES: [name: RegExp, text: string][] = [
  [/e_?mail(_address)?$/, 'user@example.com'],
  [/(url|uri|href|link|referr?er|origin|image|avatar)$/, 'https://example.com/page'],
  [/(host|domain)(_?name)?$/, 'example.com'],
  [/(user_?name|login|nickname|^user|^author|^owner)$/, 'alice'],
  [/password\d?$/, 'long-password'],
  [/file_?name$/, 'notes.txt'],
  [/(content|mime|media)_?type$/, 'text/plain'],
  [/(location|url)_hash$/, '#section'],
  [/(location|url)_search$/, '?page=2'],
  [/pathname$/, '/page'],
  [/(^|_)json$/, '{"name":"alice"}'],
  [/headers$/, 'content-type'],
  [/(^|_)(env|environment)$/, 'production'],
  [/(^|_)(title|subject|heading|label)$/, 'Weekly report'],
  [/(^|_)(text|body|content|message|description|comment|bio|note|string)$/, 'Hello world'],
  [/(^|_)slug$/, 'weekly-report'],
  [/(^|_)(tag|category)$/, 'news'],
  [/(^|_)(lang|language|locale)$/, 'en'],
  [/(^|_)date$|^date_|ed_(at|on)$/, '2020-02-03'],
  [/(^|_)(tz|time_?zone)$/, 'Europe/Paris'],
  [/phone(_number)?$/, '+15550100'],
  [/colou?r$/, '#336699'],
  [/(^|_)(count|limit|page|size|amount|quantity|delay|timeout|start|end|offset)$/, '2'],
];
const MADE_UP_PREFIX = 'test-';

/** Stands for a value that the code does not know. */
export const UNKNOWN_TEXT = 'unknown';

/** Undefined if the name says nothing about the kind of text. */
export function findExampleText(name: string): string | undefined {
  return EXAMPLES.find(([pattern]) => pattern.test(toSnakeCase(name)))?.[1];
}

export function createExampleText(name: string): string {
  return findExampleText(name) ?? MADE_UP_PREFIX + (toSnakeCase(name).split('_').at(-1) ?? '');
}

export function isExampleText(text: string): boolean {
  return (
    new RegExp(`^${MADE_UP_PREFIX}[a-z]+$`).test(text) || EXAMPLES.some(([, example]) => example === text)
  );
}
