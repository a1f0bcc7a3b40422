// Finds out whether the change needs a file that no commit will hold: one that git ignores, or an edit that git is told
// not to see. If the run used any, it is repeated without them.
import { selectFiles } from '../../../execution/scenario';
import type { Change } from '../../../model/change';
import { belongsToProject, isToolOutput } from '../../../model/project-files';
import { isGreen, listFailures, type Probe, type TestRun, withoutTests } from '../../../model/run';
import { formatList } from '../../../model/strings';
import { isMadeByEachClone } from '../../../workspace/files/ignored-files';
import { createGlobMatcher } from '../../../workspace/settings/globs';
import { listHitOwners, ProbeEvidence } from '../coverage/probe-evidence';
import type { SuiteOutcome } from '../suite/run-suite';
import type { TestedChange } from '../tested-change';
import type { VerificationContext } from '../verification-context';

export interface FileAccessCheck {
  /** Why the run does not show what the commit will do. */
  unknownReasons: string[];
  notes: string[];
}

type Access = TestRun['fileAccesses'][number];

function isUncommitted(file: string, { candidate, hiddenEdits }: Change): boolean {
  if (hiddenEdits?.has(file)) return true;
  return !belongsToProject(file, candidate) && !isToolOutput(file) && candidate.exists(file);
}

/** What was opened outside any test may serve every test. Other accesses count if their test has to do with the change. */
function listRelevantAccesses({ run, probed }: SuiteOutcome, changedFiles: Set<string>): Access[] {
  const reachingFiles = new Set(listHitOwners(probed ?? run).map(({ file }) => file));
  return run.fileAccesses.filter(
    ({ place, how, reader, test }) =>
      place === 'copy' &&
      (how === 'loaded' || reader !== undefined) &&
      (!test ||
        reachingFiles.has(test.file) ||
        changedFiles.has(test.file) ||
        changedFiles.has(reader ?? '')),
  );
}

/** Whether the suite, in a clone of the commit, would fail or cover less because of the change. */
async function isNeededByChange(
  { suite, run, probed }: SuiteOutcome,
  files: string[],
  isOpenedByChange: boolean,
  allProbes: Probe[],
  { change, executor, progress }: VerificationContext,
): Promise<boolean> {
  const edits = files.map((file) => [file, change.hiddenEdits?.get(file)] as const);
  const probes = allProbes.filter(({ file }) => !files.includes(file));
  progress('Running the tests without the files that git ignores');
  const without = await executor.run(suite, change.candidate.withEdits(edits), selectFiles('all', probes));
  const failures = withoutTests(listFailures(without), listFailures(run));
  if (failures.length === 0 && (isGreen(without) || !isGreen(run))) {
    const [before, after] = [probed, without].map(
      (each) => new ProbeEvidence([{ probed: each, plain: undefined }]),
    );
    return probes.some(
      (probe) => before?.read(probe).status === 'covered' && after?.read(probe).status !== 'covered',
    );
  }
  if (isOpenedByChange) return true;
  // A project that already needed these files has a step in its set-up that makes them.
  const baseEdits = edits.filter(([file, entry]) => entry ?? !change.base.isListed(file));
  const base = await executor.run(suite, change.base.withEdits(baseEdits), selectFiles('all'));
  return isGreen(base) || withoutTests(failures, listFailures(base)).length > 0;
}

function describeNeededFiles(files: string[], { hiddenEdits }: Change): string[] {
  const hidden = files.filter((file) => hiddenEdits?.get(file));
  const ignored = files.filter((file) => !hidden.includes(file));
  const reasons = [
    ignored.length > 0 &&
      `The change needs ${formatList(ignored, 10)}, which git ignores, so the commit will lack that. Add it with \`git add -f\`, or list it in \`ignore\` in verdict.json if each clone makes its own.`,
    hidden.length > 0 &&
      `The change needs your edits to ${formatList(hidden, 10)}, which git is told not to see, so the commit will lack them. Undo that with \`git update-index --no-assume-unchanged\` or \`--no-skip-worktree\`.`,
  ];
  return reasons.filter((reason) => reason !== false);
}

export async function checkUncommittedFiles(
  { outcomes, files: changed }: TestedChange,
  probes: Probe[],
  context: VerificationContext,
): Promise<FileAccessCheck> {
  const { change, config } = context;
  const changedFiles = new Set(changed.filter(({ kind }) => kind !== 'neutral').map(({ path }) => path));
  const isDeclared = createGlobMatcher(config.ignore);
  const needed: string[] = [];
  const excused: string[] = [];
  for (const outcome of outcomes) {
    const accesses = listRelevantAccesses(outcome, changedFiles);
    const uncommitted = [...new Set(accesses.map(({ file }) => file))].filter(
      (file) => isUncommitted(file, change) && !isDeclared(file),
    );
    const files = uncommitted.filter(
      (file) => change.hiddenEdits?.get(file) !== undefined || !isMadeByEachClone(file, change.candidate),
    );
    excused.push(...uncommitted.filter((file) => !files.includes(file)));
    if (files.length === 0) continue;
    const isOpenedByChange = accesses.some(
      ({ file, how, reader = '' }) => how === 'read' && files.includes(file) && changedFiles.has(reader),
    );
    if (await isNeededByChange(outcome, files, isOpenedByChange, probes, context)) needed.push(...files);
  }
  return {
    unknownReasons: describeNeededFiles([...new Set(needed)], change),
    notes:
      excused.length > 0
        ? [
            `Ignored by git and used by the tests, but taken for build output or local settings: ${formatList(excused)}.`,
          ]
        : [],
  };
}
