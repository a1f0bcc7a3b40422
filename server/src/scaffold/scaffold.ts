// The quick fix: a skipped test for a finding, in the file, the framework and the style of the project.
import fs from 'node:fs/promises';
import path from 'node:path';
import { conditionsToReach, errorThrownAt } from '../languages/conditions';
import type { Written } from '../languages/draft';
import { subjectAt as javascriptSubject } from '../languages/javascript/subject';
import { writeTest as javascriptTest } from '../languages/javascript/test-text';
import { languageOf, withTree } from '../languages/parser';
import { subjectAt as pythonSubject } from '../languages/python/subject';
import { writeTest as pythonTest } from '../languages/python/test-text';
import { codeOf } from '../model/errors';
import { isInside } from '../model/files';
import type { Finding } from '../model/finding';
import type { TestId } from '../model/test';
import { Lines, type Position, type Range } from '../model/text';
import type { FileEvidence, Verification } from '../model/verification';
import { type Gap, goalOf } from './goal';
import { placeTest } from './placement';

export interface Scaffold {
  /** Relative to the root. */
  file: string;
  create: boolean;
  /** Insertions only, so nothing that the user wrote can be lost. */
  edits: { range: Range; text: string }[];
  /** Where the new test starts after the edits. */
  at: Position;
}

const LANGUAGES = {
  python: { subjectAt: pythonSubject, writeTest: pythonTest },
  javascript: { subjectAt: javascriptSubject, writeTest: javascriptTest },
};

/** Undefined for a finding that no test answers, and when the test file cannot be read as text. */
export async function scaffoldFor(
  finding: Finding,
  { root, files, suites, project }: Verification,
  openText: (file: string) => string | undefined,
): Promise<Scaffold | undefined> {
  const source = finding.file;
  const language = languageOf(source);
  const evidence = files.find(({ file }) => file === source);
  if (!isGap(finding) || !language || !evidence) return undefined;
  const { subjectAt, writeTest } = LANGUAGES[language];

  const lines = new Lines(evidence.text);
  const { subject, conditions, throws } = await withTree(source, evidence.text, (tree) => {
    const node =
      tree.namedDescendantForIndex(lines.offset(finding.range.start), lines.offset(finding.range.end)) ??
      tree;
    return { subject: subjectAt(node), conditions: conditionsToReach(node), throws: errorThrownAt(node) };
  });

  const suite = suites
    .map(({ folder, frameworks }) => ({ folder: folder || '.', frameworks }))
    .filter(({ folder, frameworks }) => frameworks[language] && isInside(source, folder))
    .sort((a, b) => b.folder.length - a.folder.length)[0];
  const framework = suite?.frameworks[language];
  const covering = coveringTests(finding, evidence);
  const { file, model } = placeTest({
    source,
    subject: subject.name,
    covering,
    folder: suite?.folder ?? '.',
    framework,
    project,
  });

  // The edit lands in the working file, which need not be the one that was verified.
  const current = openText(file) ?? (await textOnDisk(path.join(root, file)));
  if (current === null) return undefined;
  const text = current ?? '';
  const example =
    text.trim() === '' ? model && { file: model, text: project.text(model) ?? '' } : { file, text };
  const written = await withTree(file, text, (tree) =>
    writeTest(tree, text, {
      ...{ source, file, project, framework, subject, throws },
      ...goalOf(finding, subject, conditions),
      model: example || undefined,
      loaded: evidence.statements.some(({ status }) => status === 'covered'),
    }),
  );
  const usesCrlf = (example ? example.text : evidence.text).includes('\r\n');
  return { file, create: current === undefined, ...editsOf(text, written, usesCrlf ? '\r\n' : '\n') };
}

function isGap(finding: Finding): finding is Gap {
  return ['uncovered-statement', 'untaken-branch', 'surviving-mutant'].includes(finding.code);
}

/** The tests of the nearest changed statement that has any. */
function coveringTests({ range }: Gap, { statements }: FileEvidence): TestId[] {
  const distance = (other: Range): number =>
    Math.max(other.start.line - range.start.line, range.start.line - other.end.line, 0);
  const run = statements.filter(({ tests }) => tests.length > 0);
  return run.sort((a, b) => distance(a.range) - distance(b.range))[0]?.tests ?? [];
}

/** Undefined when there is no such file, and null when it is there but is not UTF-8 text. */
async function textOnDisk(file: string): Promise<string | undefined | null> {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(await fs.readFile(file));
  } catch (error) {
    return codeOf(error) === 'ENOENT' ? undefined : null;
  }
}

function editsOf(
  text: string,
  { imports, test }: Written,
  lineBreak: string,
): Pick<Scaffold, 'edits' | 'at'> {
  // Editors differ on the order of insertions at one place, so those become one.
  const merged = new Map<number, string>();
  for (const { offset, text: added } of [...imports, test].sort((a, b) => a.offset - b.offset)) {
    merged.set(offset, (merged.get(offset) ?? '') + added);
  }
  const lines = new Lines(text);
  const edits = [...merged].map(([offset, added]) => ({
    range: lines.range({ start: offset, end: offset }),
    text: added.replaceAll('\n', lineBreak),
  }));

  const lead = /^\s*/.exec(test.text)?.[0] ?? '';
  const above = [
    ...imports.filter(({ offset }) => offset <= test.offset).map((each) => each.text),
    lead,
  ].join('');
  const line = lines.position(test.offset).line + above.split('\n').length - 1;
  return { edits, at: { line, column: lead.length - lead.lastIndexOf('\n') - 1 } };
}
