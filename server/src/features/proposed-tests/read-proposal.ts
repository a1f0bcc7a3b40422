// Reads proposed edits without running them: which tests they add, and whether they touch anything else.
import path from 'node:path/posix';
import { findLanguageDefinition } from '../../languages/detect-language';
import type { DeclaredTest } from '../../languages/shared/analysis/declared-test';
import { listChangedLines } from '../../languages/shared/analysis/line-diff';
import { findProofSyntax } from '../../languages/test-proof/registry';
import type { Change, ClassifiedFile } from '../../model/change';
import { filterFindings } from '../../model/results/finding';
import type { TestId } from '../../model/test';
import { classifyChangedFiles } from '../../workspace/files/classify-files';
import { isRunnerConfig, isTestSupportFile } from '../../workspace/files/path-patterns';
import type { ProjectConfig } from '../../workspace/settings/config';
import { type AnalyzedFile, analyzeChangedFiles } from '../verify/analyze-files';
import { auditChangedTests } from '../verify/audit-step';
import { findDeclarations } from '../verify/suite/parameterized-tests';
import { checkAdditions, readTestFileVersion, sliceText, type TestFileVersion } from './check-additions';
import { ProposalRejection } from './proof-result';

export interface ProposedFile {
  path: string;
  /** Every test that the file declares with the edit. */
  tests: DeclaredTest[];
  /** Those of them that are new or extended. */
  proposed: DeclaredTest[];
  /** The lines that the edit adds or changes. */
  addedText: string;
}

export interface Proposal {
  /** From the project as it is to the project with the edits. */
  change: Change;
  changedFiles: ClassifiedFile[];
  files: ProposedFile[];
}

/** The proposed test that `result` is a run of, if any. A subtest of node:test belongs to the test that starts it. */
export function findProposedTest(proposal: Proposal, result: TestId): DeclaredTest | undefined {
  const file = proposal.files.find((each) => each.path === result.file);
  const declarations = file ? findDeclarations(result, file.tests) : [];
  const parentName = /^(.*) > /s.exec(result.name)?.[1];
  if (declarations.length === 0 && parentName)
    return findProposedTest(proposal, { ...result, name: parentName });
  return declarations.find((test) => file?.proposed.includes(test));
}

/** Such as an empty `__init__.py`, which a new folder of tests may need. */
function isNewPackageMarker({ path: file, before, kind }: ClassifiedFile, { candidate }: Change): boolean {
  const isMarker = findLanguageDefinition(file)?.packageMarker === path.basename(file);
  return isMarker && kind === 'test' && !before && candidate.readText(file)?.trim() === '';
}

function checkIsTestFile({ path: file, basePath, kind, after }: ClassifiedFile): void {
  if (kind !== 'test' || !findLanguageDefinition(file) || isTestSupportFile(file) || isRunnerConfig(file)) {
    throw new ProposalRejection(
      'not-a-test',
      `The edits touch ${file}, which is not a file of tests. Leave source, data, snapshots and settings as they are, and put fixtures in the test's own file.`,
    );
  }
  if (!after || file !== basePath) {
    throw new ProposalRejection('existing-test-changed', `The edits delete or move ${basePath}. Keep it.`);
  }
}

async function readProposedFile(file: AnalyzedFile): Promise<ProposedFile> {
  const { lines } = file.candidate;
  const [unparsedLine] = file.unparsedLines;
  if (unparsedLine) {
    throw new ProposalRejection('test-failed', `${file.path}:${unparsedLine} does not parse.`, [
      lines.getLine(unparsedLine),
    ]);
  }
  const before = await readTestFileVersion(file.path, file.base);
  const after = await readTestFileVersion(file.path, file.candidate);
  checkAdditions(file.path, before, after);

  const toKey = (version: TestFileVersion, { name, span }: DeclaredTest): string =>
    `${name}\0${sliceText(version, span).replace(/[\s,;'"]/g, '')}`;
  const oldKeys = new Set(before.tests.map((test) => toKey(before, test)));
  const proposed = after.tests.filter((test) => !oldKeys.has(toKey(after, test)));
  if (proposed.length === 0) {
    throw new ProposalRejection(
      'not-a-test',
      `The edit of ${file.path} adds no test. Put helpers in the file of the test that uses them.`,
    );
  }
  const addedText = listChangedLines(file.hunks)
    .map((line) => lines.getLine(line))
    .join('\n');
  const [patch] = findProofSyntax(file.path)?.patchesAtImport?.exec(addedText) ?? [];
  if (patch) {
    const reason = `${file.path} patches a module for all the tests that run after it is imported. Patch inside the new test, and undo it.`;
    throw new ProposalRejection('existing-test-changed', reason, [patch]);
  }
  return { path: file.path, tests: after.tests, proposed, addedText };
}

/** Throws a `ProposalRejection` unless the edits only add tests that assert something. */
export async function readProposal(
  change: Change,
  config: Pick<ProjectConfig, 'ignore' | 'requireProof'>,
  signal: AbortSignal,
): Promise<Proposal> {
  const changedFiles = (await classifyChangedFiles(change, config)).filter(
    (file) => !isNewPackageMarker(file, change),
  );
  if (changedFiles.length === 0) {
    throw new ProposalRejection(
      'not-a-test',
      'The edits change nothing. Propose a test before it is written to the project, or verify the change if it already is.',
    );
  }
  changedFiles.forEach(checkIsTestFile);
  const { analyzed } = await analyzeChangedFiles(change, changedFiles, signal);
  const unread = changedFiles.find((file) => !analyzed.some((each) => each.path === file.path));
  if (unread) throw new ProposalRejection('not-a-test', `${unread.path} cannot be read as code.`);
  const files: ProposedFile[] = [];
  for (const file of analyzed) files.push(await readProposedFile(file));

  const audit = await auditChangedTests(change, changedFiles, analyzed);
  const [withoutAssertion] = filterFindings(audit.findings, 'test-without-assertions');
  if (withoutAssertion) throw new ProposalRejection('no-assertion', withoutAssertion.message);
  return { change, changedFiles, files };
}
