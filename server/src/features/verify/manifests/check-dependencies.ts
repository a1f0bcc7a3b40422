// Checks the changed dependencies after a run that passed: each must be installed, and one for run time loaded.
import { listPassingAccesses } from '../../../model/run';
import type { UnknownReason } from '../../../model/setup-problem';
import { formatList } from '../../../model/strings';
import type { TestedChange } from '../tested-change';
import type { VerificationContext } from '../verification-context';
import { type ChangedManifest, formatDependency, listChangedManifests } from './changed-manifest';
import { PackageUse } from './package-use';
import { describeRemovedInUse } from './removed-dependencies';

function describeUnmet(manifest: ChangedManifest): UnknownReason[] {
  const [missing, incomparable] = [
    manifest.listChanged('not-installed'),
    manifest.listChanged('incomparable'),
  ];
  const text = `${manifest.file} asks for ${formatList(incomparable.map(formatDependency))}, which cannot be compared with an installed version. Review that by hand.`;
  return [
    ...(missing.length > 0 ? [manifest.describeNotInstalled(missing)] : []),
    ...(incomparable.length > 0 ? [{ text }] : []),
  ];
}

async function describeNotLoaded(manifest: ChangedManifest, use: PackageUse): Promise<UnknownReason[]> {
  const names: string[] = [];
  for (const dependency of manifest.listChanged('installed').filter(({ role }) => role === 'runtime')) {
    if (!(await use.wasLoadedByTests(dependency, manifest))) names.push(dependency.name);
  }
  const text = `No passing test loads ${formatList(names, 5)}, which ${manifest.file} changes. Add a test of the code that uses ${names.length === 1 ? 'it' : 'them'}, or review that by hand.`;
  return names.length > 0 ? [{ text }] : [];
}

export async function checkDependencies(
  { files, outcomes }: TestedChange,
  context: VerificationContext,
): Promise<UnknownReason[]> {
  const accesses = outcomes.flatMap(({ run }) => listPassingAccesses(run));
  const use = new PackageUse(context.change.candidate, accesses);
  const suites = outcomes.map(({ suite }) => suite);
  const reasons: UnknownReason[] = [];
  for (const manifest of await listChangedManifests(files, suites, context)) {
    reasons.push(
      ...describeUnmet(manifest),
      ...(await describeNotLoaded(manifest, use)),
      ...(await describeRemovedInUse(manifest, use, context)).map((text) => ({ text })),
    );
  }
  return reasons;
}
