// All that a verification has found at one moment, as plain data. verification-result.ts decides the verdict from it.
import type { TestAudit } from '../../model/results/test-audit';
import type { ClassifiedFile, ProjectTree } from '../../model/change';
import type { EquivalenceFlag } from '../../model/flag';
import type { TestedMutant } from '../../model/mutant';
import type { FileDiff } from '../../model/results/file-diff';
import type { Report } from '../../model/results/report';
import type { SetupProblem } from '../../model/setup-problem';
import type { VerdictInput } from '../../model/verdict';
import type { FileEvidence, SuiteSummary } from '../../model/verification';
import type { WitnessResult } from '../../model/results/witness-result';
import {
  applyFlags,
  type ActiveFlags,
  listFlagNotes,
  addActiveFlag,
  removeActiveFlag,
} from './mutants/apply-flags';
import { withoutAdviceOnCheckedFiles } from './mutants/checked-files';
import type { MutationState } from './mutants/mutation-state';

export interface VerificationSnapshot {
  /** The findings do not include surviving mutants yet, since a flag may still mark those as equivalent. */
  facts: Omit<VerdictInput, 'mutationGap'>;
  files: Pick<ClassifiedFile, 'path' | 'kind' | 'notChecked'>[];
  /** The reasons besides the suites' problems that have a fix. */
  fixable: SetupProblem[];
  /** The folder of the verdict.json that such a fix edits. The root, unless given. */
  configFolder?: string;
  /** The results of the checks, under the key that they have in the report. */
  gates: Report['gates'];
  suites: SuiteSummary[];
  reused?: Report['reused'];
  notes: string[];
  evidence: FileEvidence[];
  mutation: { state: MutationState; flags: ActiveFlags } | undefined;
  /** The survivors of an earlier run. Each is shown as provisional until it is tested again. */
  previousSurvivors: TestedMutant[];
  witness: WitnessResult | undefined;
  audit: TestAudit;
  project: ProjectTree;
  /** Nothing changed that a test could detect. */
  inert: boolean;
}

/**
 * A snapshot with its flags applied. It does not refer to the project, so a shard's report can hold it as JSON.
 * Its keys are therefore a released format.
 */
export interface FinalSnapshot extends Omit<
  VerificationSnapshot,
  'mutation' | 'previousSurvivors' | 'project'
> {
  mutation: MutationState | undefined;
  diffs?: FileDiff[];
}

export function finalizeSnapshot(snapshot: VerificationSnapshot): FinalSnapshot {
  const { facts, files, fixable, configFolder, gates, suites, evidence, witness, inert, mutation, project } =
    snapshot;
  const state = mutation && applyFlags(mutation.flags, mutation.state);
  const notes = [...snapshot.notes, ...(state ? listFlagNotes(mutation.flags, state, project) : [])];
  const audit = withoutAdviceOnCheckedFiles(snapshot.audit, state?.tested ?? []);
  return {
    facts,
    files,
    fixable,
    configFolder,
    gates,
    suites,
    reused: snapshot.reused,
    notes,
    evidence,
    mutation: state,
    witness,
    audit,
    inert,
  };
}

/** A flag that was written or removed after the run began. */
export interface FlagEdit {
  flag: EquivalenceFlag;
  isRemoved: boolean;
}

export function applyFlagEdit(
  snapshot: VerificationSnapshot,
  { flag, isRemoved }: FlagEdit,
): VerificationSnapshot {
  const { mutation } = snapshot;
  if (!mutation) return snapshot;
  const flags = isRemoved ? removeActiveFlag(mutation.flags, flag.id) : addActiveFlag(mutation.flags, flag);
  return { ...snapshot, mutation: { ...mutation, flags } };
}
