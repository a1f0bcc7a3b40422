// Remembers which test killed each mutant. That test is only tried first, so nothing here can change a verdict.
import { CacheFile } from '../../execution/cache-file';
import type { Mutant, MutantOutcome } from '../../model/mutant';
import type { TestId } from '../../model/test';

const MAX_KILLERS = 5000;

export class KillerCache {
  /** By mutant id. */
  readonly killers: Map<string, TestId>;
  private readonly file: CacheFile<[id: string, killer: TestId][]>;

  constructor(path: string) {
    this.file = new CacheFile(path);
    this.killers = new Map(this.file.read());
  }

  save(outcomes: Map<Mutant, MutantOutcome>): void {
    const killers = new Map(this.killers);
    for (const [{ id }, outcome] of outcomes)
      if (outcome.status === 'killed' && outcome.killer) killers.set(id, outcome.killer);
    this.file.write([...killers].slice(-MAX_KILLERS));
  }
}
