// Edits to the syntax that no test could be written for: casts, declaration keywords and renames within a file.
import type { Statement } from '../model/statement';
import { type Edited, isWiring } from './edited';

const CAST = /^((t|typing)\.|type_|typing_)?cast$/;

/** A shape's tokens, with each `cast(Type, value)` as its value. */
function tokensOf({ shape }: Statement): string[] {
  const tokens: string[] = shape.match(/"(?:[^"\\]|\\.)*"|\S+/g) ?? [];
  const endOf = (start: number): number => {
    let [at, depth] = [start, 0];
    do depth += Number(tokens[at]?.startsWith('(') ?? false) - Number(tokens[at] === ')');
    while (++at < tokens.length && depth > 0);
    return at;
  };
  for (let at = tokens.lastIndexOf('(call'); at >= 0; at--) {
    if (tokens[at] !== '(call') continue;
    const list = endOf(at + 1);
    const callee = tokens.slice(at + 1, list).filter((token) => /^\w/.test(token));
    if (!CAST.test(callee.join('.'))) continue;
    const [value, end] = [endOf(list + 1), endOf(at)];
    if (endOf(value) === end - 2) tokens.splice(at, end - at, ...tokens.slice(value, end - 2));
  }
  return tokens.map((token) =>
    token.replace(/^(let|const|var)$/, 'var').replace('(lexical_declaration', '(variable_declaration'),
  );
}

/** The old name was the file's own affair and is gone, and the new one is its own too. */
function isRename(from: string, to: string, { base, candidate }: Edited): boolean {
  if (![from, to].every((name) => /^[a-z_]\w*$/i.test(name))) return false;
  const [before, after] = [base.lines.text, candidate.lines.text];
  const declares = (text: string, name: string): boolean =>
    new RegExp(
      name.startsWith('_')
        ? `(def|function|const|let|var) ${name}\\b|\\b${name}( =|\\(.*\\) \\{)`
        : `^[ \\t]+((const|let|var|for) ${name}\\b|${name} = )`,
      'm',
    ).test(text) &&
    (name.startsWith('_') || !text.includes(`.${name}`));
  return (
    !from.startsWith('__') &&
    !new RegExp(`\\b${from}\\b`).test(after) &&
    declares(before, from) &&
    declares(after, to) &&
    !new RegExp(`\\b${to}\\b`).test(before)
  );
}

export function isCosmetic(edited: Edited): boolean {
  const spell = (statements: Statement[]): string[] =>
    statements
      .filter((each) => !isWiring(each))
      .flatMap((each) => [...tokensOf(each), '{', ...spell(each.children), '}']);
  const [before, after] = [spell(edited.base.outline.statements), spell(edited.candidate.outline.statements)];
  if (before.length !== after.length) return false;
  const renames = new Map<string, string>();
  return before.every((from, index) => {
    const to = after[index] ?? '';
    if (from === to || renames.get(from) === to) return true;
    const isFree = !renames.has(from) && ![...renames.values()].includes(to);
    renames.set(from, to);
    return isFree && isRename(from, to, edited);
  });
}
