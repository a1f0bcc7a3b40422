// Chooses the variants that the next round edits: those that came nearest to a goal, each by another path.
import { sendsChange } from '../../../languages/shared/test-writing/amplification/test-variant';
import type { Candidate } from './choose-seeds';
import type { AmplificationGoal, AmplificationPlan } from './plan-amplification';
import { hasValuesForRoute } from './request-route';
import type { TrialResults } from './trial-results';

export const PARENTS_PER_GOAL = 3;
const MAX_EDITS = 3;
/** Probes are numbered in the order of the source. One that is farther than this from the goal's counts for less. */
const NEAR_PROBES = 4;
/** Outweighs the steps in which a test creates what a route's path names. */
const ROUTE_VALUES_BONUS = 8;
const WARNING_COST = 3;

/** A person would sooner write a short test with few edits, that prints no warning. */
export function computeCandidateCost(candidate: Candidate, results: TrialResults): number {
  const { steps, edits, editCost } = candidate;
  return (
    edits.length +
    (results.getRecord(candidate)?.warns ? WARNING_COST : 0) +
    Number(sendsChange(candidate)) / 2 +
    editCost / 3 +
    steps.reduce((sum, { code }) => sum + 0.5 + code.length / 200, 0)
  );
}

/** The statements and branches that it reached, without the switches. */
export function listRegionHits(
  candidate: Candidate,
  { region }: AmplificationPlan,
  results: TrialResults,
): number[] {
  const { hits = [] } = results.getRecord(candidate) ?? {};
  return hits.filter((id) => id > 0 && id <= region.probes.length);
}

export function chooseParents(
  goal: AmplificationGoal,
  plan: AmplificationPlan,
  results: TrialResults,
): Candidate[] {
  const score = (candidate: Candidate): number => {
    const { error, objects = [] } = results.getRecord(candidate) ?? {};
    const nearness = listRegionHits(candidate, plan, results).reduce(
      (sum, id) => sum + NEAR_PROBES / Math.max(Math.abs(id - goal.probe), NEAR_PROBES),
      0,
    );
    const hasClient = objects.some(({ classNames }) => classNames[0]?.endsWith('Client'));
    return (
      20 * goal.path.filter((probe) => results.reaches(candidate, probe)).length +
      nearness +
      2 * Number(hasClient) +
      ROUTE_VALUES_BONUS * Number(hasValuesForRoute(results.routes, results.getRecord(candidate), goal)) -
      5 * Number(error !== undefined && !error.isMeant) -
      computeCandidateCost(candidate, results)
    );
  };
  const paths = new Set<string>();
  const distinct = results.candidates
    .filter((candidate) => candidate.edits.length < MAX_EDITS && !results.getRecord(candidate)?.refused)
    .sort((a, b) => score(b) - score(a))
    .filter((candidate) => {
      const hits = listRegionHits(candidate, plan, results).sort();
      // Tests that reach nothing yet differ in what they have in scope.
      const path = hits.length > 0 ? hits.join() : candidate.seed.name;
      return !paths.has(path) && paths.add(path);
    });
  // Another file's fixtures may allow what those of the best do not.
  const best = distinct.slice(0, PARENTS_PER_GOAL);
  const ofOtherFile = distinct.find(({ file }) => best.every((each) => each.file !== file));
  return ofOtherFile ? [...best, ofOtherFile] : best;
}
