// Builds HTML from a template in which every value is escaped, unless it is HTML that was built the same way.

export class Html {
  constructor(readonly source: string) {}
}

export type HtmlContent = Html | string | number | false | undefined | HtmlContent[];

/** Control characters, and those that reorder text, could make code look like other code. */
const HIDDEN_CHARACTERS = /[^\P{Cc}\t\n\r]|\p{Bidi_Control}/gu;

const toCodePoint = (character: string): string =>
  `⟨U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}⟩`;

function toSource(content: HtmlContent): string {
  if (content instanceof Html) return content.source;
  if (Array.isArray(content)) return content.map(toSource).join('');
  if (content === false || content === undefined) return '';
  return String(content)
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`)
    .replace(HIDDEN_CHARACTERS, toCodePoint);
}

export function html(parts: TemplateStringsArray, ...values: HtmlContent[]): Html {
  return new Html(
    parts.map((part, index) => part.replace(/\n\s*/g, '\n') + toSource(values[index])).join(''),
  );
}

/** One of Verdict's messages, in which backticks enclose code. */
export function renderProse(text: string): HtmlContent {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));
}
