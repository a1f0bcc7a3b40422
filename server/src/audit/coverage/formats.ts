// LCOV, Istanbul and V8 files -> what each says of the scripts that it names.
import type { AuditRuntime } from '../../model/audit';

/** Whether the code at a place ran. Lines start at 1; without a column, it is said of the whole line. */
export interface Point {
  line: number;
  column?: number;
  ran: boolean;
}

export interface V8Range {
  startOffset: number;
  endOffset: number;
  count: number;
}

export type Script = {
  /** A path or a URL, as the tool wrote it. */
  name: string;
  /** A source map that the coverage file itself holds. */
  map?: unknown;
} & ({ points: () => Point[] } | { ranges: () => V8Range[]; lineLengths?: number[] });

export interface CoverageFile {
  format: AuditRuntime['files'][number]['format'];
  scripts: Script[];
}

function lcov(text: string): Script[] {
  const records = text.split(/^[ \t]*SF:/m).slice(1);
  if (records.length === 0) throw new Error('it is not LCOV, Istanbul or V8 coverage');
  return records.map((record) => {
    if (!record.includes('end_of_record')) throw new Error('it is cut short');
    return {
      name: /.*/.exec(record)?.[0].trim() ?? '',
      points: () =>
        [...record.matchAll(/^[ \t]*DA:\s*(\d+)\s*,\s*([^,\s]+)/gm)].map(([, line, hits]) => ({
          line: Number(line),
          ran: Number(hits) !== 0,
        })),
    };
  });
}

interface IstanbulScript {
  path?: string;
  statementMap?: Record<string, { start: { line: number; column: number | null } }>;
  s?: Record<string, number>;
  inputSourceMap?: unknown;
  data?: IstanbulScript;
}

function istanbul(json: Record<string, IstanbulScript | null>): Script[] {
  return Object.entries(json).map(([key, entry]) => {
    const { path = key, statementMap, s: hits, inputSourceMap } = entry?.data ?? entry ?? {};
    if (!statementMap || !hits) throw new Error('it is not LCOV, Istanbul or V8 coverage');
    return {
      name: path,
      map: inputSourceMap,
      points: () =>
        Object.entries(statementMap).map(([id, { start }]) => ({
          line: start.line,
          column: start.column ?? undefined,
          ran: (hits[id] ?? 0) > 0,
        })),
    };
  });
}

interface V8Process {
  result: { url: string; functions: { ranges: V8Range[] }[] }[];
  'source-map-cache'?: Record<string, { data?: unknown; lineLengths?: number[] } | undefined>;
}

function v8({ result, 'source-map-cache': maps }: V8Process): Script[] {
  return result.map(({ url, functions }) => ({
    name: url,
    map: maps?.[url]?.data,
    lineLengths: maps?.[url]?.lineLengths,
    ranges: () => functions.flatMap(({ ranges }) => ranges),
  }));
}

/** Throws when the text is in none of the formats. */
export function parseCoverage(text: string): CoverageFile {
  if (text.trim() === '') throw new Error('it is empty');
  if (!/^\s*[{[]/.test(text)) return { format: 'lcov', scripts: lcov(text) };
  const parsed = JSON.parse(text) as object;
  const json = Array.isArray(parsed) ? { result: parsed } : parsed;
  if ('result' in json && Array.isArray(json.result)) return { format: 'v8', scripts: v8(json as V8Process) };
  // `jest --json` holds Istanbul's data under a key.
  const map = 'coverageMap' in json ? json.coverageMap : json;
  return { format: 'istanbul', scripts: istanbul(map as Record<string, IstanbulScript>) };
}
