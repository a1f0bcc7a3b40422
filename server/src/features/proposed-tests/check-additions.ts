// Checks that an edit of a test file only adds to it, and that nothing it adds can change what the existing tests check.
import { querySyntax } from '../../languages/registry';
import { alignStatements, hashStatement } from '../../languages/shared/analysis/align-statements';
import type { DeclaredTest } from '../../languages/shared/analysis/declared-test';
import { tokenizeStatement } from '../../languages/shared/syntax/syntax-tokens';
import type { TestCodeAnalysis } from '../../languages/shared/test-audit/test-code';
import { containsSpan, type LineIndex, type Span } from '../../model/positions';
import type { Statement } from '../../model/statement';
import type { OutlinedText } from '../verify/analyze-files';
import { hasGoalComment } from '../test-writing/gap-context';
import { ProposalRejection } from './proof-result';

const ISOLATE_REMEDY = 'Put it inside the new test, or put the new test in a new file.';

export interface TestFileVersion {
  lines: LineIndex;
  statements: Statement[];
  tests: DeclaredTest[];
  code: TestCodeAnalysis;
}

export function readTestFileVersion(
  file: string,
  { lines, outline }: OutlinedText,
): Promise<TestFileVersion> {
  return querySyntax(file, lines.text, (language, root) => ({
    lines,
    statements: outline.statements,
    tests: language.findTests(root),
    code: language.analyzeTestCode(root),
  }));
}

export const sliceText = ({ lines }: TestFileVersion, { start, end }: Span): string =>
  lines.text.slice(start, end);

/** The skipped tests that Verdict wrote for the user to fill in. They check nothing, and may be replaced. */
export function listSkeletons(version: TestFileVersion): TestCodeAnalysis['tests'] {
  return version.code.tests.filter(
    ({ isSkipped, span }) => isSkipped && hasGoalComment(sliceText(version, span)),
  );
}

const isImport = ({ binding }: Statement): boolean => binding?.kind === 'import';
const listBoundNames = ({ binding }: Statement): string[] => binding?.names ?? [];
const listTestsIn = ({ tests }: TestFileVersion, { span }: Statement): DeclaredTest[] =>
  tests.filter((test) => containsSpan(span, test.span));

function isOneInsertion(before: string[], after: string[]): boolean {
  const start = before.findIndex((token, index) => token !== after[index]);
  const rest = start < 0 ? [] : before.slice(start);
  return after.length > before.length && after.slice(after.length - rest.length).join() === rest.join();
}

class AdditionCheck {
  private readonly skeletons: Set<number>;

  constructor(
    private readonly file: string,
    private readonly before: TestFileVersion,
    private readonly after: TestFileVersion,
  ) {
    this.skeletons = new Set(listSkeletons(before).map(({ span }) => span.start));
  }

  checkFile(): void {
    const { before, after } = this;
    this.checkImports();
    const withoutImports = (statements: Statement[]) => statements.filter((each) => !isImport(each));
    this.checkBlock(withoutImports(before.statements), withoutImports(after.statements), true);
  }

  /** Imports may be merged, sorted and extended, as long as each name in use keeps its meaning. */
  private checkImports(): void {
    const { before, after } = this;
    const listOrigins = ({ code }: TestFileVersion, local: string | undefined): Set<string> =>
      new Set(
        code.importedNames
          .filter((imported) => imported.local === local)
          .map(({ specifier, name }) => `${specifier} ${name ?? ''}`),
      );
    for (const { local, specifier } of before.code.importedNames) {
      const isUsed = !local || local === '*' || after.code.names.some(({ name }) => name === local);
      const current = listOrigins(after, local);
      if (isUsed && [...listOrigins(before, local)].some((origin) => !current.has(origin))) {
        this.reject(`The edit drops or changes the import of ${local ?? specifier}`, 'Keep it as it is.');
      }
    }
    const oldNames = new Set(before.statements.flatMap(listBoundNames));
    for (const name of after.statements.filter(isImport).flatMap(listBoundNames)) {
      const sameName = after.code.importedNames.filter(({ local }) => local === name);
      // `import a.b` and `import a.c` bind the same package.
      const isSamePackage = sameName.every(({ specifier }) => `${specifier}.`.startsWith(`${name}.`));
      const hasNewOrigin = listOrigins(after, name).size > listOrigins(before, name).size;
      if (oldNames.has(name) && hasNewOrigin && !isSamePackage) {
        this.reject(`The edit imports ${name}, which already has a meaning`, 'Import it under another name.');
      }
    }
  }

