// Finds out what a test does (assert, mock, expect an error), including through its helpers, fixtures and tables.
import type { ImportedName } from '../../languages/shared/imports/imported-name';
import type {
  TestSupportDefinition,
  TestSignal,
  ParsedTestCase,
  TestCodeAnalysis,
} from '../../languages/shared/test-audit/test-code';
import { queryTestCode } from '../../languages/source-queries';
import { containsSpan, type Span } from '../../model/positions';
import { indexBySpan } from '../../model/span-index';
import { memoizeByObject } from '../../model/memoize';
import { groupBy } from '../../model/group-by';
import { findPartitionPoint } from '../../model/binary-search';
import type { AuditImportGraph } from './audit-import-graph';

/** The editor audits the same files at every save. The entry that was used most recently comes last. */
const testCodeCache = new Map<string, { text: string; code: TestCodeAnalysis }>();
const MAX_CACHED_FILES = 50;

export async function parseTestCode(file: string, text: string): Promise<TestCodeAnalysis> {
  const cached = testCodeCache.get(file);
  const code = cached?.text === text ? cached.code : await queryTestCode(file, text);
  testCodeCache.delete(file);
  testCodeCache.set(file, { text, code });
  for (const oldest of [...testCodeCache.keys()].slice(0, -MAX_CACHED_FILES)) testCodeCache.delete(oldest);
  return code;
}

function findNamesInSpans({ names }: TestCodeAnalysis, spans: Span[]): Set<string> {
  const findIndexAt = (offset: number): number => findPartitionPoint(names, ({ start }) => start < offset);
  const occurrences = spans.flatMap(({ start, end }) => names.slice(findIndexAt(start), findIndexAt(end)));
  return new Set(occurrences.map(({ name }) => name));
}

export function findSignalsInSpans({ signals }: TestCodeAnalysis, spans: Span[]): TestSignal[] {
  return indexBySpan(signals).findInside(...spans);
}

const indexDefinitions = memoizeByObject(({ definitions }: TestCodeAnalysis) => ({
  byName: groupBy(definitions.entries(), ([, { name }]) => name),
  hooks: definitions.filter(({ scope }) => scope),
}));

/** The definitions in the same file that `spans` use, directly or through other definitions. */
export function findUsedDefinitions(code: TestCodeAnalysis, spans: Span[]): TestSupportDefinition[] {
  const used = new Set<TestSupportDefinition>();
  let pending = spans;
  while (pending.length > 0) {
    const added = [...findNamesInSpans(code, pending)]
      .flatMap((name) => indexDefinitions(code).byName.get(name) ?? [])
      .sort(([a], [b]) => a - b)
      .map(([, definition]) => definition)
      .filter((definition) => !definition.scope && !used.has(definition));
    for (const definition of added) used.add(definition);
    pending = added.map(({ span }) => span);
  }
  return [...used];
}

export function findHookSpans(
  code: TestCodeAnalysis,
  test: ParsedTestCase,
  kind: 'setup' | 'teardown',
): Span[] {
  return indexDefinitions(code)
    .hooks.filter((hook) => hook.kind === kind && hook.scope && containsSpan(hook.scope, test.span))
    .map(({ span }) => span);
}

/**
 * The kinds of signal in `spans` of `testFile` and in all the test code that those spans use, in any file.
 * The search stops once it finds `stopAt`.
 */
export async function collectTransitiveSignalKinds(
  importGraph: AuditImportGraph,
  testFile: string,
  spans: Span[],
  stopAt: TestSignal['kind'],
): Promise<Set<TestSignal['kind']>> {
  const { project } = importGraph;
  const readCode = (file: string): Promise<TestCodeAnalysis> =>
    parseTestCode(file, project.readText(file) ?? '');
  const kinds = new Set<TestSignal['kind']>();
  const visited = new Set<Span>();
  const queue = [{ file: testFile, entrySpans: spans }];
  for (const { file, entrySpans } of queue) {
    const code = await readCode(file);
    const usedSpans = [...entrySpans, ...findUsedDefinitions(code, entrySpans).map(({ span }) => span)];
    const signals = findSignalsInSpans(code, usedSpans);
    for (const { kind } of signals) kinds.add(kind);
    if (kinds.has(stopAt)) break;

    const usedNames = findNamesInSpans(code, usedSpans);
    const helperNames = new Set<string>();
    const usedImports = code.importedNames.filter(({ local = '' }) => usedNames.has(local));
    const resolve = (imported: ImportedName): string[] => importGraph.resolveBinding(imported, file);
    for (const supportFile of importGraph.listTestAndSupportFiles(file).slice(1)) {
      const imports = usedImports.filter((imported) => resolve(imported).includes(supportFile));
      const wantedNames = new Set([...usedNames, ...imports.map(({ name }) => name ?? 'default')]);
      const words = project.readText(supportFile)?.match(/\w+/g) ?? [];
      if (imports.length === 0 && !words.some((word) => wantedNames.has(word))) continue;
      const { definitions } = await readCode(supportFile);
      const helpers = definitions.filter(({ name, scope }) => !scope && wantedNames.has(name));
      for (const { name } of helpers) helperNames.add(name);
      const unvisited = helpers.map(({ span }) => span).filter((span) => !visited.has(span));
      for (const span of unvisited) visited.add(span);
      if (unvisited.length > 0) queue.push({ file: supportFile, entrySpans: unvisited });
    }
    // A check whose code cannot be read, from a library or an unknown base class, is assumed to assert.
    const isUnreadableCheck = ({ kind, path = [] }: TestSignal): boolean => {
      const name = path.at(-1) ?? '';
      if (kind !== 'check' || helperNames.has(name) || indexDefinitions(code).byName.has(name)) return false;
      const imported = usedImports.find(({ local }) => local === path[0]);
      if (imported) return resolve(imported).length === 0;
      return path.length === 1 || (path.length === 2 && /^(self|this|check)$/.test(path[0] ?? ''));
    };
    if (signals.some(isUnreadableCheck)) kinds.add('assertion');
  }
  return kinds;
}
