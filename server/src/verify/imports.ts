// The imports gate: imports that the change adds, and those that it leaves with nothing to import.
import { languageFor } from '../languages';
import type { Import } from '../languages/language';
import { languageOf } from '../languages/parser';
import type { Change, ChangedFile } from '../model/change';
import type { Finding } from '../model/finding';
import { Lines } from '../model/text';
import { importersOf, importsOf } from '../project/importers';
import { isAvailable, standingOf } from '../project/modules/javascript';
import { PythonModules } from '../project/modules/python';
import type { Standing } from '../project/modules/standing';
import { isAside, looksLikeTest } from '../project/paths';
import type { Git } from '../sandbox/git';
import type { Examined } from './examine';
import { byInterpreter, type PythonOf } from './syntax';

interface Suspect {
  file: string;
  entry: Import;
  /** The file that it led to on the base, if the change took that away. */
  lost?: string;
}

type Doubt = Suspect & { standing: Exclude<Standing, { kind: 'found' }> };

const isFixture = (file: string): boolean => looksLikeTest(file) && isAside(file);
const mustResolve = ({ file, entry }: Suspect): boolean =>
  (entry.when === 'eager' || entry.when === 'lazy') && !isFixture(file);

async function added(examined: Examined[], { base, candidate }: Change): Promise<Suspect[]> {
  const suspects: Suspect[] = [];
  for (const file of examined.filter((each) => each.after)) {
    const { lines } = file.candidate;
    const moved = file.path !== file.basePath;
    if (
      !moved &&
      !file.changed.some(({ statement: { head } }) =>
        /import|require|from/.test(lines.text.slice(head.start, head.end)),
      )
    )
      continue;
    const olds = file.before ? await importsOf(file.basePath, base) : [];
    // After a move, an import that led to a file of the project must do so again.
    const standing = olds.filter(
      (old) => !moved || languageFor(file.basePath).resolve(old, file.basePath, base).length === 0,
    );
    const known = new Set(standing.flatMap(keysOf));
    for (const entry of await importsOf(file.path, candidate)) {
      if (keysOf(entry).some((key) => !known.has(key))) suspects.push({ file: file.path, entry });
    }
  }
  return suspects;
}

const keysOf = ({ when, specifier, names }: Import): string[] =>
  ['', ...names].map((name) => `${when} ${specifier} ${name}`);

async function orphaned(files: ChangedFile[], { base, candidate }: Change): Promise<Suspect[]> {
  const gone = files
    .filter((file) => file.before && !candidate.has(file.basePath))
    .map((file) => file.basePath);
  const importers = await importersOf(gone, candidate, candidate.paths, base);
  return importers.map(({ file, entry, target }) => ({ file, entry, lost: target }));
}

function messageOf({ standing, lost }: Doubt): string {
  if (lost) return `\`${standing.name}\` no longer resolves: the change removes ${lost}.`;
  if (standing.kind === 'missing' || standing.isOwn)
    return `\`${standing.name}\` does not resolve in the project.`;
  return `\`${standing.package}\` is neither installed nor declared as a dependency.`;
}

export async function checkImports(
  change: Change,
  examined: Examined[],
  pythonOf: PythonOf,
  git: Git | undefined,
): Promise<Finding[]> {
  const { candidate } = change;
  const suspects = [...(await orphaned(change.files, change)), ...(await added(examined, change))].filter(
    mustResolve,
  );
  if (suspects.length === 0) return [];
  const modules = new PythonModules(candidate);
  const isPython = ({ file }: Suspect): boolean => languageOf(file) === 'python';

  const doubts = suspects.flatMap((suspect): Doubt[] => {
    const { file, entry, lost } = suspect;
    const standing = isPython(suspect)
      ? modules.standing(entry, file, lost !== undefined)
      : standingOf(entry, file, candidate);
    if (standing.kind === 'found') {
      // An alias cannot be judged in general, but one that led to a file and now leads to none can.
      const isDead =
        lost && !isPython(suspect) && languageFor(file).resolve(entry, file, candidate).length === 0;
      return isDead ? [{ ...suspect, standing: { kind: 'missing', name: entry.specifier, paths: [] } }] : [];
    }
    if (standing.kind === 'foreign' && !standing.isOwn) {
      const isExcused = !lost && (entry.when === 'lazy' || isAside(file));
      const isProvided = isPython(suspect)
        ? !lost && modules.isDeclared(standing.package, file)
        : isAvailable(standing.package, file, candidate);
      if (isExcused || isProvided) return [];
    }
    return [{ ...suspect, standing }];
  });

  const broken = doubts.filter((doubt) => doubt.standing.kind === 'missing' || !isPython(doubt));
  const packageOf = ({ standing }: Doubt): string => (standing.kind === 'foreign' ? standing.package : '');
  for (const [python, group] of await byInterpreter(
    doubts.filter((doubt) => !broken.includes(doubt)),
    ({ file }) => file,
    pythonOf,
  )) {
    const { missing } = await python.ask({ modules: group.map(packageOf) });
    broken.push(...group.filter((doubt) => missing.includes(packageOf(doubt))));
  }

  const findings = new Map<string, Finding>();
  for (const doubt of broken) {
    const { file, entry, standing, lost } = doubt;
    // What git is told to ignore is made by a build, which the test command may run.
    const paths = standing.paths
      .filter((each) => !each.startsWith('..'))
      .flatMap((each) => [each, `${each}.js`, `${each}/index.js`]);
    if (
      !lost &&
      paths.length > 0 &&
      (await git?.text(['check-ignore', '--no-index', '--stdin'], paths.join('\n')))
    )
      continue;
    const key = `${file} ${entry.span.start}`;
    const range = new Lines(candidate.text(file) ?? '').range(entry.span);
    if (!findings.has(key)) findings.set(key, { code: 'imports', file, range, message: messageOf(doubt) });
  }
  return [...findings.values()];
}
