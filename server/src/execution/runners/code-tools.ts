// Defines how a language's formatter and type checker are asked about text that is not on disk.
import type { ProjectTree } from '../../model/change';
import type { Suite } from '../../model/run';
import type { FileText, TypeProblem } from '../../model/runtime/tool-protocol';

export interface ToolRunContext {
  tree: ProjectTree;
  suite: Suite;
  executor: { signal: AbortSignal; cachePath(name: string): string };
}

/** Paths are relative to the root. Each answers with undefined if the project uses no such tool. */
export interface CodeTools {
  /** Undefined too if the formatter would change `model`. */
  format(draft: FileText, model: FileText, context: ToolRunContext): Promise<string | undefined>;
  /** The problems of `draft`, and those of `otherFile` as it is on disk. */
  findTypeProblems(
    draft: FileText,
    otherFile: string | undefined,
    context: ToolRunContext,
  ): Promise<TypeProblem[] | undefined>;
}
