// Describes all that differs between languages, except how tests are run, which is a `Toolchain`.
// A language does no I/O: it gets syntax trees and a view of the project's files, and returns plain data.
import type { Node } from 'web-tree-sitter';
import type { ProjectFiles } from '../model/project-files';
import type { Outline } from '../model/statement';
import type { DeclaredTest } from './shared/analysis/declared-test';
import type { OutlineSource } from './shared/analysis/outline-source';
import type { TestConventions } from './shared/analysis/test-conventions';
import type { FunctionExtractor } from './shared/extraction/extractor';
import type { ImportSupport } from './shared/imports/import-support';
import type { LanguageDefinition } from './shared/language-definition';
import type { MutationSupport } from './shared/mutation/mutation-support';
import type { RemovalSupport } from './shared/removals/removal-support';
import type { SourceToCheck, SyntaxCheckContext, SyntaxProblems } from './shared/syntax/syntax-checking';
import type { AuditConventions } from './shared/test-audit/audit-conventions';
import type { TestCodeAnalysis } from './shared/test-audit/test-code';
import type { TestWritingSupport } from './shared/test-writing/test-writing-support';

/** The `LanguageDefinition` holds the names, the grammars and the conventions for files. */
export interface Language extends LanguageDefinition {
  // Source code

  /** Checks sources with the language's real parser, since tree-sitter accepts invalid code. */
  findSyntaxErrors(sources: SourceToCheck[], context: SyntaxCheckContext): Promise<SyntaxProblems>;
  /** Lists a file's statements and branches, and places their probes. */
  buildOutline(root: Node, source: OutlineSource): Outline;
  /** Reads classes, tables, decorators and the uses of names, for the check of removed code. */
  removals: RemovalSupport;
  imports: ImportSupport;

  // Test code

  findTests(root: Node): DeclaredTest[];
  testConventions: TestConventions;
  /** Reads how a file's tests and helpers assert and mock, for the test audit. */
  analyzeTestCode(root: Node): TestCodeAnalysis;
  auditConventions?: AuditConventions;

  // Project settings

  /** Whether the project's manifest offers `file` to the project's users. */
  isPackageEntryPoint?(file: string, project: ProjectFiles): boolean;
  /** Reads the patterns for lines that the project's coverage settings exclude. */
  readCoverageExclusions?(file: string, project: ProjectFiles): RegExp[];
  /** Whether the project's coverage settings leave out the whole file. */
  isOmittedFromCoverage?(file: string, project: ProjectFiles): boolean;

  // Optional abilities. A change can be verified in a language that has none of them.

  /** Makes mutants. */
  mutation?: MutationSupport;
  /** Writes skeletons and pinned tests. */
  testWriting?: TestWritingSupport;
  /** Extracts a block of statements into a function. */
  extractor?: FunctionExtractor;
}
