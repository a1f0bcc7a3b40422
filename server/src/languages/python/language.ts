// Assembles the parts of this folder into the `Language` for Python.
import type { Language } from '../language';
import { findTests } from './analysis/declared-tests';
import { findImportedNames } from './analysis/imported-names';
import { findImports } from './analysis/imports';
import { buildOutline } from './analysis/outline';
import { pythonDefinition } from './definition';
import { pythonExtractor } from './extraction/extractor';
import { findDroppedArguments, findMutations } from './mutation/mutators';
import { isOmittedFromCoverage, readCoverageExclusions } from './project/coverage-config';
import { findUninstalledPackage, findUnresolvedImports } from './project/import-check';
import { pythonImportScanner } from './project/import-scan';
import { resolveImport, toPythonModuleName } from './project/resolve-import';
import { pythonRemovalSupport } from './removals/removal-support';
import { findSyntaxErrors } from './syntax/syntax-check';
import { auditConventions } from './test-audit/audit-conventions';
import { analyzeTestCode } from './test-audit/test-code';
import { pythonTestWriting } from './test-writing/test-writing-support';

export const pythonLanguage: Language = {
  ...pythonDefinition,

  findSyntaxErrors,
  buildOutline,
  removals: pythonRemovalSupport,
  imports: {
    findImports,
    findImportedNames,
    scanner: pythonImportScanner,
    resolveImport,
    buildSpecifier: (file, _importer, _like, project) => toPythonModuleName(file, project),
    findUnresolvedImports,
    findUninstalledPackage,
    wildcardBindsNames: true,
    isSubmoduleName: (name, file) => file.endsWith(`/${name}.py`),
  },

  findTests,
  testConventions: { importRunsTests: false, redefinitionReplacesTest: true, hasParameterIds: true },
  analyzeTestCode,
  auditConventions,

  readCoverageExclusions,
  isOmittedFromCoverage,

  mutation: {
    findMutations,
    findDroppedArguments,
    // The runtime inserts the switches and the loop guards itself, into Python's own syntax tree.
    placeSwitch: (_root, { span, replacement }) => ({ kind: 'switch', span, replacement }),
    placeLoopGuards: () => [],
  },
  testWriting: pythonTestWriting,
  extractor: pythonExtractor,
};
