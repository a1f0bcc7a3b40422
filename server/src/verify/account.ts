// All that a verification has found, as plain data, and the result that follows from it.
import type { Audit } from '../model/audit';
import type { ClassifiedFile, Tree } from '../model/change';
import type { Finding } from '../model/finding';
import type { Flag } from '../model/flag';
import type { TestedMutant } from '../model/mutant';
import type { Obstacle } from '../model/obstacle';
import type { Report } from '../model/report';
import { decide, type Facts } from '../model/verdict';
import type { FileEvidence, SuiteSummary, Verification } from '../model/verification';
import type { Witness } from '../model/witness';
import { applyFlags, type FlagBook, flagNotes, withFlagIn } from './flags';
import { mutationGap, type MutationState, refusalNotes, survivorFindings } from './mutants';
import { reportOf } from './report';
import { hunkFindings } from './witness';

export interface Account {
  /** Its findings hold no survivors yet, since a flag may lift those. */
  facts: Omit<Facts, 'mutationGap'>;
  files: Pick<ClassifiedFile, 'path' | 'kind'>[];
  gates: Report['gates'];
  suites: SuiteSummary[];
  notes: string[];
  evidence: FileEvidence[];
  mutation: { state: MutationState; flags: FlagBook } | undefined;
  /** The survivors of an earlier run, which stand in until each is tested again. */
  suspects: TestedMutant[];
  witness: Witness | undefined;
  audit: Audit;
  project: Tree;
  inert: boolean;
}

const CONFIG_TEMPLATE = `{
  // Tests that are no part of the suite: globs, or markers such as "marker:slow". It counts once it is committed.
  "notInSuite": []
}
`;

function obstacleOf({ suiteFaults }: Facts, { reasons }: ReturnType<typeof decide>): Obstacle | undefined {
  const { text, fix } = suiteFaults.find((fault) => fault.fix) ?? {};
  if (text && fix) return { text, fix };
  const narrowed = reasons.find(({ code }) => code === 'narrowed');
  return narrowed && narrowedSuite(narrowed.text);
}

export function narrowedSuite(text: string): Obstacle {
  const title = 'Declare Them in verdict.json';
  return { text, fix: { kind: 'edit', title, file: 'verdict.json', template: CONFIG_TEMPLATE } };
}

function standIns({ suspects, mutation }: Account): Finding[] {
  if (!mutation) return [];
  const tested = new Set(mutation.state.tested.map(({ id }) => id));
  const waiting = { tested: suspects.filter(({ id }) => !tested.has(id)), notRun: 0 };
  return survivorFindings(applyFlags(mutation.flags, waiting)).map((each) => ({
    ...each,
    provisional: true,
  }));
}

export function adviceOf({ witness, audit }: Pick<Account, 'witness' | 'audit'>): Finding[] {
  return [...(witness ? hunkFindings(witness) : []), ...audit.findings];
}

export function conclude(account: Account): Verification {
  const { files, gates, suites, project, mutation, witness, audit } = account;
  const state = mutation && applyFlags(mutation.flags, mutation.state);
  const findings = [
    ...account.facts.findings,
    ...(state ? survivorFindings(state) : []),
    ...standIns(account),
  ];
  const facts = { ...account.facts, findings, mutationGap: state && mutationGap(state) };
  const decision = decide(facts);
  const notes = [
    ...account.notes,
    ...(state ? [...refusalNotes(state), ...flagNotes(mutation.flags, state, project)] : []),
  ];
  return {
    root: project.root,
    report: reportOf(decision, facts, { files, gates, mutation: state, witness, audit, suites, notes }),
    reasons: decision.reasons,
    obstacle: facts.pending ? undefined : obstacleOf(facts, decision),
    // Advice joins the findings only now, when the verdict has been decided.
    findings: [...findings, ...adviceOf(account)],
    witness,
    audit,
    files: account.evidence,
    mutants: state?.tested ?? [],
    suites,
    project,
    inert: account.inert,
  };
}

/** Takes in a flag that was written after the run began. */
export function withFlag(account: Account, flag: Flag): Account {
  const { mutation } = account;
  return { ...account, mutation: mutation && { ...mutation, flags: withFlagIn(mutation.flags, flag) } };
}
