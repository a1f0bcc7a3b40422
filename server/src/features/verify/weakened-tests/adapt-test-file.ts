// Edits a test file so that it loads on the other version of the source, where names are missing or were renamed.
// Otherwise one missing name would fail every test of the file. Every line keeps its number.
import MagicString from 'magic-string';
import { getLanguage } from '../../../languages/registry';
import type { CodeReference } from '../../../languages/shared/analysis/code-references';
import { getPlaceholder, rewriteImport } from '../../../languages/shared/analysis/rewrite-imports';
import type { ImportedName } from '../../../languages/shared/imports/imported-name';
import { containsSpan, type Span } from '../../../model/positions';
import { followMovedCode } from './follow-moved-code';
import type { MissingCode } from './missing-code';
import type { ParsedTestFile } from './test-code-index';

export interface TextEdit {
  span: Span;
  text: string;
}

export interface TestFileAdaptation {
  edits: TextEdit[];
  /** The references to a module or to a module's name that has no replacement. */
  missing: Set<CodeReference>;
  /** The references that now go to a definition or route with another name or place. */
  renamed: Set<CodeReference>;
}

/** Of edits that overlap, the outermost is made. */
export function applyTextEdits(text: string, edits: TextEdit[]): string {
  const edited = new MagicString(text);
  let end = 0;
  for (const edit of edits.toSorted((a, b) => a.span.start - b.span.start || b.span.end - a.span.end)) {
    if (edit.span.start < end) continue;
    edited.overwrite(edit.span.start, edit.span.end, edit.text);
    end = edit.span.end;
  }
  return edited.toString();
}

const listLineBreaks = ({ lines }: ParsedTestFile, { start, end }: Span): string =>
  lines.text.slice(start, end).replace(/[^\n]/g, '');

export function replaceWithPlaceholder(file: ParsedTestFile, span: Span): TextEdit {
  const placeholder = getPlaceholder(getLanguage(file.path));
  const lineBreaks = listLineBreaks(file, span);
  const isAlone = /^\s*$/.test(
    file.lines.text.slice(file.lines.text.lastIndexOf('\n', span.start) + 1, span.start),
  );
  // In brackets a line break cannot end a statement. A line that starts with one could continue the line above.
  return { span, text: lineBreaks && !isAlone ? `(${placeholder}${lineBreaks})` : placeholder + lineBreaks };
}

/** Whether a failure at the reference would fail tests that do not use it. */
function affectsOtherTests(file: ParsedTestFile, { span, isStatement }: CodeReference): boolean {
  if (!file.deferredSpans.some((deferred) => containsSpan(deferred, span))) return true;
  return isStatement && file.definitions.some((setup) => setup.scope && containsSpan(setup.span, span));
}

/** `other` is the file's version that belongs to the source on which it is to run. */
export async function adaptTestFile(
  file: ParsedTestFile,
  other: ParsedTestFile | undefined,
  code: MissingCode,
): Promise<TestFileAdaptation> {
  const adaptation: TestFileAdaptation = { edits: [], missing: new Set(), renamed: new Set() };
  const replacedImports = await adaptImports(file, other, code, adaptation.edits);
  const otherLines = new Set(other?.lines.text.split('\n').map((line) => line.trim()));
  const isOnEditedLine = ({ span }: CodeReference): boolean =>
    !otherLines.has(file.lines.getLine(file.lines.toPosition(span.start).line).trim());

  const moved = other ? await adaptMovedReferences(file, other, code, replacedImports, adaptation) : [];

  for (const reference of file.references) {
    const { name, kind, path, span, chain } = reference;
    const rename = code.renames.get(name);
    adaptRoutes(file, reference, code, adaptation);
    if (moved.some((replaced) => containsSpan(replaced, span))) {
      adaptation.renamed.add(reference);
      continue;
    }
    if (replacedImports.has(path[0]) && (kind === 'variable' || !rename)) {
      if (rename) adaptation.renamed.add(reference);
      continue;
    }
    const isMissing =
      !moved.some(({ start }) => start === chain.start) &&
      (await code.lacksModuleName(reference, file.path, file.importedNames));
    // Other objects may have a member of that name, so it is renamed only where the change edits the test.
    const isRenamedMember =
      kind !== 'variable' && code.listOwnersLacking(name).length > 0 && isOnEditedLine(reference);
    if (rename && ((isMissing && kind !== 'variable') || isRenamedMember)) {
      const start = file.lines.text.lastIndexOf(name, span.end - name.length);
      adaptation.edits.push({ span: { start, end: start + name.length }, text: rename.name });
      adaptation.renamed.add(reference);
    } else if (isMissing) {
      adaptation.missing.add(reference);
      if (affectsOtherTests(file, reference))
        adaptation.edits.push(replaceWithPlaceholder(file, reference.chain));
    }
  }
  return adaptation;
}

