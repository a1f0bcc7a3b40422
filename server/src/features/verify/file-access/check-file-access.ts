// Checks the files that a run loaded and read against what was assumed about them.
import { detectLanguage } from '../../../languages/detect-language';
import type { ClassifiedFile } from '../../../model/change';
import type { Probe, TestRun } from '../../../model/run';
import { formatList } from '../../../model/strings';
import {
  describeAsset,
  isToolingCode,
  isVerdictRulesFile,
  looksLikeTest,
} from '../../../workspace/files/path-patterns';
import { createGlobMatcher } from '../../../workspace/settings/globs';
import type { TestedChange } from '../tested-change';
import type { VerificationContext } from '../verification-context';
import { describeGitIgnoredTests } from './git-ignored-tests';
import { describeOriginalFiles, findDifferingOriginals } from './original-files';
import { checkUncommittedFiles, type FileAccessCheck } from './uncommitted-files';

/** The neutral files that source code read, or that a test ran as code. */
function findUsedNeutralFiles(neutral: string[], runs: TestRun[]): string[] {
  const used = runs
    .flatMap((run) => run.fileAccesses)
    .filter(({ file, place }) => place === 'copy' && neutral.includes(file))
    .filter(({ file, how, reader, test }) => {
      const isReadBySource =
        reader !== undefined && reader !== file && !looksLikeTest(reader) && !isToolingCode(reader);
      return (
        isReadBySource || (how === 'loaded' && detectLanguage(file) !== undefined && Boolean(test?.name))
      );
    });
  return [...new Set(used.map(({ file }) => file))];
}

function checkNeutralFiles(files: ClassifiedFile[], runs: TestRun[], ignore: string[]): FileAccessCheck {
  const isIgnored = createGlobMatcher(ignore);
  const guessed = files.filter(
    ({ kind, path, manifest }) =>
      kind === 'neutral' &&
      !manifest &&
      !describeAsset(path) &&
      !isIgnored(path) &&
      !isVerdictRulesFile(path),
  );
  const used = findUsedNeutralFiles(
    guessed.map(({ path }) => path),
    runs,
  );
  const excused = guessed
    .filter(({ path, notChecked }) => !notChecked && !used.includes(path))
    .map(({ path }) => path);
  const it = used.length === 1 ? 'it' : 'them';
  return {
    unknownReasons:
      used.length > 0
        ? [
            `The project's code used ${formatList(used, 10)} during the run, and what the change does to ${it} cannot be measured. Review ${it} by hand, or list ${it} in \`ignore\` in verdict.json.`,
          ]
        : [],
    notes:
      excused.length > 0
        ? [`Taken for documents or tool settings, which need no test: ${formatList(excused, 10)}.`]
        : [],
  };
}

export async function checkFileAccess(
  testedChange: TestedChange,
  probes: Probe[],
  context: VerificationContext,
): Promise<FileAccessCheck> {
  const runs = testedChange.outcomes.map(({ run }) => run);
  const originals = findDifferingOriginals(runs, context.change.candidate);
  const probedRuns = testedChange.outcomes.flatMap(({ probed }) => probed ?? []);
  const checks = [
    { unknownReasons: describeGitIgnoredTests(probedRuns, context.change.candidate), notes: [] },
    checkNeutralFiles(testedChange.files, runs, context.config.ignore),
    { unknownReasons: originals.length > 0 ? [describeOriginalFiles(originals)] : [], notes: [] },
    await checkUncommittedFiles(testedChange, probes, context),
  ];
  return {
    unknownReasons: checks.flatMap(({ unknownReasons }) => unknownReasons),
    notes: checks.flatMap(({ notes }) => notes),
  };
}
