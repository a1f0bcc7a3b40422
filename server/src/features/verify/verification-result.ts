// Decides the verdict for a snapshot, and builds the result that hosts show.
import type { Finding } from '../../model/results/finding';
import { decideVerdict } from '../../model/verdict';
import type { VerificationResult, LocalVerification } from '../../model/verification';
import { applyFlags } from './mutants/apply-flags';
import {
  explainIncompleteMutation,
  listBlockedWriteNotes,
  listSurvivorFindings,
} from './mutants/mutant-findings';
import { buildReport } from './build-report';
import { createHunkFindings } from './hunk-findings';
import { findSetupProblem, listSettingAdditions } from './setup-fixes';
import { finalizeSnapshot, type FinalSnapshot, type VerificationSnapshot } from './verification-snapshot';

function listProvisionalSurvivors({ previousSurvivors, mutation }: VerificationSnapshot): Finding[] {
  if (!mutation) return [];
  const testedIds = new Set(mutation.state.tested.map(({ id }) => id));
  const notRetested = previousSurvivors.filter(({ id }) => !testedIds.has(id));
  const findings = listSurvivorFindings(applyFlags(mutation.flags, { tested: notRetested, notRun: [] }));
  return findings.map((finding) => ({ ...finding, provisional: true }));
}

/** The findings that never affect the verdict. */
export function listAdvisoryFindings({
  witness,
  audit,
}: Pick<VerificationSnapshot, 'witness' | 'audit'>): Finding[] {
  return [...(witness ? createHunkFindings(witness) : []), ...audit.findings];
}

interface ResultExtras {
  /** Why the mutants of some shards are not in the snapshot. */
  missingShardsReason?: string;
  provisionalSurvivors?: Finding[];
}

export function buildVerificationResult(
  snapshot: FinalSnapshot,
  { missingShardsReason, provisionalSurvivors = [] }: ResultExtras = {},
): VerificationResult {
  const { mutation, evidence, witness, audit, suites, inert, diffs } = snapshot;
  const survivors = mutation ? listSurvivorFindings(mutation) : [];
  const findings = [...snapshot.facts.findings, ...survivors, ...provisionalSurvivors];
  const mutationGap = missingShardsReason ?? (mutation && explainIncompleteMutation(mutation));
  const facts = { ...snapshot.facts, findings, mutationGap };
  const decision = decideVerdict(facts);
  const notes = [...snapshot.notes, ...(mutation ? listBlockedWriteNotes(mutation) : [])];
  return {
    report: buildReport(decision, facts, { ...snapshot, notes }),
    reasons: decision.reasons,
    // Advice is added only after the verdict has been decided, so that it cannot affect it.
    findings: [...findings, ...listAdvisoryFindings(snapshot)],
    files: evidence,
    mutants: mutation?.tested ?? [],
    witness,
    audit,
    suites,
    inert,
    diffs,
    settingAdditions: decision.verdict === 'UNPROVEN' ? listSettingAdditions(snapshot) : [],
  };
}

export function finishVerification(snapshot: VerificationSnapshot): LocalVerification {
  const { facts, project } = snapshot;
  const result = buildVerificationResult(finalizeSnapshot(snapshot), {
    provisionalSurvivors: listProvisionalSurvivors(snapshot),
  });
  const problem = facts.pending ? undefined : findSetupProblem(snapshot);
  return { ...result, root: project.root, project, obstacle: problem };
}