function adaptRoutes(
  { lines }: ParsedTestFile,
  reference: CodeReference,
  { routeRenames }: MissingCode,
  { edits, renamed }: TestFileAdaptation,
): void {
  for (const route of reference.call?.strings ?? []) {
    const text = routeRenames.get(route);
    const start = lines.text.indexOf(route, reference.span.end);
    if (text === undefined || start < 0 || start >= reference.chain.end) continue;
    edits.push({ span: { start, end: start + route.length }, text });
    renamed.add(reference);
  }
}

/** Adds the edits for the names that another module now has, and returns the spans that they replace. */
async function adaptMovedReferences(
  file: ParsedTestFile,
  other: ParsedTestFile,
  code: MissingCode,
  replacedImports: Set<string | undefined>,
  { edits }: TestFileAdaptation,
): Promise<Span[]> {
  const replaced: Span[] = [];
  const addedImports = new Set<string>();
  for (const reference of file.references.toSorted((a, b) => a.path.length - b.path.length)) {
    const [variable] = reference.path;
    if (replacedImports.has(variable) || replaced.some(({ start }) => start === reference.chain.start))
      continue;
    if (!(await code.lacksModuleName(reference, file.path, file.importedNames))) continue;
    const moved = await followMovedCode(reference, file, other, code);
    if (!moved) continue;
    if (moved.importText && !addedImports.has(moved.importText)) {
      const statement = file.imports.findLast(
        ({ names, span }) =>
          span.end <= reference.span.start && names.some(({ local }) => local === variable || local === '*'),
      );
      if (!statement) continue;
      const rewritten = edits.find(({ span }) => span === statement.span);
      if (rewritten) rewritten.text = `${moved.importText} ${rewritten.text}`;
      else edits.push({ span: statement.span, text: `${moved.importText} ${statement.text}` });
      addedImports.add(moved.importText);
    }
    edits.push(moved.edit);
    replaced.push(moved.edit.span);
  }
  return replaced;
}

/** Adds the edits of the import statements, and returns the local names that got a replacement. */
async function adaptImports(
  file: ParsedTestFile,
  other: ParsedTestFile | undefined,
  code: MissingCode,
  edits: TextEdit[],
): Promise<Set<string | undefined>> {
  const replaced = new Set<string | undefined>();
  for (const statement of file.imports) {
    const replacements = new Map<ImportedName, ImportedName | undefined>();
    for (const imported of statement.names) {
      if (!(await code.lacksImport(imported, file.path))) continue;
      const replacement = await code.findReplacement(imported, file.path, other);
      replacements.set(imported, replacement);
      if (replacement && imported.local) replaced.add(imported.local);
    }
    if (replacements.size === 0) continue;
    const text = rewriteImport(getLanguage(file.path), statement, (imported) =>
      replacements.has(imported) ? replacements.get(imported) : imported,
    );
    edits.push({ span: statement.span, text: text + listLineBreaks(file, statement.span) });
  }
  return replaced;
}
