/** Writes text for a hover or a report. Names, messages and output come from the user's code, and are never markup. */
export interface Markup {
  strong: (text: string) => string;
  code: (text: string) => string;
  /** A sentence of the engine, in which backticks enclose code. */
  prose: (text: string) => string;
  block: (text: string, language: string) => string;
}

/** Backticks that nothing in the text can close. */
function fence(text: string, least: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(longest + 1, least));
}

const oneLine = (text: string) => text.replace(/\s*[\r\n]\s*/g, ' ');

const escape = (text: string) => text.replace(/[\\`*_[\]<>&~|#$]/g, '\\$&');

export const MARKDOWN: Markup = {
  strong: (text) => `**${escape(text)}**`,
  code(text) {
    const padding = text.includes('`') ? ' ' : '';
    return fence(text, 1) + padding + oneLine(text) + padding + fence(text, 1);
  },
  prose: (text) =>
    oneLine(text)
      .split(/`([^`]+)`/)
      .map((part, index) => (index % 2 ? MARKDOWN.code(part) : escape(part)))
      .join(''),
  block: (text, language) => `${fence(text, 3)}${language}\n${text}\n${fence(text, 3)}`,
};

export const PLAIN_TEXT: Markup = {
  strong: (text) => text,
  code: (text) => text,
  prose: (text) => text,
  block: (text) => text,
};
