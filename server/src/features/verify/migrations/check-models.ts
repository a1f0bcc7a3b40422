// Checks that a change to Django models comes with its migration. The suite's own command is started, for its settings
// and variables, and the runtime runs `makemigrations --check` in place of the tests, with no database.
import type { ProjectTree } from '../../../model/change';
import { MAKEMIGRATIONS_VARIABLE, type MissingMigration } from '../../../model/runtime/framework-protocol';
import { formatList } from '../../../model/strings';
import { listHitOwners } from '../coverage/probe-evidence';
import type { SuiteOutcome } from '../suite/run-suite';
import type { TestedChange } from '../tested-change';
import type { VerificationContext } from '../verification-context';
import type { VerificationState } from '../verification-state';
import { mayAffectCollection } from '../weakened-tests/select-doubtful-tests';

const MODEL_FILE = /(^|\/)(models|migrations)(\/|\.py$)/;

/** Models and migrations are loaded before the tests or in a fixture. Code that ran only in tests cannot change them. */
function mayChangeModels(testedChange: TestedChange, outcome: SuiteOutcome): boolean {
  const setups = outcome.run.frameworkEvents.filter((event) => event.event === 'django-setup');
  if (setups.length === 0 || testedChange.files.length === 0) return false;
  return (
    setups.every(({ isInTest }) => isInTest) ||
    mayAffectCollection(testedChange, outcome) ||
    listHitOwners(outcome.probed ?? outcome.run).some(({ inFixture }) => inFixture)
  );
}

async function runMakemigrations(
  { suite }: SuiteOutcome,
  tree: ProjectTree,
  { executor }: VerificationContext,
): Promise<{ missing: MissingMigration[]; error: string | undefined }> {
  const run = await executor.run(
    suite,
    tree,
    { kind: 'selection' },
    { env: { [MAKEMIGRATIONS_VARIABLE]: '1' } },
  );
  const checks = run.frameworkEvents.filter((event) => event.event === 'makemigrations');
  return {
    missing: checks.flatMap(({ missing }) => missing),
    error:
      checks.length === 0
        ? 'the test command did not set Django up'
        : checks.find(({ error }) => error)?.error,
  };
}

/** Adds to `state.coverage.unknownReasons`. */
export async function checkModelsHaveMigrations(
  state: VerificationState,
  testedChange: TestedChange,
  context: VerificationContext,
): Promise<void> {
  const { base, candidate } = context.change;
  const files = testedChange.files.filter(
    ({ kind, path }) =>
      kind !== 'test' && kind !== 'neutral' && !state.templates.some((each) => each.path === path),
  );
  for (const outcome of testedChange.outcomes) {
    if (!mayChangeModels({ ...testedChange, files }, outcome)) continue;
    context.progress('Checking that the models have their migrations');
    const { missing, error } = await runMakemigrations(outcome, candidate, context);
    if (error) {
      const touchesModels = files.some(({ path }) => MODEL_FILE.test(path));
      (touchesModels ? state.coverage.unknownReasons : state.notes).push(
        `\`makemigrations --check\` could not be run without a database: ${error}. Run it by hand.`,
      );
    }
    if (missing.length === 0) continue;
    const known = new Set((await runMakemigrations(outcome, base, context)).missing.map(({ id }) => id));
    const added = missing.filter(({ id }) => !known.has(id));
    if (added.length === 0) continue;
    const [cause, command] = added.some(({ isConflict }) => isConflict)
      ? ['The migrations conflict', 'makemigrations --merge']
      : ['The models and their migrations differ', 'makemigrations'];
    state.coverage.unknownReasons.push(
      `${cause}, so \`makemigrations --check\` would refuse this change: ${formatList(added.map(({ description }) => description))}. Run \`${command}\`, and add what it writes to the change.`,
    );
  }
}
