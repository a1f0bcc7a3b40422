// Decides whether a changed test exercises a changed source: by what a run showed, or else by imports and names.
import type { ParsedTestCase } from '../../languages/shared/test-audit/test-code';
import { findFunctionsOutermostFirst } from '../../languages/shared/syntax/named-functions';
import type { Statement } from '../../model/statement';
import type { AuditRunEvidence, StatementEvidence } from '../../model/verification';
import { escapeRegExp } from '../../model/strings';
import { memoizeByKey } from '../../model/memoize';
import { findPartitionPoint } from '../../model/binary-search';
import type { ChangedTestFile } from './changed-test-file';
import { type AuditedFile, listTestableStatements } from './audited-file';
import type { AuditImportGraph } from './audit-import-graph';
import { inferLinkedSources } from './inferred-links';

/** The parts of a title that are filled in at run time: `%s`, `${value}` and `$name`. */
const TITLE_PLACEHOLDER = /%[a-z#$]|\$\{.*\}|\$[\w.]+/;

/** The names under which a runner reported the test, with any parameters or subtests. */
function findMatchingNames({ name }: ParsedTestCase, sortedNames: string[]): string[] {
  const parts = name.split(TITLE_PLACEHOLDER);
  const [prefix = ''] = parts;
  const first = findPartitionPoint(sortedNames, (other) => other < prefix);
  const end = findPartitionPoint(sortedNames, (other) => other < prefix || other.startsWith(prefix));
  const pattern = new RegExp(`^${parts.map(escapeRegExp).join('.*')}($|\\[| > | \\()`, 's');
  return sortedNames.slice(first, end).filter((other) => pattern.test(other));
}

/** What a run showed of a list of statements. */
interface StatementReach {
  /** The names of the tests that ran any of the statements. */
  namesByFile: Map<string, Set<string>>;
  /** No other test can have depended on them. */
  isComplete: boolean;
}

function haveCommonName(a: Set<string>, b: Set<string>): boolean {
  return a.size > b.size ? haveCommonName(b, a) : [...a].some((name) => b.has(name));
}

const toPositionKey = (file: string, { line, column }: { line: number; column: number }): string =>
  `${file}:${line}:${column}`;

export class TestSourceLinks {
  private readonly inferredSources = new Map<ChangedTestFile, Set<AuditedFile>>();
  private readonly runNamesCache = new Map<ParsedTestCase, Set<string>>();
  private readonly reachCache = new WeakMap<Statement[], StatementReach>();
  private readonly evidenceByPosition = new Map<string, StatementEvidence>();

  private constructor(private readonly runEvidence: AuditRunEvidence | undefined) {
    for (const { file, statements } of runEvidence?.evidence ?? []) {
      for (const statement of statements) {
        this.evidenceByPosition.set(toPositionKey(file, statement.range.start), statement);
      }
    }
  }

  static async create(
    testFiles: ChangedTestFile[],
    sources: AuditedFile[],
    importGraph: AuditImportGraph,
    runEvidence?: AuditRunEvidence,
  ): Promise<TestSourceLinks> {
    const links = new TestSourceLinks(runEvidence);
    if (sources.length === 0) return links;
    for (const file of testFiles) {
      links.inferredSources.set(file, await inferLinkedSources(file, sources, importGraph));
    }
    return links;
  }

  /** Without `test`, the answer is for the file as a whole. */
  isLinked(file: ChangedTestFile, test: ParsedTestCase | undefined, source: AuditedFile): boolean {
    const ran = this.ranAnyStatement(file, test, source, listTestableStatements(source));
    if (ran) return true;
    // A run cannot show which tests depended on code that was removed.
    const removesCode = source.removed.length + source.removedDefinitions.length > 0;
    if (ran === false && !removesCode) return false;
    return this.inferredSources.get(file)?.has(source) ?? false;
  }

  /** Whether the test ran one of `statements`. Undefined when no run shows it either way. */
  ranAnyStatement(
    file: ChangedTestFile,
    test: ParsedTestCase | undefined,
    source: AuditedFile,
    statements: Statement[],
  ): boolean | undefined {
    const names = this.findRunNames(file, test);
    const reach = this.reachCache.get(statements) ?? this.measureReach(source, statements);
    this.reachCache.set(statements, reach);
    const reaching = reach.namesByFile.get(file.path);
    // An empty name stands for the whole file.
    if (reaching && (reaching.has('') || names.has('') || haveCommonName(names, reaching))) return true;
    return names.size > 0 && reach.isComplete ? false : undefined;
  }

  private measureReach(source: AuditedFile, statements: Statement[]): StatementReach {
    const namesByFile = new Map<string, Set<string>>();
    let isComplete = statements.length > 0;
    for (const statement of statements) {
      const key = toPositionKey(source.path, source.candidate.lines.toPosition(statement.head.start));
      const { status = 'unknown', tests = [] } = this.evidenceByPosition.get(key) ?? {};
      for (const { file, name } of tests)
        namesByFile.set(file, (namesByFile.get(file) ?? new Set<string>()).add(name));
      // Code that runs at import or in a fixture serves tests to which the run does not attribute it.
      const isShared = tests.length === 0 || findFunctionsOutermostFirst(source, statement).length === 0;
      if (status === 'unknown' || (status === 'covered' && isShared)) isComplete = false;
    }
    return { namesByFile, isComplete };
  }

  private readonly listNamesInFile = memoizeByKey((file) => {
    const all = new Set(this.runEvidence?.ran.filter((id) => id.file === file).map(({ name }) => name));
    return { all, sorted: [...all].sort() };
  });

  /** The names under which the test ran. If none matches its title, the names of all tests in its file. */
  private findRunNames(file: ChangedTestFile, test: ParsedTestCase | undefined): Set<string> {
    const { all, sorted } = this.listNamesInFile(file.path);
    if (!test || all.size === 0) return all;
    let names = this.runNamesCache.get(test);
    if (!names) {
      const matching = findMatchingNames(test, sorted);
      names = matching.length > 0 ? new Set(matching) : all;
      this.runNamesCache.set(test, names);
    }
    return names;
  }
}
