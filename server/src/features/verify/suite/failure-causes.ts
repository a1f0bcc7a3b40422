// Finds causes other than the change for a test that newly fails. UNSAFE needs the change to be at fault.
import { findToolchain } from '../../../execution/runners/registry';
import { detectLanguage, findLanguageDefinition } from '../../../languages/detect-language';
import { findLanguage } from '../../../languages/registry';
import type { Change } from '../../../model/change';
import { listParentFolders, type ProjectFiles } from '../../../model/project-files';
import { testKey, type TestRun } from '../../../model/run';
import type { TestResult } from '../../../model/runtime/run-protocol';
import { formatList } from '../../../model/strings';
import { existsBesideRoot, existsInParentFolder } from '../../../workspace/files/disk-paths';
import { describeUnmetVersion } from '../../../workspace/files/required-version';
import { ImportGraph } from '../../../workspace/imports/import-graph';
import { describeOriginalFiles, findDifferingOriginals } from '../file-access/original-files';
import type { VerificationContext } from '../verification-context';

/** Returns the cause and its remedy, as a clause that follows "fails". */
type CauseFinder = (test: TestResult, run: TestRun, context: VerificationContext) => string | undefined;

/** What jest, node:test and syrupy print, and what our runtime adds under vitest. */
const MISSING_SNAPSHOT =
  /New snapshot was not written|Cannot read snapshot file|Snapshot '.*' (not found in|does not exist)|No snapshot is stored/;
