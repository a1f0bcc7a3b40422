// Defines what a language must provide so that Verdict can trace its functions, search for inputs and write tests.
import type { Node } from 'web-tree-sitter';
import type { ProjectFiles } from '../../../model/project-files';
import type { NameValue, Value } from '../../../model/runtime/value';
import type { RunnerName } from '../../../model/test';
import type { AmplificationSupport } from './amplification/amplification-support';
import type { SeedGenerator } from './amplification/seed-generator';
import type { CodeDialect } from './render-code';
import type { RenderedTest, TestDraft, TestFileContext } from './test-draft';
import type { TestSubject } from './test-subject';
import type { TraceableFunction } from './traceable-function';

/** How calls are written for the call evaluator. */
export interface EvaluatorDialect extends CodeDialect {
  /** The module that the evaluator must load to get at `name`. */
  getModule(name: NameValue): string;
}

/** What stands before and after the topic in a test file's name: `test_` and `.py` in `test_calc.py`. */
export interface TestFileAffixes {
  prefix: string;
  suffix: string;
}

/** A test file that is to be created after the pattern of an existing one. */
export interface NewTestFile extends TestFileAffixes {
  sourceFile: string;
  /** The source file's name without its extension. */
  stem: string;
  exampleFile: string;
  /** The folder that the project's layout suggests. It may not exist yet. */
  preferredFolder: string;
  existingTestFiles: string[];
}

export interface TestFileNaming {
  /** Whether the runners' default settings would collect `file`. */
  isTestFile(file: string, project: ProjectFiles): boolean;
  /** Whether the folder is a package of a workspace, whose tests are of its own code alone. */
  isPackageRoot?(folder: string, project: ProjectFiles): boolean;
  /** The path of a project's first test file, relative to the suite's folder. */
  getDefaultPath(stem: string, extension: string, runner: RunnerName | undefined): string;
  getNewFilePath(file: NewTestFile): string;
  /** The name of the file for a source file's pinned tests, given the affixes of its usual test file. */
  getPinnedFileName(stem: string, affixes: TestFileAffixes): string;
}

/** What the input search must know about the language's values and type annotations. */
export interface ValueConventions {
  /** The values that stand for "no value". */
  nullishValues: Value[];
  /** Other values that callers pass by mistake, and that code often guards against. */
  invalidValues: Value[];
  /** A function that returns its first argument, to pass as a callback. */
  identityFunction: Value;
  /** A function that is always true, and one that is always false. */
  predicates: Value[];
  createSet(items: Value[]): Value;
  /** A class is instantiated with `new`. */
  constructsWithNew: boolean;
  /** `a.key` reads an entry of the map `a`, so the property names in a function are keys worth trying. */
  propertiesAreMapKeys: boolean;
  /** What a string in a type annotation stands for: that very string, or an annotation that is read later. */
  quotedType: 'literal' | 'forward-reference';
  /** What marks a parameter that takes the remaining arguments. */
  restPrefix: string;
}

/** The module in which the names of a user's input are looked up. */
export interface InputScope {
  file: string;
  text: string;
  /** Finds a public function or class of the project by name. */
  findPublicName: (name: string) => Value | undefined;
}

export interface TestWritingSupport {
  /** Each named function, with the probe that reports its calls and the way for a test to use it. */
  findTraceableFunctions(root: Node): TraceableFunction[];
  /** The text of each type that a file defines, by name, if the input search can build values from it. */
  findTypeDefinitions?(root: Node): [name: string, type: string][];
  /** The public function, class or constant through which a test can reach `node`. */
  findTestSubject(node: Node): TestSubject;
  /** The insertions that add a test, and its imports, to a test file with this `text`. */
  renderTest(root: Node, text: string, draft: TestDraft): RenderedTest;
  /** The text that replaces a test file to make its runner serve as the call evaluator. */
  renderEvaluatorFile(testFile: TestFileContext): string;
  createEvaluatorDialect(testFile: TestFileContext): EvaluatorDialect;
  /** The value of a name, possibly dotted, in an input that the user typed. */
  resolveInputName(name: string, scope: InputScope): Value | undefined;
  /** Copies and varies the existing tests. */
  amplification: AmplificationSupport;
  seedGenerator?: SeedGenerator;
  /** What a test for an error always asserts. A test that asserts the type adds the message only if it must. */
  errorsAssertedBy: 'message' | 'type';
  /** Matches a call of a built-in function that only converts or measures a value. */
  builtInCallPattern: RegExp;
  testFiles: TestFileNaming;
  values: ValueConventions;
}
