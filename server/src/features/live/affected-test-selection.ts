// Selects the tests to run first after a save, and places the probes that tell which tests reach which function.
import { flattenStatements } from '../../model/statement';
import type { TestId } from '../../model/test';
import { containsSpan } from '../../model/positions';
import { escapeRegExp } from '../../model/strings';
import { getModuleName } from '../../workspace/files/path-patterns';
import type { ProbeRegistry } from '../verify/coverage/probe-evidence';
import { type AnalyzedFile, findEnclosingFunctions } from '../verify/analyze-files';
import type { FileImpactProbes, TestImpactMap } from './test-impact-map';

/** Each probe slows the suite a little, and nobody edits hundreds of files at once. */
const MAX_PROBED_FILES = 20;
const MAX_GUESSED_TEST_FILES = 3;

/** Adds a probe at the start of each function, in the files that carry probes anyway. */
export function addFunctionEntryProbes(sources: AnalyzedFile[], probes: ProbeRegistry): FileImpactProbes[] {
  const listProbeIds = (file: string): number[] =>
    probes.all.filter((each) => each.file === file).map(({ id }) => id);
  const probed = new Set(probes.all.map(({ file }) => file));
  return sources
    .filter(({ path }) => probed.has(path))
    .slice(0, MAX_PROBED_FILES)
    .map(({ path: file, candidate, functions }) => {
      const sites = listProbeIds(file);
      const statements = flattenStatements(candidate.outline.statements).filter(
        ({ placement, exclusionLine }) => placement && !exclusionLine,
      );
      const entryProbes = functions.flatMap(({ name, span }): FileImpactProbes['functions'] => {
        const first = statements.find(
          (each) => each.span.start > span.start && containsSpan(span, each.span),
        );
        return first?.placement ? [[name, probes.getOrAdd(file, first.placement, true).id]] : [];
      });
      return { file, functions: entryProbes, sites };
    });
}

/** For a file that no run has measured yet: the test files that are named after it. */
function guessTestsByFileName(source: string, testFiles: string[], known: TestId[]): TestId[] {
  const name = new RegExp(
    `(^|[/._-])${escapeRegExp(getModuleName(source).replace(/^_+/, ''))}([._-][^/]*)$`,
    'i',
  );
  return testFiles
    .filter((file) => name.test(file))
    .slice(0, MAX_GUESSED_TEST_FILES)
    .flatMap((file) => {
      const tests = known.filter((test) => test.file === file);
      return tests.length > 0 ? tests : { file, name: '' };
    });
}

export interface AffectedTests {
  /** Those that failed last time, those that the change edits, and those that covered it. */
  urgent: TestId[];
  /** All that enter a changed function. */
  others: TestId[];
}

export function selectAffectedTests(
  sources: AnalyzedFile[],
  edited: TestId[],
  testFiles: string[],
  impactMap: TestImpactMap,
): AffectedTests {
  const others = sources.flatMap((file) => {
    const statements = file.changed.map(({ statement }) => statement);
    const functionPaths = new Map(
      statements
        .map((each) => findEnclosingFunctions(file, each).map(({ name }) => name))
        .map((names) => [names[0], names]),
    );
    const reaching = [...functionPaths.values()].flatMap((names) =>
      impactMap.findTestsReaching(file.path, names),
    );
    return reaching.length > 0 || functionPaths.size === 0
      ? reaching
      : guessTestsByFileName(file.path, testFiles, impactMap.tests);
  });
  const urgent = [
    ...impactMap.failingTests,
    ...edited,
    ...sources.flatMap(({ path }) => impactMap.getCoveringTests(path)),
  ];
  const isReliable = (test: TestId): boolean => !impactMap.isUnreliable(test);
  return { urgent: urgent.filter(isReliable), others: others.filter(isReliable) };
}
