// Tells whether a step of the project's own command that Verdict did not run could explain a failure.
import { advice } from '../../../model/advice';
import type { DetectedSuite, LeftOutStep } from '../../../execution/runners/runner-spec';
import type { Change } from '../../../model/change';
import type { Finding } from '../../../model/results/finding';
import type { TestRun } from '../../../model/run';
import { formatList } from '../../../model/strings';

interface SuiteWithRun {
  suite: DetectedSuite;
  run: TestRun;
}

const NO_TABLE =
  /(Operational|Programming)Error|no such (table|column)|Undefined(Table|Column)|Unknown column/;
const NO_SERVER = /Connection ?refused|ECONNREFUSED|could not connect|ConnectionError/i;
const NO_FILE = /FileNotFoundError|ENOENT|No such file or directory/;

/** What a test prints when it lacks what the step provides. */
const SYMPTOMS: Record<LeftOutStep['kind'], RegExp[]> = {
  variables: [NO_SERVER, /ImproperlyConfigured/],
  database: [NO_TABLE, /\.DoesNotExist\b/],
  'static-files': [/staticfiles manifest|could not be found with <|No directory at/, NO_FILE],
  removal: [/already exists|FileExistsError|EEXIST|UNIQUE constraint|not empty/],
  unknown: [NO_TABLE, NO_SERVER, NO_FILE],
};
const KEEPS_DATABASE = /--(keepdb|reuse-db)\b/;

const toWords = (text = ''): Set<string> => new Set(text.split(/\W+/));

/** The steps that the runtime stopped in this run, each with the reason. */
function listStoppedSteps({ leftOutSteps = [] }: DetectedSuite, run: TestRun): LeftOutStep[] {
  return run.frameworkEvents
    .filter((event) => event.event === 'step-stopped')
    .flatMap(({ command, reason }) =>
      leftOutSteps
        .filter(({ confinedCommand }) => confinedCommand === command)
        .map((step) => ({ ...step, text: `${step.text} (${reason})` })),
    );
}

function addsWord(word: string, { base, candidate, files }: Change): boolean {
  return files.some(
    ({ path, basePath }) =>
      toWords(candidate.readText(path)).has(word) && !toWords(base.readText(basePath)).has(word),
  );
}

/** Returns the cause and its remedy, as a clause that follows "fails". `output` is that of the failure. */
export function explainByLeftOutStep(
  output: string,
  suite: DetectedSuite,
  run: TestRun,
  change: Change,
): string | undefined {
  const words = toWords(output);
  const steps = [
    ...(suite.leftOutSteps ?? []).filter(({ confinedCommand }) => !confinedCommand),
    ...listStoppedSteps(suite, run),
  ].filter(
    ({ kind, names }) =>
      SYMPTOMS[kind].some((symptom) => symptom.test(output)) ||
      names.some((name) => words.has(name) || addsWord(name, change)),
  );
  if (steps.length === 0) return undefined;
  return `without ${formatList(steps.map(({ text }) => text))}, which Verdict left out of the project's test command. If that is safe to run, give the whole command with ${advice.setting('testCommand')}.`;
}

export function describeStoppedSteps(outcomes: SuiteWithRun[]): string[] {
  const steps = outcomes.flatMap(({ suite, run }) => listStoppedSteps(suite, run));
  return steps.length > 0
    ? [`Left out of the test command: ${formatList(steps.map(({ text }) => text))}.`]
    : [];
}

/** The runtime renews a kept database only if it is a file in the isolated copy. */
export function describeKeptDatabase(outcomes: SuiteWithRun[], findings: Finding[]): string[] {
  const [option] = outcomes.flatMap(({ suite }) => KEEPS_DATABASE.exec(suite.command)?.[0] ?? []);
  const hasUnrunMigration = findings.some(
    (finding) =>
      finding.code === 'uncovered-statement' && !finding.exclusion && /(^|\/)migrations\//.test(finding.file),
  );
  return option && hasUnrunMigration
    ? [
        `With \`${option}\`, a migration that the kept test database already has does not run again. Delete that database, and verify again.`,
      ]
    : [];
}
