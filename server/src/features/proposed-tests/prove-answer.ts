// Turns a language model's answer into an edit of the test file, and judges that edit like any other proposal.
import type { ProjectTree } from '../../model/change';
import type { Statement } from '../../model/statement';
import type { ConfigOverrides, TaskContext, VerifiedProject } from '../../model/verification';
import { buildChange } from '../../workspace/change/build-change';
import { locateProject } from '../../workspace/change/read-change';
import { withFileText } from '../../workspace/files/edit-tree';
import { readConfig } from '../../workspace/settings/config';
import type { TestGap } from '../function-analysis/test-gap';
import { SkeletonEdits } from '../test-writing/skeleton/skeleton-edits';
import type { OpenBufferReader } from '../test-writing/test-file/current-text';
import { outlineText } from '../verify/analyze-files';
import { listSkeletons, readTestFileVersion } from './check-additions';
import { findTestDestination } from './model-prompt';
import type { ProposalVerdict } from './proof-result';
import { proveProposal } from './prove-proposal';
import { locateCoveringTest } from './test-brief';

const CODE_BLOCK = /^(`{3,}).*\n([^]*?)\n\1\s*$/gm;

export interface AnswerProofRequest {
  verification: VerifiedProject;
  gap: TestGap;
  answer: string;
  overrides: ConfigOverrides;
  openText: OpenBufferReader;
}

export interface AnswerProof {
  verdict: ProposalVerdict;
  /** `before` is undefined for a file that is to be created. `line` is where the new test starts. */
  edit: { file: string; before: string | undefined; after: string; line: number };
}

/** The longest fenced block, since an answer may also quote a line or two. */
export function extractCode(answer: string): string | undefined {
  const blocks = [...answer.replaceAll('\r\n', '\n').matchAll(CODE_BLOCK)].map((match) => match[2] ?? '');
  return blocks.sort((a, b) => b.length - a.length).find((code) => code.trim());
}

function listLeadingImports(statements: Statement[]): Statement[] {
  const end = statements.findIndex(({ binding }) => binding?.kind !== 'import');
  return end < 0 ? statements : statements.slice(0, end);
}

/** Puts the imports of `code` after those of `text`, and the rest at its end. */
export async function addCodeToFile(
  file: string,
  text: string,
  code: string,
  project: ProjectTree,
): Promise<string> {
  const existing = await readTestFileVersion(file, await outlineText(file, text, project));
  const added = await readTestFileVersion(file, await outlineText(file, code, project));
  const toLineBreaks = (part: string): string =>
    text.includes('\r\n') ? part.replaceAll('\n', '\r\n') : part;
  const skeletonNames = listSkeletons(existing).map(({ name }) => name);
  const oldNames = existing.tests.map(({ name }) => name).filter((name) => !skeletonNames.includes(name));
  const isWholeFile =
    oldNames.length > 0 && oldNames.every((old) => added.tests.some(({ name }) => name === old));
  if (isWholeFile || !text.trim()) return toLineBreaks(`${code}\n`);

  const imports = listLeadingImports(added.statements);
  const boundNames = new Set(existing.statements.flatMap(({ binding }) => binding?.names ?? []));
  const newImports = imports
    .filter(({ binding }) => binding?.names.some((name) => !boundNames.has(name)))
    .map(({ span }) => code.slice(span.start, span.end));
  const lastImport = existing.statements.findLast(({ binding }) => binding?.kind === 'import');
  const offset = lastImport ? text.slice(lastImport.span.end).search(/\r?\n|$/) + lastImport.span.end : 0;
  const importText = newImports.map((line) => (lastImport ? `\n${line}` : `${line}\n`)).join('');
  const blankLines = /\n\r?\n\r?\n/.test(text) ? '\n\n' : '\n';
  const body = code.slice(imports.at(-1)?.span.end ?? 0).trim();
  return [
    text.slice(0, offset),
    toLineBreaks(importText),
    text.slice(offset).trimEnd(),
    toLineBreaks(`\n${blankLines}${body}\n`),
  ].join('');
}

export async function proveAnswer(request: AnswerProofRequest, task: TaskContext): Promise<AnswerProof> {
  const { verification, gap, answer, overrides, openText } = request;
  const { project, root, files } = verification;
  const { file, text: before } = await findTestDestination(gap, verification, openText);
  const code = extractCode(answer);
  if (!code) {
    const reason = 'The answer has no fenced code block.';
    const verdict: ProposalVerdict = { status: 'REJECTED', code: 'not-a-test', reason, details: [] };
    return { verdict, edit: { file, before, after: before ?? '', line: 1 } };
  }

  const withTest = await addCodeToFile(file, before ?? '', code, project);
  const skeletons = new SkeletonEdits(verification, (each) => (each === file ? withTest : openText(each)));
  await skeletons.remove([gap]);
  const after = skeletons.files.get(file)?.after ?? withTest;
  const readEntry = (text: string | undefined) =>
    text === undefined ? undefined : withFileText(project, file, text).readEntry(file);
  const change = buildChange(project, [{ path: file, before: readEntry(before), after: readEntry(after) }]);
  const location = await locateProject(root, false, task.signal);
  const config = await readConfig(change, { mode: { kind: 'working-tree' }, overrides }, location.folder);
  const loadFindings = () => Promise.resolve({ findings: [gap], changed: files });
  const verdict = await proveProposal({ location, config, readEdits: () => change, loadFindings }, task);
  const test = verdict.status === 'PROVEN' ? verdict.closed[0]?.test : undefined;
  const located = test && (await locateCoveringTest([test], file, change.candidate));
  return { verdict, edit: { file, before, after, line: located?.line ?? 1 } };
}
