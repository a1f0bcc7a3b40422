// Compares the dependencies that a change adds or bumps with what is installed.
import path from 'node:path/posix';
import { advice } from '../../../model/advice';
import type {
  Installation,
  ManifestContext,
  PackageManager,
} from '../../../execution/packages/package-manager';
import { PACKAGE_MANAGERS } from '../../../execution/packages/registry';
import { formatCommand } from '../../../execution/process/format-command';
import { replacesDependency, toDependencyKey } from '../../../languages/manifests/compare-manifests';
import type { ClassifiedFile } from '../../../model/change';
import type { Dependency, ManifestDiff } from '../../../model/manifest-diff';
import { isInsideFolder } from '../../../model/project-files';
import type { Suite } from '../../../model/run';
import type { SetupProblem } from '../../../model/setup-problem';
import { formatList } from '../../../model/strings';
import type { VerificationContext } from '../verification-context';

/** `incomparable` is for a range that no version can show to be met, such as an address. */
type InstallStatus = 'installed' | 'not-installed' | 'incomparable' | 'not-needed';

export const formatDependency = ({ name, extras = [], range }: Dependency): string =>
  `${name}${extras.length > 0 ? `[${extras.join(',')}]` : ''} ${range.replace(/^==/, '')}`.trim();

/** The folder of the project that a manifest describes. */
const findProjectFolder = (file: string): string => path.dirname(file.replace(/(^|\/)requirements\//, '$1'));

export class ChangedManifest {
  readonly file: string;
  readonly folder: string;
  readonly manager: PackageManager;

  constructor(
    readonly diff: ManifestDiff,
    readonly installation: Installation,
    private readonly context: ManifestContext,
  ) {
    this.file = context.file;
    this.folder = findProjectFolder(context.file);
    this.manager = PACKAGE_MANAGERS[diff.language];
  }

  listChanged(status: InstallStatus): Dependency[] {
    return this.diff.changed.filter((dependency) => this.getStatus(dependency) === status);
  }

  /** For a package that is not installed, this is a guess from its name. */
  provides(dependency: Dependency, module: string): boolean {
    const modules = this.installation.listModules(dependency);
    return modules ? modules.includes(module) : this.manager.mayProvide(dependency.name, module);
  }

  describeNotInstalled(dependencies: Dependency[]): SetupProblem {
    const wanted = dependencies.map((dependency) => {
      const versions = this.installation
        .findCopies(dependency)
        .map(({ version, missingExtras = [] }) =>
          missingExtras.length > 0 ? `${version} without [${missingExtras.join(',')}]` : version,
        );
      return `${formatDependency(dependency)} (${versions.length > 0 ? `${formatList(versions)} is` : 'not'} installed)`;
    });
    const argv = this.manager.buildInstallCommand(dependencies, this.context);
    const [command, folder] = [formatCommand(argv), path.dirname(this.file)];
    // A program that is given by its path needs no shell to find it.
    const program = /[\\/]/.test(argv[0] ?? '') ? { argv } : {};
    const fix = { kind: 'run', title: 'Install the Dependencies', command, folder, ...program } as const;
    const remedy = advice.runFix(fix, folder === '.' ? '' : ` in ${folder}`);
    return { text: `${this.file} asks for ${formatList(wanted, 5)}. ${remedy}, and verify again.`, fix };
  }

  private getStatus(dependency: Dependency): InstallStatus {
    if (!this.installation.appliesHere(dependency)) return 'not-needed';
    const { range, role, isOptional } = dependency;
    const copies = this.installation.findCopies(dependency);
    if (copies.length === 0) return role === 'locked' && isOptional ? 'not-needed' : 'not-installed';
    const fits = copies.map(
      ({ version, missingExtras = [] }) =>
        missingExtras.length === 0 && this.manager.satisfies(version, range),
    );
    if (fits.includes(true)) return 'installed';
    return fits.includes(undefined) ? 'incomparable' : 'not-installed';
  }
}

/** A dependency that moves is judged in its new manifest, and is no change if it stays the same within one project. */
function withoutMovedDependencies(file: string, diff: ManifestDiff, files: ClassifiedFile[]): ManifestDiff {
  const others = files.filter(
    ({ path: other, manifest }) => other !== file && manifest?.language === diff.language,
  );
  const added = others.flatMap(({ manifest }) => manifest?.changed ?? []);
  const removedKeys = new Set(
    others
      .filter(({ path: other }) => findProjectFolder(other) === findProjectFolder(file))
      .flatMap(({ manifest }) => manifest?.removed.map(toDependencyKey) ?? []),
  );
  return {
    ...diff,
    changed: diff.changed.filter((dependency) => !removedKeys.has(toDependencyKey(dependency))),
    removed: diff.removed.filter((old) => !added.some((other) => replacesDependency(other, old))),
  };
}

/** Those in which a dependency changes. */
export async function listChangedManifests(
  files: ClassifiedFile[],
  suites: Suite[],
  { change, executor }: VerificationContext,
): Promise<ChangedManifest[]> {
  const interpreted = suites.filter(({ python }) => python);
  const manifests: ChangedManifest[] = [];
  for (const { path: file, manifest } of files) {
    if (!manifest || manifest.changed.length + manifest.removed.length === 0) continue;
    const diff = withoutMovedDependencies(file, manifest, files);
    const dependencies = [...diff.changed, ...diff.removed];
    const { python } =
      interpreted.findLast(({ folder }) => isInsideFolder(file, folder)) ?? interpreted[0] ?? {};
    const context = { file, tree: change.candidate, python, signal: executor.signal };
    const installation = await PACKAGE_MANAGERS[diff.language].readInstallation(dependencies, context);
    manifests.push(new ChangedManifest(diff, installation, context));
  }
  return manifests;
}
