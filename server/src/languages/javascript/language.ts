// Assembles the parts of this folder into the `Language` for JavaScript and TypeScript.
import type { Language } from '../language';
import { findFocusedTestLine, findTests } from './analysis/declared-tests';
import { findImportedNames } from './analysis/imported-names';
import { findImports } from './analysis/imports';
import { buildOutline } from './analysis/outline';
import { supportComponents } from './components/component-mutation';
import { javascriptDefinition } from './definition';
import { javascriptExtractor } from './extraction/extractor';
import { placeLoopGuards, placeMutantSwitch } from './mutation/mutant-switches';
import { findDroppedArguments, findMutations } from './mutation/mutators';
import { guessImportedSource } from './project/guess-import';
import { findUninstalledPackage, findUnresolvedImports } from './project/import-check';
import { javascriptImportScanner } from './project/import-scan';
import { isPackageEntryPoint } from './project/package-json';
import { buildRelativeSpecifier, resolveImport } from './project/resolve-import';
import { javascriptRemovalSupport } from './removals/removal-support';
import { analyzeTestCode } from './test-audit/test-code';
import { javascriptTestWriting } from './test-writing/test-writing-support';
import { findSyntaxErrors } from './syntax/check-sources';

export const javascriptLanguage: Language = {
  ...javascriptDefinition,

  findSyntaxErrors,
  buildOutline,
  removals: javascriptRemovalSupport,
  imports: {
    findImports,
    findImportedNames,
    scanner: javascriptImportScanner,
    resolveImport,
    guessImportedSource,
    buildSpecifier: buildRelativeSpecifier,
    findUnresolvedImports,
    findUninstalledPackage,
    wildcardBindsNames: false,
  },

  findTests,
  testConventions: {
    importRunsTests: true,
    redefinitionReplacesTest: false,
    hasParameterIds: false,
    focus: { quickCheck: /\bonly\b|\bf(it|describe)\b/, findLine: findFocusedTestLine },
  },
  analyzeTestCode,

  isPackageEntryPoint,

  mutation: supportComponents({
    findMutations,
    findDroppedArguments,
    placeSwitch: placeMutantSwitch,
    placeLoopGuards,
  }),
  testWriting: javascriptTestWriting,
  extractor: javascriptExtractor,
};
