// Checks new tests with the project's own type checker. Most runners check no types, so a test that passes may still
// fail the project's build.
import { findToolchain } from '../../execution/runners/registry';
import { querySyntax } from '../../languages/registry';
import { LineIndex } from '../../model/positions';
import type { Suite } from '../../model/run';
import type { FileText, TypeProblem } from '../../model/runtime/tool-protocol';
import type { ProjectSession } from '../function-analysis/project-session';

/**
 * The first error of each test in `names` that has one. An error that the older tests have too does not count: the
 * project does not check for it, or declares its types where a check of one file does not see them.
 */
export async function findTypeErrors(
  draft: FileText,
  names: string[],
  { suite, exampleFile }: { suite: Suite; exampleFile: string | undefined },
  { tree, executor }: ProjectSession,
): Promise<Map<string, string>> {
  const tools = await findToolchain(draft.file)?.loadCodeTools();
  const problems = (await tools?.findTypeProblems(draft, exampleFile, { tree, suite, executor })) ?? [];
  if (problems.length === 0) return new Map();

  const lines = new LineIndex(draft.text);
  const tests = await querySyntax(draft.file, draft.text, (language, root) => language.findTests(root));
  const findNewTest = ({ line }: TypeProblem): string | undefined => {
    const offset = line === undefined ? -1 : lines.toOffset({ line: line + 1, column: 0 });
    const test = tests.find(
      ({ span }) => span.start < offset && lines.toPosition(span.end).line >= (line ?? 0),
    );
    return names.find((name) => test?.name.endsWith(name));
  };
  const tolerated = new Set(
    problems.filter((problem) => findNewTest(problem) === undefined).map(({ message }) => message),
  );
  return new Map(
    problems.toReversed().flatMap((problem) => {
      const name = findNewTest(problem);
      return name === undefined || tolerated.has(problem.message) ? [] : [[name, problem.message] as const];
    }),
  );
}
