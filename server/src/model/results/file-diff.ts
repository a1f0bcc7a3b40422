// Defines the diff of one changed file, as a report shows it.
import type { ClassifiedFile } from '../change';

/** An added line has no `baseLine`, and a removed line has no `line`. Both start at 1. */
export interface DiffLine {
  baseLine?: number;
  line?: number;
  text: string;
}

export interface FileDiff extends Pick<ClassifiedFile, 'path' | 'basePath' | 'kind'> {
  status: 'added' | 'deleted' | 'modified';
  /** Runs of changed lines, with a few unchanged lines around them. */
  hunks: DiffLine[][];
  /** Why some or all of the changed lines are not in `hunks`. */
  omitted?: string;
}
