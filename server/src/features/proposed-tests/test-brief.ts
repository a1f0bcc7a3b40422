// Gathers what someone needs to write the test for a finding: the conditions to meet, a test to copy, and the file.
import { findLanguage, querySyntax } from '../../languages/registry';
import type { DeclaredTest } from '../../languages/shared/analysis/declared-test';
import { createFlag, type EquivalenceFlag } from '../../model/flag';
import { type FileLine, LineIndex } from '../../model/positions';
import type { ProjectFiles } from '../../model/project-files';
import type { TestId } from '../../model/test';
import type { VerifiedProject } from '../../model/verification';
import type { TestGap } from '../function-analysis/test-gap';
import { analyzeGap, listGapConditions } from '../test-writing/gap-context';
import { createPlacementQuery } from '../test-writing/test-file/placement-query';
import { chooseTestFile } from '../test-writing/test-file/test-placement';
import { findDeclarations } from '../verify/suite/parameterized-tests';

export interface TestBrief extends FileLine {
  code: TestGap['code'];
  message: string;
  /** The public function or class that a test must use. */
  subject?: string;
  /** What must hold on the way to the finding, outermost first. */
  conditions: string[];
  /** A test that runs the code nearby, or else one that shows the project's style. */
  nearestTest?: TestId & { line: number };
  /** The file to write in. It may not exist yet. */
  testFile?: string;
  mutant?: EquivalenceFlag;
}

async function locateTest(
  file: string | undefined,
  project: ProjectFiles,
  choose: (tests: DeclaredTest[]) => DeclaredTest | undefined,
): Promise<TestBrief['nearestTest']> {
  const text = file && findLanguage(file) && project.readText(file);
  if (!text) return undefined;
  const test = choose(await querySyntax(file, text, (language, root) => language.findTests(root)));
  return test && { file, name: test.name, line: new LineIndex(text).toPosition(test.span.start).line };
}

export async function locateCoveringTest(
  tests: TestId[],
  preferredFile: string | undefined,
  project: ProjectFiles,
): Promise<TestBrief['nearestTest']> {
  const test = tests.find(({ file }) => file === preferredFile) ?? tests[0];
  return test && locateTest(test.file, project, (declared) => findDeclarations(test, declared)[0]);
}

export async function createTestBrief(gap: TestGap, verification: VerifiedProject): Promise<TestBrief> {
  const { project, files } = verification;
  const { code, file, range, message } = gap;
  const mutant = gap.code === 'surviving-mutant' ? gap.mutant : undefined;
  const finding = {
    code,
    file,
    line: range.start.line,
    message,
    mutant: mutant && createFlag(mutant, undefined),
  };
  const evidence = files.find((each) => each.file === file);
  const context = evidence && findLanguage(file)?.testWriting && (await analyzeGap(gap, evidence.text));
  const query = context && createPlacementQuery(gap, context, verification);
  if (!query) {
    const tests = mutant?.tests ?? evidence?.statements.flatMap((statement) => statement.tests) ?? [];
    const nearestTest = await locateCoveringTest(tests, undefined, project);
    return { ...finding, conditions: listGapConditions(gap, []), nearestTest, testFile: nearestTest?.file };
  }

  const { file: testFile, exampleFile } = chooseTestFile(query);
  const { name, member } = context.subject;
  const usesSubject = ({ calls }: DeclaredTest): boolean =>
    calls.some((call) => call.includes(`${member ?? name ?? ''}(`));
  const nearestTest =
    (await locateCoveringTest(
      mutant?.tests.length ? mutant.tests : query.coveringTests,
      testFile,
      project,
    )) ?? (await locateTest(exampleFile, project, (tests) => tests.find(usesSubject) ?? tests.at(-1)));
  return {
    ...finding,
    subject: [name, member].filter(Boolean).join('.') || undefined,
    conditions: listGapConditions(gap, context.conditions),
    nearestTest,
    testFile,
  };
}
