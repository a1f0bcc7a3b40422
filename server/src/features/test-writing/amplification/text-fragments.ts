// Cuts a long text, such as a page or a header, into the short parts that a test could assert.

export const MAX_TEXT_LENGTH = 70;
const WORDS_PER_FRAGMENT = 4;
/** Times, ids, tokens and addresses, which another run would give anew. */
const GENERATED_TEXT =
  /\d:\d\d:\d|\b(?=[\w-]*\d)(?=[\w-]*[a-z])[\w-]{12,}|\bat 0x|\d{9}|localhost:\d|\.1:\d/i;
/** What stands around a token or an id, as in a link, can still be asserted. */
const GENERATED_WORD = /[\w:.-]{20,}/;
/** The comments that Svelte and Vue put into a page for their own use. */
const HYDRATION_MARKER = /<!--(\[|\]|v-if|-->)/;

/** A date of an earlier year is fixed, and a later one may be counted from today. */
export const isGeneratedText = (text: string): boolean =>
  GENERATED_TEXT.test(text) ||
  HYDRATION_MARKER.test(text) ||
  (text.match(/\b20\d\d\b/g) ?? []).some((year) => Number(year) >= new Date().getFullYear() - 1);

/** The lines of a text, the tags and texts of a page, and phrases and runs of words from those that are long. */
export function splitIntoFragments(text: string): string[] {
  return text
    .split(/(<[^<>]*>)|\n/)
    .flatMap((piece: string | undefined) => piece?.trim() ?? [])
    .flatMap((piece) => {
      // An address may have an id before its query or fragment.
      const urlParts = /^\S+$/.test(piece) ? piece.split(/(?=[?&#]\w)/).slice(1) : [];
      if (piece.length <= MAX_TEXT_LENGTH && !isGeneratedText(piece)) return [piece, ...urlParts];
      // The clauses of a header may come in any order.
      const clauses = piece.split(GENERATED_WORD).flatMap((part) => part.split('; '));
      return clauses.flatMap((clause) => {
        const words = clause.trim().split(' ');
        const phrases = clause.split(/["'.:] | ["']/).filter((phrase) => phrase.trim().includes(' '));
        const runs = words.map((_, index) => words.slice(index, index + WORDS_PER_FRAGMENT).join(' '));
        return [...(piece.includes('; ') ? [clause] : []), ...phrases, ...runs].map((each) =>
          each.replace(/ \W+$/, '').trim(),
        );
      });
    })
    .map((fragment) => fragment.replace(/\s*[([{,]$/, ''))
    .filter((fragment) => /[\p{L}\p{N}]/u.test(fragment) && fragment.length <= MAX_TEXT_LENGTH);
}

/** Each text with only the lines that the other lacks. */
export function trimCommonLines(first: string, second: string): [string, string] {
  const subtract = (text: string, other: string): string => {
    const lines = new Set(other.split('\n'));
    return text
      .split('\n')
      .filter((line) => !lines.has(line))
      .join('\n');
  };
  return [subtract(first, second), subtract(second, first)];
}
