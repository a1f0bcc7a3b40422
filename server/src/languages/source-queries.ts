// The facts about a source text that most verifications ask for. They are cached from one command to the next.
import { LineIndex, type Span } from '../model/positions';
import { querySyntax } from './registry';
import { cacheAnalysis } from './shared/syntax/analysis-cache';
import { findNamedFunctionNodes, toNamedFunction } from './shared/syntax/named-functions';
import { listPathLiterals } from './shared/syntax/path-literals';
import { findUnparsedSpans } from './shared/syntax/unparsed-spans';

export const queryOutline = cacheAnalysis('outline', (file, text, exclusions: RegExp[], focus?: Span[]) =>
  querySyntax(file, text, (language, root) =>
    language.buildOutline(root, { file, lines: new LineIndex(text), exclusions, focus }),
  ),
);

export const queryFunctions = cacheAnalysis('functions', (file, text) =>
  querySyntax(file, text, (_, root) => findNamedFunctionNodes(root).map(toNamedFunction)),
);

export const queryTests = cacheAnalysis('tests', (file, text) =>
  querySyntax(file, text, (language, root) => language.findTests(root)),
);

export const queryTestCode = cacheAnalysis('test code', (file, text) =>
  querySyntax(file, text, (language, root) => language.analyzeTestCode(root)),
);

export const queryImports = cacheAnalysis('imports', (file, text) =>
  querySyntax(file, text, ({ imports }, root) => imports.findImports(root, file)),
);

export const queryImportedNames = cacheAnalysis('imported names', (file, text) =>
  querySyntax(file, text, ({ imports }, root) => imports.findImportedNames(root)),
);

export const queryPathLiterals = cacheAnalysis('path literals', (file, text) =>
  querySyntax(file, text, (_, root) => listPathLiterals(root)),
);

export const queryClasses = cacheAnalysis('classes', (file, text) =>
  querySyntax(file, text, ({ removals }, root) => removals.findClasses(root)),
);

export const queryDecorators = cacheAnalysis('decorators', (file, text) =>
  querySyntax(file, text, ({ removals }, root) => removals.findDecorators(root)),
);

export const queryTableValues = cacheAnalysis('table values', (file, text, spans: Span[]) =>
  querySyntax(file, text, ({ removals }, root) => removals.findTableValues(root, spans)),
);

export const queryArguments = cacheAnalysis('arguments', (file, text, spans: Span[]) =>
  querySyntax(file, text, ({ mutation }, root) => mutation?.findDroppedArguments(root, spans, []) ?? []),
);

export const queryMutations = cacheAnalysis(
  'mutations',
  (file, text, spans: Span[], skipCalls: string[], dropsArguments: boolean) =>
    querySyntax(file, text, ({ mutation }, root) => [
      ...(mutation?.findMutations(root, spans, skipCalls) ?? []),
      ...(dropsArguments ? (mutation?.findDroppedArguments(root, spans, skipCalls) ?? []) : []),
    ]),
);

export const queryNameUsage = cacheAnalysis('name usage', (file, text, names: string[]) =>
  querySyntax(file, text, ({ removals }, root) => removals.findNameUsage(root, names)),
);

export const queryFreeNames = cacheAnalysis('free names', (file, text, names: string[]) =>
  querySyntax(file, text, ({ removals }, root) => removals.findFreeNames(root, names)),
);

export const queryUnparsedSpans = cacheAnalysis('unparsed spans', (file, text) =>
  querySyntax(file, text, (_, root) => findUnparsedSpans(root)),
);
