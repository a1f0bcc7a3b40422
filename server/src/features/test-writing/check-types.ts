// Checks new tests with the project's own type checker. Most runners check no types, so a test that passes may still
// fail the project's build.
import { findToolchain } from '../../execution/runners/registry';
import { querySyntax } from '../../languages/registry';
import { LineIndex } from '../../model/positions';
import type { Suite } from '../../model/run';
import type { FileText, TypeProblem } from '../../model/runtime/tool-protocol';
import type { ProjectSession } from '../function-analysis/project-session';

/**
 * The first error of each of `newTests` that has one. An error that the older tests have too does not count: the
 * project does not check for it, or declares its types where a check of one file does not see them.
 */
export async function findTypeErrors(
  draft: FileText,
  newTests: { name: string; tableTest?: string }[],
  { suite, exampleFile, text: originalText }: { suite: Suite; exampleFile: string | undefined; text: string },
  { tree, executor }: ProjectSession,
): Promise<Map<string, string>> {
  const tools = await findToolchain(draft.file)?.loadCodeTools();
  const findProblems = async (text: string): Promise<TypeProblem[]> =>
    (await tools?.findTypeProblems({ ...draft, text }, exampleFile, { tree, suite, executor })) ?? [];
  const problems = await findProblems(draft.text);
  if (problems.length === 0) return new Map();

  const lines = new LineIndex(draft.text);
  const tests = await querySyntax(draft.file, draft.text, (language, root) => language.findTests(root));
  const findNewTest = ({ line }: TypeProblem): string | undefined => {
    const offset = line === undefined ? -1 : lines.toOffset({ line: line + 1, column: 0 });
    const test = tests.find(
      ({ span }) => span.start < offset && lines.toPosition(span.end).line >= (line ?? 0),
    );
    return newTests.find(({ name, tableTest }) => !tableTest && test?.name.endsWith(name))?.name;
  };
  // A row can cause an error anywhere in its file, such as where the test reads it.
  const row = newTests.find(({ tableTest }) => tableTest);
  const older = row ? await findProblems(originalText) : problems.filter((problem) => !findNewTest(problem));
  const tolerated = new Set(older.map(({ message }) => message));
  return new Map(
    problems.toReversed().flatMap((problem) => {
      const name = findNewTest(problem) ?? row?.name;
      return name === undefined || tolerated.has(problem.message) ? [] : [[name, problem.message] as const];
    }),
  );
}
