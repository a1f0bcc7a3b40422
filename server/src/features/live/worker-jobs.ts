// The jobs that the worker process runs for the language server. Their inputs and results are plain data.
import { withAnalysisStore } from '../../execution/analysis-store';
import { type ProjectSnapshot, readProjectSnapshot } from '../../execution/isolation/isolated-copy';
import { listBaseBranches } from '../../workspace/git/base-branches';
import { findMergeBase } from '../../workspace/change/from-git';
import { requireGitRepository } from '../../workspace/change/read-change';
import { decomposeAtCursor } from '../extract/decompose';
import { diagnoseAtCursor } from '../diagnose/diagnose';
import { type MissingTestsRequest, writeMissingTests } from '../test-writing/missing-tests';
import type { TaskContext, VerifyRequest, VerifiedProject } from '../../model/verification';
import type { TestGap } from '../function-analysis/test-gap';
import { createSkeleton } from '../test-writing/skeleton/create-skeleton';
import { SkeletonEdits } from '../test-writing/skeleton/skeleton-edits';
import { createModelPrompt } from '../proposed-tests/model-prompt';
import { type AnswerProofRequest, proveAnswer } from '../proposed-tests/prove-answer';
import type { VerificationSnapshot } from '../verify/verification-snapshot';
import { listAdvisoryFindings } from '../verify/verification-result';
import { runDoctor } from '../verify/setup-checks';
import { createTestBrief } from '../proposed-tests/test-brief';
import type { LiveObserver } from './affected-tests-first';
import { digestEnvironment, toUsedPaths, type UsedPaths } from './environment-digest';
import { type CoveringTestsQuery, runCoveringTests } from './covering-tests';
import {
  type WithSerializedTree,
  type SerializedTree,
  serializeTree,
  deserializeTree,
} from './tree-serialization';
import { LiveSession } from './live-session';

/** The state of a running or finished verification. */
export interface VerificationUpdate {
  snapshot: Omit<VerificationSnapshot, 'project'>;
  /** The candidate tree. Only the first update of a run has it. */
  project: SerializedTree | undefined;
  /** The verified text of each file that has a finding and no evidence. */
  texts: Map<string, string>;
  /** `provisional`: only the affected tests have run. `partial`: the whole suite has, but the run goes on. */
  stage: 'provisional' | 'partial' | 'complete';
  /** The files that the suite was seen to use. Only the last update of a run has them. */
  usedFiles?: string[];
  /** The packages and git-ignored files that the suite ran with. Only the last update has it, if tests ran. */
  environment?: { used: UsedPaths; digest: string };
}

export interface JobObserver extends TaskContext {
  /**
   * Updates are throttled unless they are urgent. `createUpdate` is called when the update is sent, and never if a
   * newer update replaces it first.
   */
  onUpdate(createUpdate: () => VerificationUpdate, isUrgent: boolean): void;
}

interface TestGapJobInput {
  verification: WithSerializedTree<VerifiedProject>;
  gaps: TestGap[];
  /** The editor's text of each open file. */
  buffers: Map<string, string>;
}

type SingleGapJobInput = Omit<TestGapJobInput, 'gaps'> & { gap: TestGap };

/** By the root of the repository. */
const sessions = new Map<string, LiveSession>();

function getOrCreateSession(root: string): LiveSession {
  const session = sessions.get(root) ?? new LiveSession();
  sessions.set(root, session);
  return session;
}

function deserializeGapInput({ verification, buffers }: Omit<TestGapJobInput, 'gaps'>) {
  return {
    verification: { ...verification, project: deserializeTree(verification.project) },
    openText: (file: string) => buffers.get(file),
  };
}

