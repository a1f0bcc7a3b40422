// Finds the `<script>` and `<style>` blocks of a Vue or Svelte component in its text, as their preprocessors do.
import type { Span } from '../../../model/positions';
import type { Framework } from '../../../model/runtime/component-protocol';

export const COMPONENT_FILE = /\.(vue|svelte)$/;

export function detectFramework(file: string): Framework | undefined {
  return COMPONENT_FILE.exec(file)?.[1] as Framework | undefined;
}

/** The span is that of the content. */
export interface ComponentBlock extends Span {
  name: string;
  attributes: string;
}

/** Comments, `<docs>` and `<svelte:head>` are matched so that the scripts in them are passed over. So is a tag in a string. */
const BLOCK =
  /<!--.*?-->|(?<![`'"])<(script|style|docs|svelte:head)((?:\s(?:"[^"]*"|'[^']*'|[^>"'])*)?)(?<!\/)>(.*?)<\/\1\s*>/dgs;

function findBlocks(text: string, { start, end }: Span = { start: 0, end: text.length }): ComponentBlock[] {
  return [...text.slice(start, end).matchAll(BLOCK)].flatMap((match) => {
    const [, name = '', attributes = ''] = match;
    const content = match.indices?.[3];
    return content ? { name, attributes, start: start + content[0], end: start + content[1] } : [];
  });
}

export function findScripts(text: string, within?: Span): ComponentBlock[] {
  return findBlocks(text, within).filter(({ name }) => name === 'script');
}

/** The extension that a file in the script's language would have. */
export function getScriptExtension({ attributes }: ComponentBlock): string {
  const language = /\blang\s*=\s*["']?(\w+)/.exec(attributes)?.[1] ?? 'js';
  return `.${{ typescript: 'ts', javascript: 'js', babel: 'js' }[language] ?? language}`;
}

export const isJavaScriptBlock = (script: ComponentBlock): boolean =>
  /^\.[jt]sx?$/.test(getScriptExtension(script));

/** Spaces in place of all but the line breaks. */
export const blank = (text: string): string => text.replace(/[^\r\n]/g, ' ');

/** Svelte's parser refuses the Sass and, before version 5, the TypeScript that a preprocessor would have compiled. */
export function hideSvelteBlocks(text: string): string {
  return findBlocks(text)
    .filter(({ name }) => name === 'script' || name === 'style')
    .reduce(
      (hidden, { start, end }) => hidden.slice(0, start) + blank(text.slice(start, end)) + hidden.slice(end),
      text,
    );
}
