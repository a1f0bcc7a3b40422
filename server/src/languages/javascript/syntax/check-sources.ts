// Checks the syntax of JavaScript and TypeScript files. Babel's parser is large, so it is loaded only for a new text.
import path from 'node:path/posix';
import { listParentFolders } from '../../../model/project-files';
import { cacheAnalysis } from '../../shared/syntax/analysis-cache';
import type { SourceToCheck, SyntaxCheckContext, SyntaxProblems } from '../../shared/syntax/syntax-checking';
import { hasFlowPragma } from '../definition';

export const querySyntaxError = cacheAnalysis('JavaScript syntax', async (file, text, mayUseFlow: boolean) =>
  (await import('./syntax-check')).findJavaScriptSyntaxError(file, text, mayUseFlow),
);

export async function findSyntaxErrors(
  sources: SourceToCheck[],
  { project }: SyntaxCheckContext,
): Promise<SyntaxProblems> {
  const problems: SyntaxProblems = new Map();
  for (const source of sources) {
    const { file, originalPath, text } = source;
    const hasFlowConfig = listParentFolders(file).some((folder) =>
      project?.exists(path.join(folder, '.flowconfig')),
    );
    const problem = await querySyntaxError(originalPath ?? file, text, hasFlowConfig || hasFlowPragma(text));
    if (problem) problems.set(source, problem);
  }
  return problems;
}
