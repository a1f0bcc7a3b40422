// Checks that the changed files parse. tree-sitter accepts invalid code, so each language's real parser decides.
import { findToolchain } from '../../../execution/runners/registry';
import { findLanguageDefinition } from '../../../languages/detect-language';
import { getLanguage, groupByLanguage } from '../../../languages/registry';
import type { InterpreterLookup } from '../../../languages/shared/interpreter-lookup';
import { decodeSource } from '../../../languages/shared/syntax/source-encoding';
import type { SourceToCheck, SyntaxProblem } from '../../../languages/shared/syntax/syntax-checking';
import type { Change, ClassifiedFile, ProjectTree } from '../../../model/change';
import { LineIndex } from '../../../model/positions';
import type { Finding } from '../../../model/results/finding';
import {
  hasTestName,
  isAuxiliaryPath,
  isTypeStub,
  mayBeTemplate,
} from '../../../workspace/files/path-patterns';
import { describeUnmetVersion } from '../../../workspace/files/required-version';
import type { UnmeasuredFile } from '../analyze-files';

/** Templates and the data files of tests need not be valid code. The scripts of CI and other tools must be. */
function mustParse({ path, kind }: ClassifiedFile): boolean {
  const definition = findLanguageDefinition(path);
  if (!definition) return false;
  if (kind !== 'test') return !mayBeTemplate(path) && !isTypeStub(path);
  const setupFile = definition.testFiles.folderSetupFile;
  const isLoadedByRunner = hasTestName(path) || (setupFile !== undefined && path.endsWith(setupFile));
  return isLoadedByRunner && !isAuxiliaryPath(path);
}

/** Undefined unless `tree` has a text file at `path`. */
function readSource(file: string, path: string, tree: ProjectTree): SourceToCheck | undefined {
  const entry = tree.readEntry(path);
  const text = tree.readText(path);
  return entry?.kind === 'file' && text !== undefined
    ? { file, originalPath: path, bytes: entry.bytes, text }
    : undefined;
}

function createSyntaxFinding({ file, text }: SourceToCheck, { position, message }: SyntaxProblem): Finding {
  const lines = new LineIndex(text);
  const line = lines.getTrimmedLineRange(Math.min(position.line, lines.lineCount));
  const { column } = position;
  return {
    code: 'syntax',
    file,
    range: column < line.end.column ? { start: { ...line.start, column }, end: line.end } : line,
    message: `This file no longer parses: ${message.replace(/\.$/, '')}.`,
  };
}

/** Says why the project's interpreter cannot judge `file`, if the file asks for a newer one. */
export async function explainOldInterpreter(
  file: string,
  tree: ProjectTree,
  findInterpreter: InterpreterLookup,
): Promise<string | undefined> {
  const interpreter = findToolchain(file)?.usesInterpreter ? await findInterpreter(file) : undefined;
  return interpreter && describeUnmetVersion(file, interpreter.version, tree);
}

export async function checkSyntax(
  files: ClassifiedFile[],
  { base, candidate }: Change,
  findInterpreter: InterpreterLookup,
): Promise<{ findings: Finding[]; unmeasured: UnmeasuredFile[] }> {
  const context = { project: candidate, findInterpreter };
  const versions = files.filter(mustParse).flatMap(({ path, basePath, before, after }) => {
    const source = after && readSource(path, path, candidate);
    return source ? { after: source, before: before && readSource(path, basePath, base) } : [];
  });
  const findings: Finding[] = [];
  const unmeasured: UnmeasuredFile[] = [];
  for (const [language, group] of groupByLanguage(versions, ({ after }) => after.file)) {
    const problems = await language.findSyntaxErrors(
      group.map(({ after }) => after),
      context,
    );
    const invalid = group.filter(({ after }) => problems.has(after));
    const oldProblems = await language.findSyntaxErrors(
      invalid.flatMap(({ before }) => before ?? []),
      context,
    );
    for (const { before, after } of invalid) {
      const problem = problems.get(after);
      // A file that did not parse before the change either is in a dialect that the parser does not know.
      if (!problem || (before && oldProblems.has(before))) continue;
      const cause = await explainOldInterpreter(after.file, candidate, findInterpreter);
      if (cause) unmeasured.push({ file: after.file, cause: `it does not parse here: ${cause}` });
      else findings.push(createSyntaxFinding(after, problem));
    }
  }
  return { findings, unmeasured };
}

/** Also true if the language needs an interpreter and the project has none. */
export async function hasValidSyntax(
  file: string,
  bytes: Buffer,
  findInterpreter: InterpreterLookup,
): Promise<boolean> {
  const source = { file, bytes, text: decodeSource(file, bytes) };
  const problems = await getLanguage(file).findSyntaxErrors([source], { findInterpreter });
  return problems.size === 0;
}
