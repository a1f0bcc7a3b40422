// Adds skeletons to the pending edits of test files, one for each path, and takes out those that are replaced.
import type { Position } from '../../../model/positions';
import type { VerifiedProject } from '../../../model/verification';
import type { TestGap } from '../../function-analysis/test-gap';
import type { OpenBufferReader } from '../test-file/current-text';
import { applyInsertions } from '../test-file/insert-test';
import { groupByPath } from './code-path';
import { createSkeleton, type Skeleton } from './create-skeleton';
import { removeSkeleton } from './remove-skeleton';
import { planSkeleton } from './skeleton-plan';

export interface TestFileEdit {
  /** Undefined for a file that is to be created. */
  before: string | undefined;
  after: string;
  /** The names of the proven tests. */
  names: string[];
  /** Where the first new test starts. */
  at: Position;
}

export class SkeletonEdits {
  /** Reads a test file with its pending edits. */
  readonly readText: OpenBufferReader;

  /** `files` holds the edits so far, and receives the new ones. */
  constructor(
    private readonly verification: VerifiedProject,
    openText: OpenBufferReader,
    readonly files = new Map<string, TestFileEdit>(),
  ) {
    this.readText = (file) => files.get(file)?.after ?? openText(file);
  }

  /** One of `gaps` for each path that has no skeleton yet. */
  async selectGapsWithoutSkeleton(gaps: TestGap[]): Promise<TestGap[]> {
    const planned: { gap: TestGap; skeleton: Skeleton }[] = [];
    for (const gap of gaps) {
      const skeleton = await createSkeleton(gap, this.verification, this.readText);
      if (skeleton) planned.push({ gap, skeleton });
    }
    return groupByPath(planned, ({ skeleton }) => skeleton.path).flatMap(([{ gap, skeleton }]) =>
      skeleton.edits.length > 0 ? gap : [],
    );
  }

  /** Returns how many were added. */
  async add(gaps: TestGap[]): Promise<number> {
    let count = 0;
    for (const gap of await this.selectGapsWithoutSkeleton(gaps)) {
      const skeleton = await createSkeleton(gap, this.verification, this.readText);
      if (!skeleton || skeleton.edits.length === 0) continue;
      const { file, basis, edits, at } = skeleton;
      const earlierEdit = this.files.get(file) ?? { before: basis, names: [], at };
      this.files.set(file, { ...earlierEdit, after: applyInsertions(basis ?? '', edits) });
      count++;
    }
    return count;
  }

  /** Removes the unedited skeletons of `gaps`, which have a proven test now. */
  async remove(gaps: TestGap[]): Promise<void> {
    for (const gap of gaps) {
      const plan = await planSkeleton(gap, this.verification, this.readText);
      const after = plan && (await removeSkeleton(plan));
      if (!plan || after === undefined) continue;
      const { file } = plan.draft;
      const { before, names } = this.files.get(file) ?? { before: plan.basis, names: [] };
      const line = after.slice(0, Math.max(after.lastIndexOf(names[0] ?? '\0'), 0)).split('\n').length;
      this.files.set(file, { before, after, names, at: { line, column: 0 } });
    }
  }
}
