// Reads from the edits of the tests what replaced a name or a route that is gone: the one that the other version of a
// test has in its place. The source cannot tell, since a renamed definition may have a new body too.
import type { CodeReference } from '../../../languages/shared/analysis/code-references';
import { groupBy } from '../../../model/group-by';
import type { Span } from '../../../model/positions';
import { indexBySpan } from '../../../model/span-index';
import type { MissingCode } from './missing-code';
import type { ParsedTestFile } from './test-code-index';

/** A test or a helper. */
interface Part {
  file: ParsedTestFile;
  name: string;
  span: Span;
}

export const listReferencesIn = (file: ParsedTestFile, span: Span): CodeReference[] =>
  indexBySpan(file.references)
    .findInside(span)
    .sort((a, b) => a.span.start - b.span.start);

/** How the name is used. A name can stand in for another only if it is used in the same way. */
function describeUse({ lines }: ParsedTestFile, { call, chain, span }: CodeReference): string {
  if (!call) return chain.end > span.end ? 'owner' : 'value';
  const isAwaited = lines.text.endsWith('await ', chain.start);
  return `${isAwaited ? 'awaited ' : ''}call with ${call.positionalCount + call.keywords.length}`;
}

/** The arguments and members that follow the name. */
const readRest = ({ lines }: ParsedTestFile, { chain, span }: CodeReference): string =>
  lines.text.slice(span.end, chain.end).replace(/\s/g, '');

/** The first use of each name that `part` has, and that both `other` and its source lack. */
async function listGoneNames(part: Part, other: Part, code: MissingCode): Promise<CodeReference[]> {
  const { file } = part;
  const seen = new Set(listReferencesIn(other.file, other.span).map(({ name }) => name));
  const gone: CodeReference[] = [];
  for (const reference of listReferencesIn(file, part.span)) {
    const { name, kind } = reference;
    if (seen.has(name)) continue;
    const isGoneMember = kind !== 'variable' && code.listOwnersLacking(name).length > 0;
    if (!isGoneMember && !(await code.lacksModuleName(reference, file.path, file.importedNames))) continue;
    seen.add(name);
    gone.push(reference);
  }
  return gone;
}

async function addRenames(from: Part, to: Part, code: MissingCode, reverse: MissingCode): Promise<void> {
  const gone = groupBy(await listGoneNames(from, to, code), (use) => describeUse(from.file, use));
  if (gone.size === 0) return;
  const added = groupBy(await listGoneNames(to, from, reverse), (use) => describeUse(to.file, use));
  const simplify = (text: string): string => text.toLowerCase().replace(/[^\p{L}\d]/gu, '');
  for (const [use, references] of gone) {
    const candidates = added.get(use) ?? [];
    for (const [index, reference] of references.entries()) {
      const rest = readRest(from.file, reference);
      const alike = candidates.filter((other) => readRest(to.file, other) === rest);
      const inPlace = candidates.length === references.length ? candidates[index] : undefined;
      const replacement = alike.length === 1 ? alike[0] : inPlace;
      if (!replacement) continue;
      const [oldName, name] = [reference.name, replacement.name];
      const isSameTest =
        from.name === to.name ||
        simplify(from.name).replaceAll(simplify(oldName), simplify(name)) === simplify(to.name);
      const isSameUse = alike.includes(replacement);
      if (!isSameTest && !isSameUse) continue;
      const known = code.renames.get(oldName);
      // With other arguments, or in another test, it may as well be a new feature beside a removed one.
      const isCertain = isSameTest && isSameUse;
      if (!known || (isCertain && !known.isCertain)) code.renames.set(oldName, { name, isCertain });
    }
  }
}

function listGoneRoutes(part: Part, other: Part, code: MissingCode): string[] {
  const listStrings = ({ file, span }: Part): string[] =>
    listReferencesIn(file, span).flatMap(({ call }) => call?.strings ?? []);
  const kept = new Set(listStrings(other));
  return [...new Set(listStrings(part))].filter((text) => !kept.has(text) && code.lacksRouteKey(text));
}

function addRouteRenames(from: Part, to: Part, code: MissingCode, reverse: MissingCode): void {
  const [gone, added] = [listGoneRoutes(from, to, code), listGoneRoutes(to, from, reverse)];
  if (gone.length !== added.length) return;
  for (const [index, text] of gone.entries()) {
    const replacement = added[index] ?? '';
    const isSameRoute = from.name === to.name || replacement.endsWith(text) || text.endsWith(replacement);
    if (isSameRoute && !code.routeRenames.has(text)) code.routeRenames.set(text, replacement);
  }
}

function listParts(files: ParsedTestFile[], kind: 'tests' | 'definitions'): Part[] {
  return files.flatMap((file) => file[kind].map(({ name, span }) => ({ file, name, span })));
}

const readText = ({ file, span }: Part): string => file.lines.text.slice(span.start, span.end);

/** Each edited test or helper with its other version, and then each removed test with each added one. */
function pairParts(fromFiles: ParsedTestFile[], toFiles: ParsedTestFile[]): [Part, Part][] {
  const pairs: [Part, Part][] = [];
  for (const kind of ['definitions', 'tests'] as const) {
    const [before, after] = [listParts(fromFiles, kind), listParts(toFiles, kind)];
    const [oldByName, newByName] = [groupBy(before, ({ name }) => name), groupBy(after, ({ name }) => name)];
    for (const part of before) {
      const versions = newByName.get(part.name) ?? [];
      if (versions.some((other) => readText(other) === readText(part))) continue;
      const position = oldByName.get(part.name)?.indexOf(part) ?? 0;
      const version = versions[position];
      if (version) pairs.push([part, version]);
    }
    if (kind === 'definitions') continue;
    const added = after.filter(({ name }) => !oldByName.has(name));
    for (const part of before.filter(({ name }) => !newByName.has(name)))
      pairs.push(...added.map((other): [Part, Part] => [part, other]));
  }
  return pairs;
}

/** Adds the replacements to `code`. `reverse` has what only the version of `toFiles` has. */
export async function addEditReplacements(
  fromFiles: ParsedTestFile[],
  toFiles: ParsedTestFile[],
  code: MissingCode,
  reverse: MissingCode,
): Promise<void> {
  for (const [from, to] of pairParts(fromFiles, toFiles)) {
    await addRenames(from, to, code, reverse);
    addRouteRenames(from, to, code, reverse);
  }
}
