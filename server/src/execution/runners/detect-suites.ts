// Decides which commands to run for a change, and names the suites that are left out.
import { advice } from '../../model/advice';
import { getLanguage, LANGUAGES } from '../../languages/registry';
import { groupBy } from '../../model/group-by';
import type { Change, ClassifiedFile } from '../../model/change';
import type { Suite, SuiteProject } from '../../model/run';
import { createIgnoreFix, type SetupProblem, SET_TEST_COMMAND_FIX } from '../../model/setup-problem';
import { formatList } from '../../model/strings';
import { isAuxiliaryPath } from '../../workspace/files/path-patterns';
import type { ProjectConfig } from '../../workspace/settings/config';
import { createGlobMatcher } from '../../workspace/settings/globs';
import { type AffectedProject, findAffectedSuites } from './affected-suites';
import type { InterpreterFinder } from './python/interpreter';
import { getToolchain } from './registry';
import type { DetectedCommand, DetectedSuite } from './runner-spec';

export interface SuiteDetection {
  suites: Suite[];
  /** The commands that the base states, and that the change edits or drops. */
  baseSuites?: Suite[];
  /** Why part of the change has no suite that can start. */
  problems: SetupProblem[];
  /** The changed files of code that have no suite in their language, though the change has other suites. */
  filesWithoutSuite: string[];
  /** The files that the suites are expected to collect. */
  testFiles: string[];
  /** The suites that are not run, and why. */
  notes: string[];
}

const describeMissingRunner = (): SetupProblem => ({
  text: `No test runner was found. Give the command with ${advice.setting('testCommand')}.`,
  fix: SET_TEST_COMMAND_FIX,
});

/** Such as the scripts that a Django application sends to the browser. */
export function describeFilesWithoutSuite(files: string[]): SetupProblem {
  const languages = formatList(files.map((file) => getLanguage(file).displayNames[0] ?? ''));
  const it = files.length === 1 ? 'it' : 'them';
  return {
    text: `No ${languages} tests were found for ${formatList(files)}. Add some, or review ${it} by hand. Code that is not meant to have tests can be listed in \`ignore\` in verdict.json.`,
    fix: createIgnoreFix(files),
  };
}

function describeLeftOut(projects: SuiteProject[], reason: string): string[] {
  const names = projects.map(({ folder, language }) => {
    const languageName = LANGUAGES[language].displayNames.join(' or ');
    return folder === '.' ? `the ${languageName} tests at the root` : folder;
  });
  return names.length > 0 ? [`Not run, ${reason}: ${formatList(names, 10)}.`] : [];
}

const isExample = ({ relation, project }: AffectedProject): boolean =>
  relation !== 'own' && isAuxiliaryPath(`${project.folder}/`);

/** Why the suite of an affected project is not to run. */
function explainLeftOut(
  found: AffectedProject,
  all: AffectedProject[],
  config: ProjectConfig,
): string | undefined {
  const { relation, detected, testFiles } = found;
  // An end-to-end suite runs only where it is the change's own, and there is no other.
  const yieldsToOthers =
    detected?.isEndToEnd && all.some((other) => other.detected && !other.detected.isEndToEnd);
  if (relation === 'own' && (!yieldsToOthers || config.testCommand)) return undefined;
  if (config.testCommand)
    return relation === 'other-language' ? 'unless the configured command runs them' : undefined;
  if (testFiles.length > 0 && testFiles.every(createGlobMatcher(config.notInSuite)))
    return 'as `notInSuite` declares';
  if (detected?.isEndToEnd) return 'being end-to-end suites';
  const cannotStart = (detected?.problem ?? detected?.suspectedProblem) !== undefined;
  return cannotStart && isExample(found) ? 'being examples whose runner is not installed' : undefined;
}

/** One command, with the projects whose tests it runs. */
interface PlannedCommand {
  folder: string;
  detected: DetectedCommand;
  members: AffectedProject[];
}

