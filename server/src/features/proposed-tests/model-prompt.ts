// Writes the request for a test that the editor sends to a language model, with a list of all that it contains.
import { InputError } from '../../model/errors';
import { describeMutantEdit } from '../../model/flag';
import type { VerifiedProject } from '../../model/verification';
import type { TestGap } from '../function-analysis/test-gap';
import { type OpenBufferReader, readCurrentText } from '../test-writing/test-file/current-text';
import { createTestBrief, type TestBrief } from './test-brief';

/** A file of up to `whole` lines is sent whole. Of a longer one, its first lines and those around the place are sent. */
const EXCERPT_LINES = { whole: 300, head: 60, around: 80 };

export interface ModelPrompt {
  text: string;
  /** Each thing of the project's that the text contains. */
  contents: string[];
}

export interface TestDestination {
  brief: TestBrief;
  file: string;
  /** As the editor has it. Undefined for a file that is to be created. */
  text: string | undefined;
}

export async function findTestDestination(
  gap: TestGap,
  verification: VerifiedProject,
  openText: OpenBufferReader,
): Promise<TestDestination> {
  const { root, files, project } = verification;
  const verified = files.find(({ file }) => file === gap.file)?.text;
  if (project.readText(gap.file) !== verified) {
    throw new InputError(`${gap.file} has changed since it was verified. Verify again first.`);
  }
  const brief = await createTestBrief(gap, verification);
  if (!brief.testFile) throw new InputError(`No test file was found for ${gap.file}.`);
  const text = await readCurrentText(root, brief.testFile, openText);
  if (text === null) throw new InputError(`${brief.testFile} cannot be read as text.`);
  return { brief, file: brief.testFile, text };
}

function quoteFile(file: string, text: string, line: number): { label: string; section: string } {
  const { whole, head, around } = EXCERPT_LINES;
  const lines = text.trimEnd().split('\n');
  const [first, last] =
    lines.length <= whole ? [1, lines.length] : [line - around, Math.min(line + around, lines.length)];
  const ranges =
    first <= head + 1
      ? [[1, last] as const]
      : ([
          [1, head],
          [first, last],
        ] as const);
  const extent = ranges.map(([from, to]) => `${from}–${to}`).join(' and ');
  const label = `${file}, ${lines.length <= whole ? 'the whole file' : `lines ${extent}`}`;
  const parts = ranges.map(([from, to]) => lines.slice(from - 1, to).join('\n'));
  return { label, section: `${label}:\n\`\`\`\`\n${parts.join('\n…\n')}\n\`\`\`\`` };
}

function describeTask(gap: TestGap, { brief, file, text }: TestDestination, source: string): string[] {
  const { line, message, subject, conditions, nearestTest } = brief;
  const rows = [
    `Write one test that closes this finding at ${gap.file}:${line}. ${message}`,
    `The line is: ${source.split('\n')[line - 1]?.trim() ?? ''}`,
    subject && `Reach it through \`${subject}\`.`,
    conditions.length > 0 && `These conditions must hold: ${conditions.join('; ')}.`,
    gap.code === 'surviving-mutant'
      ? `The test must pass now, and an assertion of it must fail with ${describeMutantEdit(gap.mutant, 200)}.`
      : 'The test must pass now, run that code, and assert exactly on its effect.',
    nearestTest && `Follow the fixtures and the style of "${nearestTest.name}" in ${nearestTest.file}.`,
    'Do not mock the code under test, read its source, or depend on other tests, the network, the clock or chance.',
    text?.trim()
      ? `Answer with one fenced code block, which is appended to ${file} at the top level: imports of names that the file lacks, then the new test. Do not repeat or change what the file has.`
      : `Answer with one fenced code block: all of the new file ${file}.`,
  ];
  return rows.filter((row) => typeof row === 'string');
}

export async function createModelPrompt(
  gap: TestGap,
  verification: VerifiedProject,
  openText: OpenBufferReader,
): Promise<ModelPrompt> {
  const { project } = verification;
  const destination = await findTestDestination(gap, verification, openText);
  const { brief, file, text } = destination;
  const nearest = brief.nearestTest;
  const source = project.readText(gap.file) ?? '';
  const files = [quoteFile(gap.file, source, brief.line)];
  if (text?.trim()) files.push(quoteFile(file, text, nearest?.file === file ? nearest.line : 1));
  if (nearest && nearest.file !== file) {
    files.push(quoteFile(nearest.file, project.readText(nearest.file) ?? '', nearest.line));
  }
  return {
    text: [describeTask(gap, destination, source).join('\n'), ...files.map(({ section }) => section)].join(
      '\n\n',
    ),
    contents: [
      `The finding at ${gap.file}:${brief.line}, the conditions that lead to it, and the name ${file}`,
      ...files.map(({ label }) => label),
    ],
  };
}
