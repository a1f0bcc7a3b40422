// Describes the part of a language that is plain data: its names, its grammars and its conventions for files.
import type { Span } from '../../model/positions';
import type { LanguageId } from '../../model/test';

export interface Grammar {
  /** The build ships the grammar as `tree-sitter-<name>.wasm`. */
  name: string;
  files: RegExp;
}

/** The code in a file that also holds markup, as a component does. */
export interface EmbeddedCode {
  /** A text that has the file's code at its own offsets, and that `grammar` can parse. */
  view: string;
  grammar: string;
  /** The parts of the file that may hold code which the view lacks. */
  unparsedSpans: Span[];
}

export interface LanguageDefinition {
  id: LanguageId;
  /** The names by which users know the language and its dialects. */
  displayNames: string[];
  /** A file is in this language if one of these grammars reads it. */
  grammars: Grammar[];
  /** A file is also in this language if it embeds its code. */
  embedding?: { files: RegExp; read(file: string, text: string): EmbeddedCode };

  /** The usual extensions of source files. A renamed file may change from one of them to another. */
  sourceExtension: RegExp;
  /** The files that are text even if they contain a NUL byte. */
  textDespiteNul?: RegExp;
  /** Matches a declaration of the encoding at the start of a file, and captures the encoding's name. */
  encodingDeclaration?: RegExp;

  /** The names of the files that make their folder a project. */
  manifests: string[];
  /** The name of a manifest that is a script for building the project. Inside a package, it is an ordinary module. */
  buildScript?: string;
  /** The name of the file that makes its folder an importable package. */
  packageMarker?: string;
  /** The file that an import of its folder loads: its name without the extension, and a pattern for its path. */
  indexFile: { stem: string; pattern: RegExp };
  /** Code can import files that are in no language, such as JSON and style sheets. */
  importsAssets?: boolean;
  /** Files that only declare types. */
  typeStubs: RegExp;
  /** The settings of linters and type checkers, which no test runs. Case is ignored. */
  toolFiles: RegExp[];
  /** Matches code that may start a program, which may be in another language. */
  startsProcess: RegExp;
  /** Matches code that may load a module whose name is in a string. */
  loadsModuleByName: RegExp;
  /** Each pattern captures the lowest version of the interpreter that a file itself, or its project's manifest, asks for. */
  requiredVersion: { inFile?: RegExp; inManifest: RegExp };

  testFiles: TestFileConventions;
}

export interface TestFileConventions {
  /** Matches the paths of the files that are named as tests. */
  name: RegExp;
  /** Matches the paths of set-up files and snapshots. These need not be source files. */
  support: RegExp;
  /** Matches the paths of a runner's settings that are code. */
  runnerConfig?: RegExp;
  /** The condition under which a source file declares tests of its own. */
  inSourceMarker?: string;
  /** Matches text that tests something. */
  code: RegExp;
  /** Matches the modules of runners, and of libraries for assertions and mocks. */
  libraries: RegExp;
  /** Matches code that may get tests from elsewhere, as a class does that inherits them. */
  generatesTests: RegExp;
  /** Matches a test that looks at what Verdict's runtime changes in a process. */
  inspectsInterpreter: RegExp;
  /** The name of a file that the runner loads for all tests in its folder and below, without an import. */
  folderSetupFile?: string;
  /** Set if runners collect files by their folder, whatever their names. `declaration` matches the start of a test. */
  collectedByFolder?: { path: RegExp; declaration: RegExp };
  /** Matches an assignment by which a set-up file gives all tests a global, and captures the global's name. */
  globalAssignment?: RegExp;
  /** Set if runners can run the examples in documents. `enabledBy` matches a test or a config file that asks for it. */
  doctests?: { documents: RegExp; configFiles: RegExp; enabledBy: RegExp };
}
