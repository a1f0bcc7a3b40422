// Finds git-ignored tests that ran the changed code. The isolated copy has them, since a suite may need any
// ignored file, but no commit will, so they prove nothing.
import type { ProjectTree } from '../../../model/change';
import { belongsToProject } from '../../../model/project-files';
import type { TestRun } from '../../../model/run';
import { formatList } from '../../../model/strings';
import { listHitOwners } from '../coverage/probe-evidence';
import { isBuildOutput } from '../../../workspace/files/ignored-files';
import { listFolderSetupFiles } from '../../../workspace/files/folder-setup-files';

const DEPENDENCY_FOLDERS = ['node_modules', 'site-packages'];

/** Says why `probedRuns` may show more coverage than a fresh clone would. Empty if they do not. */
export function describeGitIgnoredTests(probedRuns: TestRun[], tree: ProjectTree): string[] {
  const testFiles = new Set(probedRuns.flatMap(listHitOwners).map(({ file }) => file));
  const setupFiles = [...testFiles].flatMap((file) => listFolderSetupFiles(file));

  const isDependency = (file: string): boolean =>
    file.split('/').some((part) => DEPENDENCY_FOLDERS.includes(part));
  const ignored = [...new Set([...testFiles, ...setupFiles])].filter(
    (file) =>
      !belongsToProject(file, tree) && !isDependency(file) && tree.exists(file) && !isBuildOutput(file, tree),
  );
  if (ignored.length === 0) return [];
  return [
    `git ignores ${formatList(ignored)}, which took part in testing the change, so a clone would not test it in the same way. Add that with \`git add -f\`, or move it away.`,
  ];
}
