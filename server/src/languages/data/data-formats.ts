// Describes the formats of data files: where their values stand, and what makes a file invalid.
import { visit as visitJson } from 'jsonc-parser';
import { isPair, isScalar, parseAllDocuments, visit as visitYaml } from 'yaml';
import type { Span } from '../../model/positions';

export interface DataValue {
  span: Span;
  /** Where it stands in the data, in a form that edits elsewhere do not change. */
  place: string;
}

export interface DataFormat {
  files: RegExp;
  /** Matches what makes a file of this format code, besides the tags of a template. */
  logic?: RegExp;
  /** The text that replaces a file to find out whether the tests depend on it. */
  spoiledText: string;
  listValues(text: string): DataValue[];
  /** The place of a value is the keys that lead to it, joined by dots. */
  hasKeyPaths?: boolean;
  /** Matches each comment, and may match inside a string too. */
  comment?: RegExp;
}

const INVALID_TEXT = '{[ "spoiled\n';
const HASH_COMMENT = /(?<!\S)#.*/g;

function listJsonValues(text: string): DataValue[] {
  const values: DataValue[] = [];
  visitJson(text, {
    onLiteralValue(_value, start, length, _line, _column, getPath) {
      const keys = getPath().filter((key) => typeof key === 'string');
      values.push({ span: { start, end: start + length }, place: keys.join('.') });
    },
  });
  return values;
}

function listYamlValues(text: string): DataValue[] {
  const values: DataValue[] = [];
  for (const document of parseAllDocuments(text)) {
    visitYaml(document, {
      Scalar(role, { range, type }, path) {
        if (role === 'key' || !range) return;
        const keys = path.filter(isPair).map(({ key }) => (isScalar(key) ? String(key.value) : ''));
        // A block of text ends with the line break that separates it from the next entry.
        const end = range[0] + text.slice(range[0], range[1]).trimEnd().length;
        if (type && end > range[0]) values.push({ span: { start: range[0], end }, place: keys.join('.') });
      },
    });
  }
  return values;
}

/** `value` matches a value in its first group. What matches without that group, such as a comment, is passed over. */
function createValueScanner(value: RegExp): DataFormat['listValues'] {
  return (text) =>
    [...text.matchAll(value)].flatMap(({ indices }): DataValue | [] => {
      const [start, end] = indices?.[1] ?? [];
      if (start === undefined || end === undefined) return [];
      const before = text.slice(text.lastIndexOf('\n', start) + 1, start);
      const key = /^[^=,;\t]*/.exec(before)?.[0].trim() ?? '';
      return { span: { start, end }, place: `${key} ${before.split(/[,;\t]/).length}` };
    });
}

const TOML_VALUE =
  /#.*|^[ \t]*\[+[\w."' -]+\]+[ \t]*$|(?:[\w.-]+|"[^"\n]*")[ \t]*=|("""[^]*?"""|'''[^]*?'''|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|true|false|[+-]?\d[\w.:+-]*)/dgm;

const DATA_FORMATS: DataFormat[] = [
  {
    files: /\.(json[c5l]?|ndjson|geojson)$/i,
    spoiledText: INVALID_TEXT,
    listValues: listJsonValues,
    hasKeyPaths: true,
  },
  { files: /\.po$/, spoiledText: '', listValues: () => [] },
  {
    files: /\.ya?ml$/i,
    spoiledText: INVALID_TEXT,
    listValues: listYamlValues,
    hasKeyPaths: true,
    comment: HASH_COMMENT,
  },
  {
    files: /\.toml$/i,
    spoiledText: INVALID_TEXT,
    listValues: createValueScanner(TOML_VALUE),
    comment: HASH_COMMENT,
  },
  {
    files: /\.xml$/i,
    spoiledText: INVALID_TEXT,
    listValues: createValueScanner(/<!--[^]*?-->|(?<=>|=")([^<>"\s][^<>"\n]*)/dg),
  },
  {
    files: /\.html?$/i,
    // Expressions, scripts, handlers, and the directives of Angular, Vue, Alpine and htmx.
    logic: /\{\{|\$\{|<script|<\?|@(if|for|switch)\b|\s([*:@([]|on|(v|x|hx|ng)-|th:)[\w:.-]+[\])]*=/i,
    spoiledText: '',
    listValues: createValueScanner(/<!--[^]*?-->|<style[^]*?<\/style>|<[^>]*>|([^<\s][^<\r\n]*)/dgi),
  },
  { files: /\.[ct]sv$/i, spoiledText: '', listValues: createValueScanner(/("(?:""|[^"])*"|[^,;\t\r\n]+)/dg) },
  {
    files: /\.(ini|cfg|properties)$/i,
    spoiledText: '',
    listValues: createValueScanner(/^[^#;\n][^=:\n]*[=:][ \t]*(\S.*)/dgm),
  },
  { files: /\.(txt|text|md|rst|prompt)$/i, spoiledText: '', listValues: createValueScanner(/(\S.*)/dg) },
];

/** The values are compared too, since what looks like a comment or a blank line may be a part of one. */
export function differsOnlyInComments(format: DataFormat, before: string, after: string): boolean {
  const { comment } = format;
  if (!comment) return false;
  const describe = (text: string): string =>
    JSON.stringify([
      text.replace(comment, '').match(/.*\S/g),
      format.listValues(text).map(({ place, span }) => [place, text.slice(span.start, span.end)]),
    ]);
  // In YAML, `|+` keeps the blank lines after a block of text.
  return !/[|>]\d?\+/.test(after) && describe(before) === describe(after);
}

/** The tags with which the usual template languages branch and loop. */
const TEMPLATE_LOGIC = /\{%|\{\{[#^]|\{\{-? *(if|range) |<%/;

/** Undefined for a file that is not data: one of another format, or a template. */
export function findDataFormat(file: string, text: string): DataFormat | undefined {
  const format = DATA_FORMATS.find(({ files }) => files.test(file));
  return TEMPLATE_LOGIC.test(text) || format?.logic?.test(text) ? undefined : format;
}