async function runVerifyJob(request: VerifyRequest, observer: JobObserver): Promise<VerificationUpdate> {
  let hasSentProject = false;
  let lastStage: VerificationUpdate['stage'] | undefined;
  const createUpdate = (
    { project, ...snapshot }: VerificationSnapshot,
    stage: VerificationUpdate['stage'],
  ): VerificationUpdate => {
    const files = new Set(
      [...snapshot.facts.findings, ...listAdvisoryFindings(snapshot)].map(({ file }) => file),
    );
    for (const { file } of snapshot.evidence) files.delete(file);
    const texts = new Map([...files].map((file) => [file, project.readText(file) ?? '']));
    const serializedProject = hasSentProject ? undefined : serializeTree(project);
    hasSentProject = true;
    return { snapshot, project: serializedProject, texts, stage };
  };
  const onPartialResult = (snapshot: VerificationSnapshot, provisional: boolean): void => {
    const stage = provisional ? 'provisional' : 'partial';
    observer.onUpdate(() => createUpdate(snapshot, stage), provisional || stage !== lastStage);
    lastStage = stage;
  };
  const session = getOrCreateSession(request.folder);
  let usedFiles: string[] = [];
  let disk: ProjectSnapshot | undefined;
  const onFilesUsed: LiveObserver['onFilesUsed'] = (files, source) => {
    usedFiles = files;
    disk = source;
  };
  const snapshot = await withAnalysisStore(request.folder, () =>
    session.verify(request, { ...observer, onPartialResult, onFilesUsed }),
  );
  const used = toUsedPaths(usedFiles, snapshot);
  const environment = disk && { used, digest: await digestEnvironment(disk, used) };
  return { ...createUpdate(snapshot, 'complete'), usedFiles, environment };
}

async function closeSession(root: string): Promise<void> {
  const session = sessions.get(root);
  sessions.delete(root);
  await session?.close();
}

export async function closeAllSessions(): Promise<void> {
  await Promise.all([...sessions.keys()].map(closeSession));
}

export const WORKER_JOBS = {
  fingerprint: (request: VerifyRequest, { signal }: TaskContext) =>
    getOrCreateSession(request.folder).readFingerprint(request, signal),
  verify: runVerifyJob,
  digestEnvironment: async ({ root, used }: { root: string; used: UsedPaths }, { signal }: TaskContext) =>
    digestEnvironment(await readProjectSnapshot(root, undefined, signal), used),
  closeSession,
  doctor: runDoctor,
  diagnose: diagnoseAtCursor,
  decompose: decomposeAtCursor,
  listBaseBranches: async (folder: string, { signal }: TaskContext) =>
    listBaseBranches(await requireGitRepository(folder, signal)),
  findMergeBase: async ({ folder, ref }: { folder: string; ref: string }, { signal }: TaskContext) =>
    findMergeBase(await requireGitRepository(folder, signal), ref),
  runCoveringTests: (
    { request, query }: { request: VerifyRequest; query: CoveringTestsQuery },
    observer: TaskContext,
  ) => runCoveringTests(request, query, observer),
  async createSkeletons(input: TestGapJobInput) {
    const { verification, openText } = deserializeGapInput(input);
    const skeletons = [];
    for (const gap of input.gaps) skeletons.push(await createSkeleton(gap, verification, openText));
    return skeletons;
  },
  async addSkeletons(input: TestGapJobInput) {
    const { verification, openText } = deserializeGapInput(input);
    const edits = new SkeletonEdits(verification, openText);
    return { count: await edits.add(input.gaps), files: edits.files };
  },
  async writeTests(
    input: TestGapJobInput & Omit<MissingTestsRequest, 'verification' | 'openText'>,
    observer: TaskContext,
  ) {
    return writeMissingTests({ ...input, ...deserializeGapInput(input) }, observer);
  },
  createTestBrief: ({ gap, verification }: Omit<SingleGapJobInput, 'buffers'>) =>
    createTestBrief(gap, { ...verification, project: deserializeTree(verification.project) }),
  createTestPrompt(input: SingleGapJobInput) {
    const { verification, openText } = deserializeGapInput(input);
    return createModelPrompt(input.gap, verification, openText);
  },
  proveAnswer: (
    input: SingleGapJobInput & Pick<AnswerProofRequest, 'answer' | 'overrides'>,
    observer: TaskContext,
  ) => proveAnswer({ ...input, ...deserializeGapInput(input) }, observer),
} satisfies Record<string, (input: never, observer: JobObserver) => Promise<unknown>>;

export type JobName = keyof typeof WORKER_JOBS;
export type JobInput<Name extends JobName> = Parameters<(typeof WORKER_JOBS)[Name]>[0];
export type JobResult<Name extends JobName> = Awaited<ReturnType<(typeof WORKER_JOBS)[Name]>>;