  /** `holdsTests` is true of the file, a class of tests and a `describe` block, and false of a helper's body. */
  private checkBlock(before: Statement[], after: Statement[], holdsTests: boolean): void {
    const kept = before.filter((statement) => !this.holdsOnlySkeletons(statement));
    const steps = alignStatements(kept, after);
    for (const step of steps) {
      if (step.kind === 'pair') {
        this.checkPair(step.before, step.after);
        continue;
      }
      const [[removed], [first]] = [step.before, step.after];
      if (removed) this.rejectChange(removed);
      if (!first) continue;
      const host = this.after.tests.find(
        ({ span }) => span.start < first.span.start && containsSpan(span, first.span),
      );
      if (host) {
        const isAtEnd =
          step === steps.at(-1) && host.statements.some(({ start }) => start === first.span.start);
        if (!isAtEnd) this.rejectAddition(first, `changes the steps of ${host.name}`, 'Add only to its end.');
      } else {
        for (const added of step.after) this.checkAddition(added, kept, holdsTests);
      }
    }
  }

  private checkPair(before: Statement, after: Statement): void {
    if (hashStatement(before) === hashStatement(after)) return;
    if (before.normalizedSyntax !== after.normalizedSyntax && !this.onlyAddsRows(before, after)) {
      this.rejectChange(before);
    }
    this.checkBlock(before.children, after.children, listTestsIn(this.before, before).length > 0);
  }

  private onlyAddsRows(before: Statement, after: Statement): boolean {
    const countRows = (version: TestFileVersion, statement: Statement): number =>
      listTestsIn(version, statement)[0]?.table?.rows.length ?? NaN;
    return (
      countRows(this.after, after) > countRows(this.before, before) &&
      isOneInsertion(tokenizeStatement(before), tokenizeStatement(after))
    );
  }

  private checkAddition(added: Statement, siblings: Statement[], holdsTests: boolean): void {
    const { before, after } = this;
    if (!holdsTests) this.rejectAddition(added, 'changes a helper of the existing tests', ISOLATE_REMEDY);
    const isGroupOrTest = listTestsIn(after, added).length > 0;
    const isUsedByOldCode = (name: string): boolean =>
      before.code.names.some((each) => each.name === name && before.lines.text[each.start - 1] !== '.');
    const takenName = listBoundNames(added).find(
      (name) => siblings.flatMap(listBoundNames).includes(name) || (!isGroupOrTest && isUsedByOldCode(name)),
    );
    if (takenName) this.rejectAddition(added, `defines ${takenName}, a name in use`, 'Choose another name.');

    const isInAdded = ({ span }: { span: Span }): boolean => containsSpan(added.span, span);
    // A runner hoists the mock of a module out of any block.
    const hasSharedMock = after.code.mocks
      .filter(isInAdded)
      .some(({ kind }) => kind === 'module' || added.binding?.kind === 'variable');
    const isHook = after.code.definitions
      .filter(isInAdded)
      .some(({ kind }) => kind === 'setup' || kind === 'teardown');
    if (hasSharedMock) this.rejectAddition(added, 'mocks for the whole file', 'Put the test in a new file.');
    if (!isGroupOrTest && (isHook || !added.binding)) {
      this.rejectAddition(added, 'also runs for the existing tests', ISOLATE_REMEDY);
    }
  }

  private holdsOnlySkeletons(statement: Statement): boolean {
    const tests = listTestsIn(this.before, statement);
    return tests.length > 0 && tests.every(({ span }) => this.skeletons.has(span.start));
  }

  private rejectChange({ span }: Statement): never {
    const { line } = this.before.lines.toPosition(span.start);
    const remedy = 'Keep all that the file has, in its order, and add a new test.';
    this.reject(`The edit changes or removes line ${line}`, remedy, this.before.lines.getLine(line));
  }

  private rejectAddition({ span }: Statement, effect: string, remedy: string): never {
    const { line } = this.after.lines.toPosition(span.start);
    this.reject(`The new line ${line} ${effect}`, remedy, this.after.lines.getLine(line));
  }

  private reject(cause: string, remedy: string, ...details: string[]): never {
    throw new ProposalRejection('existing-test-changed', `${this.file}: ${cause}. ${remedy}`, details);
  }
}

/** Throws a `ProposalRejection` if the edit could weaken an existing test. */
export function checkAdditions(file: string, before: TestFileVersion, after: TestFileVersion): void {
  const hasOnlySkeletons = before.tests.length > 0 && before.tests.length === listSkeletons(before).length;
  if (before.statements.length > 0 && !hasOnlySkeletons) new AdditionCheck(file, before, after).checkFile();
}
