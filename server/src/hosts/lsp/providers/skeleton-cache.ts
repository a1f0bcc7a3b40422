// Caches the test skeletons for a repository's newest result.
// The worker creates them in advance, so that a list of quick fixes need not wait.
import path from 'node:path';
import { serializeVerification } from '../../../features/live/tree-serialization';
import type { TestGap } from '../../../features/function-analysis/test-gap';
import type { Skeleton } from '../../../features/test-writing/skeleton/create-skeleton';
import type { ServerDependencies } from '../server-dependencies';
import type { FreshnessTracker } from '../change-tracking/freshness-tracker';
import type { EditorResult } from '../repository/editor-result';
import { getFindingKey, listTestGaps } from '../repository/test-gaps';

const MAX_PREFETCHED = 40;

const getCacheKey = (gap: TestGap): string => `${gap.file}\0${getFindingKey(gap)}`;

export class SkeletonCache {
  private readonly byKey = new Map<string, Promise<Skeleton | undefined>>();
  /** Identifies the run that the cached skeletons belong to. */
  private runFreshness: FreshnessTracker | undefined;
  /** A provisional result knows only some of the tests that a skeleton could copy. */
  private wasProvisional = false;

  constructor(private readonly dependencies: ServerDependencies) {}

  prefetch(result: EditorResult): void {
    const isProvisional = result.stage === 'provisional';
    if (result.freshness !== this.runFreshness || isProvisional !== this.wasProvisional) this.byKey.clear();
    this.wasProvisional = isProvisional;
    this.runFreshness = result.freshness;
    const openTexts = this.dependencies.workspace.getOpenTexts(result.verification.root);
    const gaps = listTestGaps(result).sort(
      (a, b) => Number(openTexts.has(b.file)) - Number(openTexts.has(a.file)),
    );
    const missing = gaps.slice(0, MAX_PREFETCHED).filter((gap) => !this.byKey.has(getCacheKey(gap)));
    if (missing.length > 0) this.requestSkeletons(result, missing);
  }

  /** Creates a skeleton again if its test file has changed since it was cached. */
  async get(result: EditorResult, gaps: TestGap[]): Promise<Map<TestGap, Skeleton | undefined>> {
    const readCache = async () =>
      new Map(
        await Promise.all(gaps.map(async (gap) => [gap, await this.byKey.get(getCacheKey(gap))] as const)),
      );
    const isCurrent = (skeleton: Skeleton | undefined): boolean =>
      skeleton !== undefined &&
      skeleton.basis ===
        this.dependencies.workspace.getText(path.join(result.verification.root, skeleton.file));
    const cached = await readCache();
    const outdated = gaps.filter((gap) => !isCurrent(cached.get(gap)));
    if (outdated.length === 0) return cached;
    this.requestSkeletons(result, outdated);
    return readCache();
  }

  private requestSkeletons({ verification }: EditorResult, gaps: TestGap[]): void {
    const { worker, workspace } = this.dependencies;
    const buffers = workspace.getOpenTexts(verification.root);
    const batch = worker
      .runJob('createSkeletons', { verification: serializeVerification(verification), gaps, buffers })
      .catch(() => []);
    for (const [index, gap] of gaps.entries()) {
      const skeleton = batch.then((skeletons) => skeletons[index]);
      this.byKey.set(getCacheKey(gap), skeleton);
    }
  }
}
