// Finds the failures that may come from a dependency that the change adds or bumps, and that is not installed yet.
// UNSAFE needs the change to be at fault, and such a failure shows that only once the package is there.
import { isDeveloperTool } from '../../../languages/manifests/developer-tools';
import type { ClassifiedFile } from '../../../model/change';
import type { Dependency } from '../../../model/manifest-diff';
import { isInsideFolder } from '../../../model/project-files';
import type { SetupProblem } from '../../../model/setup-problem';
import { formatList } from '../../../model/strings';
import { testLabel } from '../../../model/test';
import type { SuiteOutcome } from '../suite/run-suite';
import type { VerificationContext } from '../verification-context';
import { type ChangedManifest, listChangedManifests } from './changed-manifest';
import { PackageUse } from './package-use';

const MISSING_MODULE_OR_PROGRAM =
  /(?<=(No module named|Cannot find (module|package)|Failed to resolve import) ['"])[^'"]+|[\w.-]+(?=: (command )?not found)/g;

function isReportedMissing(dependency: Dependency, manifest: ChangedManifest, output: string): boolean {
  return (output.match(MISSING_MODULE_OR_PROGRAM) ?? []).some(
    (name) => name === dependency.name || manifest.provides(dependency, manifest.manager.getModuleName(name)),
  );
}

function servesSuite({ folder, diff }: ChangedManifest, { suite, run }: SuiteOutcome): boolean {
  const projects = suite.projects.filter(({ language }) => language === diff.language);
  if (projects.length === 0 && !run.started.has(diff.language)) return false;
  return (
    [suite, ...projects].some((each) => isInsideFolder(`${each.folder}/`, folder)) ||
    run.fileAccesses.some(({ place, file }) => place === 'copy' && isInsideFolder(file, folder))
  );
}

/** Whether the run could have gone otherwise with the wanted version, though no error names the package. */
async function mayAffectRun(
  dependency: Dependency,
  manifest: ChangedManifest,
  outcome: SuiteOutcome,
  use: PackageUse,
): Promise<boolean> {
  if (!servesSuite(manifest, outcome)) return false;
  // Most of a lock file serves other packages, and what the project itself needs is in its manifest too.
  if (dependency.role === 'locked' || isDeveloperTool(dependency.name))
    return use.wasLoadedByTests(dependency, manifest);
  const [copy] = manifest.installation.findCopies(dependency);
  // What is absent leaves no trace: it may be a plugin, or be imported under a guard.
  if (!copy || copy.missingExtras?.length) return true;
  const { started, unobserved } = outcome.run;
  const isObserved = started.has(manifest.diff.language) && !unobserved.has(manifest.diff.language);
  return !isObserved || use.listLoads(dependency, manifest).length > 0;
}

/** For a suite that is red only with the change. Gives it another problem if such packages explain all its failures. */
export async function excuseUninstalledDependencies(
  outcome: SuiteOutcome,
  files: ClassifiedFile[],
  context: VerificationContext,
): Promise<SuiteOutcome> {
  const { suite, run, failed, problem } = outcome;
  const use = new PackageUse(context.change.candidate, run.fileAccesses);
  const unexplained = new Set(failed);
  const remedies: SetupProblem[] = [];
  for (const manifest of await listChangedManifests(files, [suite], context)) {
    const suspects: Dependency[] = [];
    for (const dependency of manifest.listChanged('not-installed')) {
      const affectsAll = await mayAffectRun(dependency, manifest, outcome, use);
      const explained = failed.filter(
        ({ failure }) => affectsAll || isReportedMissing(dependency, manifest, failure?.output ?? ''),
      );
      for (const test of explained) unexplained.delete(test);
      if (affectsAll || explained.length > 0) suspects.push(dependency);
    }
    if (suspects.length > 0) remedies.push(manifest.describeNotInstalled(suspects));
  }
  if (!remedies[0] || unexplained.size > 0) return outcome;
  // Without `failed`, the failures already have a cause other than the change.
  const symptom =
    failed.length === 0
      ? problem?.text
      : `${formatList(failed.map(testLabel), 1)} ${failed.length === 1 ? 'fails' : 'fail'}, perhaps only because the change's dependencies are not installed.`;
  const text = [symptom, ...remedies.map((remedy) => remedy.text)].join(' ');
  return {
    ...outcome,
    failed: [],
    problem: { code: 'coverage-unknown', isRed: true, text, fix: remedies[0].fix },
  };
}