const UNCOPIED_PATH = /(?<![\w/])\.(git|tox|nox)\/[\w./-]+/g;
const UNRESOLVED_PACKAGE =
  /(?:Cannot find (?:module|package)|Failed to (?:resolve import|load url)) ['"]?((?:@[\w.-]+\/)?\w[\w.-]*)/g;
const PATH_OUT_OF_PROJECT = /(?<![\w./])(\.\.[\\/]+)+[\w.@-][\w.@/\\-]*/g;

const findMissingSnapshot: CauseFinder = ({ failure }) =>
  MISSING_SNAPSHOT.test(failure?.output ?? '')
    ? 'because no snapshot is stored for it yet. Run the tests once to write the snapshot, and review it.'
    : undefined;

function listImportsFromOutside({ candidate, files }: Change): string[] {
  const graph = new ImportGraph(candidate);
  return files
    .filter(({ path }) => detectLanguage(path) && candidate.readText(path)?.includes('../'))
    .flatMap(({ path }) => graph.listDirectImports(path).filter((target) => target.startsWith('../')));
}

/** Some ways to look for a file cannot be observed, so a path in the test's output counts too. */
const findFileBesideProject: CauseFinder = (test, run, { change }) => {
  const { candidate } = change;
  const observed = run.fileAccesses
    .filter(({ place, reader }) => place === 'beside' && reader !== undefined)
    .filter(({ test: owner }) =>
      owner?.name ? testKey(owner) === testKey(test) : [undefined, test.file].includes(owner?.file),
    )
    .map(({ file }) => file);
  const mentioned = (test.failure?.output.match(PATH_OUT_OF_PROJECT) ?? []).filter((mention) =>
    existsBesideRoot(candidate.root, [mention, `${test.file}/../${mention}`]),
  );
  const imported = test.failure?.by === 'crash' ? listImportsFromOutside(change) : [];
  const files = [...observed, ...mentioned, ...imported];
  return files.length > 0
    ? `in the isolated copy, which lacks ${formatList(files)} from outside the repository. Move that into the repository, or name it by an absolute path.`
    : undefined;
};

/** The copy has a `.git` of its own, and leaves out what tools make again and what lies above the repository. */
const findFileLeftOutOfCopy: CauseFinder = ({ file, failure }, _run, { change: { candidate } }) => {
  const output = failure?.output ?? '';
  const isInstalledInProject = (folder: string): boolean =>
    listParentFolders(file).some((parent) => candidate.exists(`${parent}/${folder}/package.json`));
  const files = [
    ...(output.match(UNCOPIED_PATH) ?? []).filter((mention) => candidate.exists(mention)),
    ...[...output.matchAll(UNRESOLVED_PACKAGE)]
      .map(([, name = '']) => `node_modules/${name}`)
      .filter((folder) => existsInParentFolder(candidate.root, '.', folder) && !isInstalledInProject(folder)),
  ];
  return files.length > 0
    ? `in the isolated copy, which lacks ${formatList(files)}. Run that test without Verdict, or move what it needs into the project.`
    : undefined;
};

const findUninstalledDependency: CauseFinder = ({ failure }, _run, { change: { candidate, files } }) => {
  const [name] = files.flatMap(
    ({ path }) =>
      findLanguage(path)?.imports.findUninstalledPackage(failure?.output ?? '', path, candidate) ?? [],
  );
  // A manifest may also name a package of the project, which the change has removed.
  const isOwn = files.some(
    ({ basePath }) => !candidate.exists(basePath) && basePath.split(/[/.]/).includes(name ?? ''),
  );
  return name && !isOwn
    ? `because ${name} is declared, and is not installed where the tests ran. Install the project's dependencies, and verify again.`
    : undefined;
};

/** The copy has the project's name, but not its parent's. Whole paths into it have been made relative. */
const findDependenceOnLocation: CauseFinder = ({ failure }, _run, { change: { candidate } }) => {
  const output = failure?.output.replace(/\\+/g, '/') ?? '';
  const [parent = '', name = ''] = candidate.root.split(/[\\/]/).slice(-2);
  return output.includes(`tree/${name}`) && output.includes(`${parent}/${name}`)
    ? 'in the isolated copy, because it depends on where the project lies. Run that test without Verdict.'
    : undefined;
};

const findOriginalFile: CauseFinder = (_test, run, { change }) => {
  const files = findDifferingOriginals([run], change.candidate);
  return files.length > 0 ? `on other code than the change. ${describeOriginalFiles(files)}` : undefined;
};

const findWithheldVariable: CauseFinder = ({ failure }, _run, { executor }) => {
  const words = new Set(failure?.output.split(/\W+/));
  const variables = executor.settings.withheld.filter((name) => words.has(name));
  return variables.length > 0
    ? `without ${formatList(variables)}, which a patch does not get. List that in \`passEnv\` in verdict.json.`
    : undefined;
};

/** A wrong result is the change's fault under any version. Only a crash may come from a missing feature. */
const findOldInterpreter: CauseFinder = ({ file, failure }, run, { change }) => {
  if (failure?.by !== 'crash') return undefined;
  const mentioned = change.files.map(({ path }) => path).filter((path) => failure.output.includes(path));
  for (const each of [...mentioned, file]) {
    const toolchain = findToolchain(each);
    const version = toolchain && run.interpreterVersions.get(toolchain.language);
    const unmet = version && describeUnmetVersion(each, version, change.candidate);
    if (unmet) return `under too old a ${toolchain.programName}: ${unmet}. Run Verdict with that version.`;
  }
  return undefined;
};

/** Tests on the base pass with our runtime loaded, so this applies only to a file that newly inspects the interpreter. */
const findRuntimeInspection: CauseFinder = ({ file }, _run, { change }) => {
  const pattern = findLanguageDefinition(file)?.testFiles.inspectsInterpreter;
  const inspects = (tree: ProjectFiles): boolean => pattern?.test(tree.readText(file) ?? '') ?? false;
  return inspects(change.candidate) && !inspects(change.base)
    ? 'and inspects the state of the interpreter, to which Verdict adds its own hooks. Run that test without Verdict.'
    : undefined;
};

const CAUSE_FINDERS = [
  findMissingSnapshot,
  findFileBesideProject,
  findFileLeftOutOfCopy,
  findUninstalledDependency,
  findDependenceOnLocation,
  findOriginalFile,
  findWithheldVariable,
  findOldInterpreter,
  findRuntimeInspection,
];

export const findOtherCause: CauseFinder = (test, run, context) => {
  for (const find of CAUSE_FINDERS) {
    const cause = find(test, run, context);
    if (cause) return cause;
  }
  return undefined;
};
