// Defines the requests to a project's own TypeScript compiler and Prettier, which check or format text that
// is not on disk.
// Paths are absolute.

/** As the first item of an array literal, asks for the types that the variables after it have at that place. */
export const TYPE_QUERY_MARKER = 'verdict:types';

export interface FileText {
  file: string;
  text: string;
}

export interface CompilerRequest extends FileText {
  /** A file on disk that is checked too. */
  otherFile?: string;
}

export interface TypeProblem {
  message: string;
  /** Undefined for a problem in another file than the checked text. */
  line?: number;
}

export interface CompilerResponse {
  errors: TypeProblem[];
  /** For each marked array, in source order. `flowing` is the type as narrowed by the code before the array. */
  types: { name: string; declared: string; flowing: string }[][];
}

/** The response is `draft`, formatted only if `model`, an existing file, shows that the project formats such files. */
export type FormatterRequest = Record<'draft' | 'model', FileText>;
