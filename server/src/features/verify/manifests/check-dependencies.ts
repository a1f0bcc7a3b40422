// Compares the changed dependencies with what is installed, and with what the tests loaded.
import path from 'node:path/posix';
import type { InstalledPackage, ManifestContext } from '../../../execution/packages/package-manager';
import { PACKAGE_MANAGERS } from '../../../execution/packages/registry';
import { formatCommand } from '../../../execution/process/format-command';
import { groupBy } from '../../../model/group-by';
import type { Dependency, ManifestDiff } from '../../../model/manifest-diff';
import { isInsideFolder } from '../../../model/project-files';
import type { UnknownReason } from '../../../model/setup-problem';
import { formatList } from '../../../model/strings';
import type { TestedChange } from '../tested-change';
import type { VerificationContext } from '../verification-context';
import { PackageUse } from './package-use';

const formatDependency = ({ name, range }: Dependency): string =>
  `${name} ${range.replace(/^==/, '')}`.trim();

class ManifestCheck {
  constructor(
    private readonly diff: ManifestDiff,
    private readonly context: ManifestContext,
    private readonly findInstalled: (dependency: Dependency) => InstalledPackage[],
    private readonly use: PackageUse,
  ) {}

  async listUnknownReasons(): Promise<UnknownReason[]> {
    const byInstalled = groupBy(this.diff.changed, (dependency) => this.isInstalled(dependency));
    const installed = byInstalled.get(true) ?? [];
    return [
      ...this.describeNotInstalled(byInstalled.get(false) ?? []),
      ...this.describeNotComparable(byInstalled.get(undefined) ?? []),
      ...(await this.describeNotLoaded(installed.filter(({ role }) => role === 'runtime'))),
      ...(await this.describeStillUsed()),
    ];
  }

  /** Undefined if no version can show that. */
  private isInstalled(dependency: Dependency): boolean | undefined {
    const { range, role, isConditional } = dependency;
    const copies = this.findInstalled(dependency);
    if (copies.length === 0) return role === 'locked' && isConditional === true;
    const fits = copies.map(({ version }) => PACKAGE_MANAGERS[this.diff.language].satisfies(version, range));
    return fits.includes(true) || fits[0];
  }

  private listModules(dependency: Dependency): string[] {
    return this.findInstalled(dependency).flatMap(({ modules }) => modules);
  }

  private describeNotInstalled(dependencies: Dependency[]): UnknownReason[] {
    if (dependencies.length === 0) return [];
    const { file } = this.context;
    const wanted = dependencies.map((dependency) => {
      const versions = formatList(this.findInstalled(dependency).map(({ version }) => version));
      return `${formatDependency(dependency)} (${versions ? `${versions} is` : 'not'} installed)`;
    });
    const argv = PACKAGE_MANAGERS[this.diff.language].buildInstallCommand(dependencies, this.context);
    const [command, folder] = [formatCommand(argv), path.dirname(file)];
    const text = `${file} asks for ${formatList(wanted, 5)}. Run \`${command}\`${folder === '.' ? '' : ` in ${folder}`}, and verify again.`;
    // A program that is given by its path needs no shell to find it.
    const program = /[\\/]/.test(argv[0] ?? '') ? { argv } : {};
    return [{ text, fix: { kind: 'run', title: 'Install the Dependencies', command, folder, ...program } }];
  }

  private describeNotComparable(dependencies: Dependency[]): UnknownReason[] {
    const text = `${this.context.file} asks for ${formatList(dependencies.map(formatDependency))}, which cannot be compared with an installed version. Review that by hand.`;
    return dependencies.length > 0 ? [{ text }] : [];
  }

  private async describeNotLoaded(dependencies: Dependency[]): Promise<UnknownReason[]> {
    const names: string[] = [];
    for (const dependency of dependencies) {
      if (!(await this.use.wasLoadedByTests(this.listModules(dependency), this.diff.language)))
        names.push(dependency.name);
    }
    const text = `No passing test loads ${formatList(names, 5)}, which ${this.context.file} changes. Add a test of the code that uses ${names.length === 1 ? 'it' : 'them'}, or review that by hand.`;
    return names.length > 0 ? [{ text }] : [];
  }

  /** A package that is still installed keeps the tests green, though a new install would lack it. */
  private async describeStillUsed(): Promise<UnknownReason[]> {
    const { language, removed } = this.diff;
    const { file, tree } = this.context;
    const files = tree.paths.filter((each) => isInsideFolder(each, path.dirname(file)));
    const reasons: UnknownReason[] = [];
    for (const dependency of removed) {
      const { name, role, isKeptForDevelopment } = dependency;
      const modules = this.listModules(dependency);
      const importer =
        role === 'runtime' && (await this.use.findImportingSource([name, ...modules], language, files));
      if (importer) {
        reasons.push({
          text: `${importer} imports ${name}, which ${file} no longer requires. Restore it, or remove that import.`,
        });
      } else if (!isKeptForDevelopment && (await this.use.wasLoadedByTests(modules, language))) {
        reasons.push({
          text: `The tests still load ${name}, which ${file} no longer requires. Restore it, or check that another package brings it.`,
        });
      }
    }
    return reasons;
  }
}

/** A dependency that moves to another manifest is judged there. */
function withoutMovedDependencies(diff: ManifestDiff, all: ManifestDiff[]): ManifestDiff {
  const added = all.filter(({ language }) => language === diff.language).flatMap(({ changed }) => changed);
  const hasMoved = ({ name, role }: Dependency): boolean =>
    added.some((other) => other.name === name && [role, 'runtime'].includes(other.role));
  return { ...diff, removed: diff.removed.filter((dependency) => !hasMoved(dependency)) };
}

export async function checkDependencies(
  { files, outcomes }: TestedChange,
  { change, executor }: VerificationContext,
): Promise<UnknownReason[]> {
  const use = new PackageUse(
    change.candidate,
    outcomes.map(({ run }) => run),
  );
  const diffs = files.flatMap(({ manifest }) => manifest ?? []);
  const reasons: UnknownReason[] = [];
  for (const { path: file, manifest } of files) {
    if (!manifest) continue;
    const diff = withoutMovedDependencies(manifest, diffs);
    const dependencies = [...diff.changed, ...diff.removed];
    if (dependencies.length === 0) continue;
    const suites = outcomes.map(({ suite }) => suite).filter(({ python }) => python);
    const { python } = suites.findLast(({ folder }) => isInsideFolder(file, folder)) ?? suites[0] ?? {};
    const context = { file, tree: change.candidate, python, signal: executor.signal };
    const findInstalled = await PACKAGE_MANAGERS[diff.language].findInstalled(dependencies, context);
    reasons.push(...(await new ManifestCheck(diff, context, findInstalled, use).listUnknownReasons()));
  }
  return reasons;
}
