// Plans the trials that improve a variant which meets its goal: those that show what it should assert, and those that
// shorten it.
import { querySyntax } from '../../../languages/registry';
import { listEntryRemovals } from '../../../languages/shared/test-writing/amplification/vary-entries';
import { type Candidate, listBases, readSeeds } from './choose-seeds';
import type { AmplificationGoal, AmplificationPlan, MutantTarget } from './plan-amplification';
import type { TrialResults } from './trial-results';
import { type PlannedTrial, withMutant } from './trial-runner';
import { applyStepEdit, listOptionalSteps, toParsableCode, withSteps } from './edit-steps';

const OWN_MUTANTS_PER_VARIANT = 5;
const OTHER_MUTANTS_PER_VARIANT = 6;
const MAX_STEP_OMISSIONS = 4;
const MAX_OTHER_SEEDS = 4;

/** The mutants of uncovered code that `candidate` reaches, and the nearest that only its edits lead to. */
export function listMutantsToNotice(
  candidate: Candidate,
  goal: AmplificationGoal,
  { otherMutants }: AmplificationPlan,
  results: TrialResults,
): MutantTarget[] {
  const isReached = ({ probe }: MutantTarget): boolean => results.reaches(candidate, probe);
  const countLinesToGap = ({ mutant }: MutantTarget): number =>
    Math.abs(mutant.range.start.line - goal.gap.range.start.line);
  const others = otherMutants
    .filter((mutant) => isReached(mutant) && !goal.ownMutants.includes(mutant))
    .filter(({ probe }) => !results.reaches(candidate.base, probe) || goal.path.slice(0, 2).includes(probe))
    .sort((a, b) => countLinesToGap(a) - countLinesToGap(b));
  return [
    ...goal.ownMutants.filter(isReached).slice(0, OWN_MUTANTS_PER_VARIANT),
    ...others.slice(0, OTHER_MUTANTS_PER_VARIANT),
  ];
}

async function listShorterSteps(parent: Candidate): Promise<Candidate['steps'][]> {
  const { steps, base, file } = parent;
  const inherited = listOptionalSteps(parent).filter(
    (index) => base?.steps.some((step) => step === steps[index]) ?? true,
  );
  const withoutSteps = [inherited, ...inherited.map((index) => [index])]
    .filter(({ length }) => length > 0)
    .slice(0, MAX_STEP_OMISSIONS)
    .map((omitted) => steps.filter((_, index) => !omitted.includes(index)));
  const edited = steps.findLast((step) => base && step.code.includes('{') && !base.steps.includes(step));
  if (!edited) return withoutSteps;
  const removals = await querySyntax(file.context.file, toParsableCode(edited), (_language, root) =>
    listEntryRemovals(root),
  );
  return [
    ...withoutSteps,
    ...removals.map((edit) => steps.with(steps.indexOf(edited), applyStepEdit(edited, edit))),
  ];
}

/** Each edit whose steps no later edit has changed is taken back. */
function listWithFewerEdits(parent: Candidate): Candidate[] {
  const { steps, edits } = parent;
  return edits.flatMap(({ removed, added }, index) => {
    const [first] = added;
    if (edits.length === 1 || !first || !added.every((step) => steps.includes(step))) return [];
    return {
      ...parent,
      steps: steps.flatMap((step) => (step === first ? removed : added.includes(step) ? [] : step)),
      edits: edits.toSpliced(index, 1),
    };
  });
}

/** Tries `parent` without each of its edits, the steps that it took over from its seed, and the entries of an edited step. */
export async function planShortening(parent: Candidate, results: TrialResults): Promise<PlannedTrial[][]> {
  const mutants = results.listTriedMutants(parent).filter((mutant) => results.findKill(parent, mutant));
  const shorter = (await listShorterSteps(parent)).map((steps) => ({
    ...parent,
    base: parent.base ?? parent,
    steps,
  }));
  return [...listWithFewerEdits(parent), ...shorter].map((candidate) => [
    { candidate },
    ...mutants.map((mutant) => withMutant(candidate, mutant)),
  ]);
}

/**
 * The edits of `best`, made to the longer tests of its file that have the same step. One that creates more data may show what the
 * code does, where the simplest only shows that it runs.
 */
export async function listWithOtherSeeds(best: Candidate): Promise<Candidate[]> {
  const { file, steps } = best;
  const original = (best.base ?? best).steps;
  const changed = steps.filter((step) => !original.includes(step));
  const replaced = original.filter((step) => !steps.includes(step));
  const [before, other] = replaced.length > 0 ? replaced : steps.slice(-1);
  if (!before || other || changed.length > replaced.length) return [];
  return (await readSeeds(file))
    .flatMap(listBases)
    .filter((variant) => variant.steps.length > steps.length)
    .map((variant): Candidate => ({ ...variant, file, edits: [], editCost: 0 }))
    .flatMap((base) => {
      const index = base.steps.findIndex(({ code }) => code === before.code);
      const [step, edit] = [base.steps[index], changed[0]];
      if (!step) return [];
      if (!edit) return base;
      const edited = withSteps(
        base,
        base.steps.with(index, { ...step, code: edit.code, needs: edit.needs }),
        best.edits.at(-1)?.label,
      );
      return { ...edited, editCost: best.editCost };
    })
    .slice(0, MAX_OTHER_SEEDS);
}
