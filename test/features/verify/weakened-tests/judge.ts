// Verifies a change, and says what the check for weakened tests made of it.
import { type FileChanges, TestRepository } from '../../../support/test-repository';

export const WEAKENED = 'UNPROVEN tests-weakened';
export const MOVED = 'SAFE covered, moved';
export const REMOVED = 'SAFE covered, removed';
export const UNAFFECTED = 'SAFE covered';

/** A name, what the base has besides the shared project, the change, and the expected judgement. */
export type WeakeningCase = [string, FileChanges, FileChanges, string];

export async function judgeRepository(repository: TestRepository, testCommand?: string): Promise<string> {
  const { verdict, reasonCode, notes } = (await repository.verify({ testCommand })).report;
  const mentions = (words: string) => verdict === 'SAFE' && notes.some((note) => note.includes(words));
  return [
    `${verdict} ${reasonCode}`,
    mentions('moved with') && 'moved',
    mentions('change removes') && 'removed',
  ]
    .filter(Boolean)
    .join(', ');
}

export const judge = (base: FileChanges, change: FileChanges, testCommand?: string) =>
  judgeRepository(new TestRepository(base, change), testCommand);
