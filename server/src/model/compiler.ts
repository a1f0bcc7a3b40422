// What is asked of a project's own TypeScript, about one file with other text than it has on disk.

/** Stands first in an array of variables, whose types at that place are wanted. */
export const TYPES_MARK = 'verdict:types';

export interface CompilerQuestion {
  /** Absolute. */
  file: string;
  text: string;
}

export interface CompilerAnswer {
  /** Of that file, without their places. */
  errors: string[];
  /** For each marked array, in source order. `flowing` is narrowed by the code before it. */
  types: { name: string; declared: string; flowing: string }[][];
}
