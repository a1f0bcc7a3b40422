// Rejects a proposed test that looks at the code's text, or at Verdict's own state, instead of at what the code does.
import { detectLanguage } from '../../languages/detect-language';
import { findProofSyntax } from '../../languages/test-proof/registry';
import type { TestRun } from '../../model/run';
import type { FileEvidence } from '../../model/verification';
import { looksLikeTest } from '../../workspace/files/path-patterns';
import { ProposalRejection } from './proof-result';
import { findProposedTest, type Proposal } from './read-proposal';

const REMEDY = 'Call the code, and assert on what it does.';
const RUNTIME_STATE = /\bVERDICT_(RUN|TEST)\b|\bverdict_runtime\b|__verdict|Symbol\.for\(.verdict/;
const FILE_READ =
  /\b(open(Sync)?|read(_text|_bytes|lines?|File(Sync)?)?|createReadStream|linecache|inspect|tokenize|copy_?[fF]ile\w*)\b/;

export function checkSourceInspection({ files }: Proposal, changed: FileEvidence[]): void {
  const functionNames = changed.flatMap(({ functions }) =>
    functions.flatMap(({ name }) => name.split('.').slice(-1)),
  );
  for (const { path, addedText } of files) {
    const found =
      RUNTIME_STATE.exec(addedText)?.[0] ??
      findProofSyntax(path)?.findSourceInspection(addedText, functionNames);
    if (found) {
      throw new ProposalRejection(
        'reads-source',
        `${path} uses \`${found}\`, which looks at the source or at the mutant itself. ${REMEDY}`,
      );
    }
  }
}

export const mayReadFiles = ({ files }: Proposal): boolean =>
  files.some(({ addedText }) => FILE_READ.test(addedText));

/** `run` is of the whole suite with the proposal. `otherSources` are the templates and data that have findings. */
export function checkSourceReads(proposal: Proposal, run: TestRun, otherSources: string[]): void {
  const { files, change } = proposal;
  const read = run.fileAccesses.find(({ file, how, reader, test }) => {
    const isSource = detectLanguage(file) ? !looksLikeTest(file) : otherSources.includes(file);
    if (how !== 'read' || !isSource || !reader || !looksLikeTest(reader)) return false;
    const edited = files.find(({ path }) => path === reader);
    const isByProposal = test?.name ? findProposedTest(proposal, test) : edited;
    // A library reads source too, for a traceback, while a test's frame is the nearest one of the project.
    return isByProposal && FILE_READ.test(edited?.addedText ?? change.candidate.readText(reader) ?? '');
  });
  if (read)
    throw new ProposalRejection('reads-source', `${read.reader} reads ${read.file} as text. ${REMEDY}`);
}