/** The packages of a workspace run together as soon as one needs its task runner, so that each is built once. */
function planCommands(found: AffectedProject[]): PlannedCommand[] {
  const runnable = found.flatMap(({ detected, ...rest }) =>
    detected && !detected.problem ? { ...rest, detected } : [],
  );
  const byWorkspace = groupBy(
    runnable,
    (each) => (isExample(each) ? undefined : each.detected.shared?.folder) ?? each,
  );
  return [...byWorkspace.values()].flatMap((members): PlannedCommand[] => {
    const needed = members.find(({ detected }) => detected.shared?.isNeeded)?.detected;
    if (!needed?.shared)
      return members.map((each) => ({
        folder: each.project.folder,
        detected: each.detected,
        members: [each],
      }));
    const { shared } = needed;
    const names = members.flatMap(({ detected }) => detected.shared?.member ?? []);
    const command = shared.formatCommand(names.length === members.length ? names : undefined);
    return [{ folder: shared.folder, detected: { ...needed, command, note: shared.note }, members }];
  });
}

/** A mutant is judged through one runner, so each gets a suite. Those that can be observed come first. */
function splitCommand(planned: PlannedCommand): PlannedCommand[] {
  const { detected, members } = planned;
  if (!detected.parts) return [planned];
  return detected.parts
    .toSorted((a, b) => Number(!a.runner) - Number(!b.runner))
    .map((part, index) => ({
      ...planned,
      detected: { ...detected, ...part, omissions: index === 0 ? detected.omissions : [] },
      members: members.map((each) => ({ ...each, project: { ...each.project, runner: part.runner } })),
    }));
}

export async function detectSuites(
  change: Change,
  files: ClassifiedFile[],
  config: ProjectConfig,
  interpreters: InterpreterFinder,
): Promise<SuiteDetection> {
  const touched = files
    .filter(({ kind }) => kind !== 'neutral')
    .flatMap(({ path, basePath }) => [...new Set([path, basePath])]);
  const { testCommand } = config;
  const { affected, filesWithoutSuite, unaffected } = await findAffectedSuites(
    change,
    touched,
    interpreters,
    Boolean(testCommand),
  );
  const byReasonLeftOut = groupBy(affected, (each) => explainLeftOut(each, affected, config));
  const found = byReasonLeftOut.get(undefined) ?? [];
  const notes = [
    ...[...byReasonLeftOut].flatMap(([reason, group]) =>
      reason
        ? describeLeftOut(
            group.map(({ project }) => project),
            reason,
          )
        : [],
    ),
    ...(testCommand
      ? []
      : describeLeftOut(unaffected, 'since no manifest or import leads there from the change')),
  ];
  const projects = found.map(({ project }) => project);
  const testFiles = found.filter((each) => !isExample(each)).flatMap((each) => each.testFiles);
  const pythonProjects = projects.filter(({ language }) => getToolchain(language).usesInterpreter);
  const findPython = async (folder: string | undefined): Promise<string | undefined> =>
    folder === undefined ? undefined : (await interpreters.findInterpreter(folder))?.executable;

  if (testCommand) {
    const python = await findPython(pythonProjects[0]?.folder ?? (config.python ? '.' : undefined));
    const suspectedProblem = found
      .map(({ detected }) => detected?.problem ?? detected?.suspectedProblem)
      .find(Boolean);
    const suite = { folder: config.commandFolder, command: testCommand, projects, python, suspectedProblem };
    return { suites: [suite], problems: [], filesWithoutSuite: [], testFiles, notes };
  }

  const suites: DetectedSuite[] = [];
  const problems = found.flatMap(({ detected }) => detected?.problem ?? []);
  // A change of tests alone has no mutants, and counts only if each suite is observed.
  const isSplit = files.some(({ kind }) => kind !== 'test' && kind !== 'neutral');
  const planned = planCommands(found).flatMap((each) => (isSplit ? splitCommand(each) : each));
  for (const { folder, detected, members } of planned) {
    const own = members.map(({ project }) => project);
    // A suite in another language gets an interpreter too, since its tests may start the changed Python code.
    const interpreted =
      own.find(({ language }) => getToolchain(language).usesInterpreter) ?? pythonProjects[0];
    const python = await findPython(interpreted?.folder);
    const { command, suspectedProblem, omissions, leftOutSteps, variables, note } = detected;
    if (note && !notes.includes(note)) notes.push(note);
    suites.push({
      folder,
      command,
      projects: own,
      python,
      suspectedProblem,
      omissions,
      leftOutSteps,
      variables,
      isOptional: members.every(isExample),
    });
  }
  if (found.length === 0)
    return { suites, problems: [describeMissingRunner()], filesWithoutSuite: [], testFiles, notes };
  return { suites, problems, filesWithoutSuite, testFiles, notes };
}
