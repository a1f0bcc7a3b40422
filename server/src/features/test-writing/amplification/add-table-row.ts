// Writes a variant as a new row of its seed's table, where the variant differs from the seed only in that row's values.
import type { StepWriter } from '../../../languages/shared/test-writing/amplification/amplification-support';
import { mentionsName, replaceSpans } from '../../../languages/shared/test-writing/amplification/seed-syntax';
import type { SeedRow } from '../../../languages/shared/test-writing/amplification/test-variant';
import { insertLinesAfter, type TextInsertion } from '../../../languages/shared/test-writing/text-insertion';
import { containsSpan, type Span } from '../../../model/positions';
import { flattenValue, textValue } from '../../../model/runtime/value';
import { escapeRegExp } from '../../../model/strings';
import type { ProbedRegion } from '../../function-analysis/probed-region';
import { isImportedByTests } from '../test-file/dependent-tests';
import { applyInsertions, toEdits } from '../test-file/insert-test';
import type { CandidateTest } from '../test-prover';
import { type Candidate, readSeeds } from './choose-seeds';
import { createTitle } from './name-variant';
import type { AmplificationGoal } from './plan-amplification';
import type { TrialResults } from './trial-results';
import { createExpectation, isPartOf, missesFaults } from './write-variant';

/** The code of each cell in which the new row differs from its seed's. */
type CellValues = Map<string, string>;

export interface PlannedRow {
  values: CellValues;
  writer: StepWriter;
}

const EQUALITY_ASSERTION =
  /^(?!.*\b(not\b|assertNot|notEqual|notDeep|notStrict)).*(==|equal|\.eql\(|\.toBe\()/is;
const TITLE_CELL = /(^|[._])(name|title|desc|description|label|case|scenario|it|should)$/;
const STRING_LITERAL = /(['"`])(?:\\.|(?!\1).)*\1/gs;
const INNERMOST_BRACKETS = /[([{][^()[\]{}]*[)\]}]/g;
/** A row with an id, a mark or a comment would pass that on to its copy. */
const ROW_PUNCTUATION = /^[\s,:'"\w$()[\]{}]*$/;

/** A step that got one more argument matches its template too, with a comma in the last cell. */
function isOneValue(code: string): boolean {
  let rest = code.replace(STRING_LITERAL, '');
  while (rest.search(INNERMOST_BRACKETS) >= 0) rest = rest.replace(INNERMOST_BRACKETS, '');
  return !/[,()[\]{}]/.test(rest);
}

/** The values with which `template`, which reads the properties of `variable`, becomes `code`. */
function matchTemplate(
  template: string,
  code: string,
  variable: string,
  writer: StepWriter,
): CellValues | undefined {
  const cell = `${escapeRegExp(variable)}\\.[\\w$]+`;
  const parts = template.split(new RegExp(`(\\$\\{${cell}\\}|(?<![\\w$.])${cell})`));
  const pattern = parts.map((part, index) => (index % 2 === 0 ? escapeRegExp(part) : '(.*?)')).join('');
  const captures = new RegExp(`^${pattern}$`, 's').exec(code)?.slice(1);
  const values = captures?.map((capture, index): [string, string] => {
    const name = parts[2 * index + 1] ?? '';
    return name.startsWith('${')
      ? [name.slice(2, -1), writer.writeValue(textValue(capture))]
      : [name, capture];
  });
  return values?.every(([, value]) => isOneValue(value)) ? new Map(values) : undefined;
}

const listTemplates = ({ statements }: SeedRow): string[] =>
  statements.flatMap((each) => (each.role === 'action' ? each.step.code : each.subjects));

/** Undefined if an edit changed more than a cell. */
function readInputCells(
  { base, steps }: Candidate,
  row: SeedRow,
  writer: StepWriter,
): CellValues | undefined {
  if (base?.steps.length !== steps.length) return undefined;
  const values: CellValues = new Map();
  for (const [index, { binding = '', code }] of steps.entries()) {
    if (code === base.steps[index]?.code) continue;
    const cells = row.cells.has(binding)
      ? new Map([[binding, code]])
      : listTemplates(row)
          .map((template) => row.variable && matchTemplate(template, code, row.variable, writer))
          .find((match) => match && match.size > 0);
    if (!cells) return undefined;
    for (const [name, value] of cells) values.set(name, value);
  }
  return values;
}

/** What each assertion of the seed checks, as the variant's trial names it, and the cell that it is compared with. */
function listChecks({ seed, base, steps }: Candidate, row: SeedRow): { expression: string; cell?: string }[] {
  const ofSeed = seed.statements.filter((each) => each.role === 'assertion');
  return row.statements
    .filter((each) => each.role === 'assertion')
    .map(({ code = '', subjects }, index) => {
      const [subject = ''] = ofSeed[index]?.subjects ?? [];
      const isExpected = (name: string): boolean =>
        mentionsName(code, name) && !mentionsName(subjects.join(), name);
      return {
        expression: subject === base?.steps.at(-1)?.code ? (steps.at(-1)?.binding ?? '') : subject,
        cell: EQUALITY_ASSERTION.test(code) ? [...row.cells.keys()].find(isExpected) : undefined,
      };
    });
}

/** Undefined unless the seed's own assertions would hold for the variant, and would close the goals. */
export function planTableRow(
  candidate: Candidate,
  goals: AmplificationGoal[],
  results: TrialResults,
  writer: StepWriter,
): PlannedRow | undefined {
  const {
    base,
    seed: { row },
  } = candidate;
  const values = row && readInputCells(candidate, row, writer);
  if (!base || !values || !canCopyRow(row, candidate)) return undefined;
  const checks = listChecks(candidate, row);
  for (const { expression, cell } of checks) {
    if (cell === undefined) {
      if (!results.haveSameValue(candidate, base, expression)) return undefined;
      continue;
    }
    const expected = results.findValue(candidate, expression);
    if (!expected || flattenValue(expected).some(({ kind }) => kind === 'name')) return undefined;
    values.set(cell, writer.writeValue(expected));
  }
  const expectation = createExpectation(candidate, goals, results);
  const isChecked = (part: string): boolean =>
    checks.some(({ expression }) => part === expression || isPartOf(part, expression));
  return expectation.kind === 'asserts' &&
    expectation.assertions.every(({ expression }) => isChecked(expression))
    ? { values, writer }
    : undefined;
}

/** The row's text, with other code in each cell for which `rewrite` returns some. */
function renderRow(
  { span, cells }: SeedRow,
  text: string,
  rewrite: (cell: string) => string | undefined,
): string {
  const replacements = [...cells].flatMap(([name, { start, end }]): [Span, string][] => {
    const code = rewrite(name);
    return code === undefined ? [] : [[{ start: start - span.start, end: end - span.start }, code]];
  });
  return replaceSpans(text.slice(span.start, span.end), replacements, []).replaceAll('\r\n', '\n');
}

/** A property that the seed's row lacks goes first. */
function renderNewRow(row: SeedRow, text: string, values: CellValues): string {
  const added = [...values].filter(([name, code]) => !row.cells.has(name) && code !== 'undefined');
  return renderRow(row, text, (name) => values.get(name)).replace(/^\{(\s*)/, (brace, space: string) =>
    [brace, ...added.map(([name, code]) => `${name.replace(/.*\./, '')}: ${code},${space || ' '}`)].join(''),
  );
}

/**
 * Below the seed's row, since the rows of some tables build on each other. Undefined if a comment would then stand
 * beside another row.
 */
function insertRow({ span }: SeedRow, text: string, code: string): TextInsertion[] | undefined {
  const indentation = text.slice(text.lastIndexOf('\n', span.start) + 1, span.start);
  const [restOfLine = ''] = text.slice(span.end).split(/\r?\n/, 1);
  const startsLine = indentation.trim() === '';
  const comma = /^(,?)\s*((#|\/\/).*)?$/.exec(restOfLine)?.[1];
  if (startsLine && comma !== undefined) {
    const line = insertLinesAfter(text, span.end, [`${indentation}${code}${comma}`]);
    return comma ? [line] : [{ offset: span.end, text: ',' }, line];
  }
  return /#|\/[/*]/.test(restOfLine) ? undefined : [{ offset: span.end, text: `, ${code}` }];
}

/** The strings that the test's statements do not read. They describe their own row, so a new row cannot copy them. */
function listUnreadStringCells({ cells, statements }: SeedRow, text: string): string[] {
  const code = statements.map((each) => (each.role === 'action' ? each.step.code : each.code)).join('\n');
  return [...cells].flatMap(([name, { start }]) =>
    /['"`]/.test(text.charAt(start)) && !mentionsName(code, name) ? name : [],
  );
}

function canCopyRow(row: SeedRow, { seed, file: { text, context } }: Candidate): boolean {
  return (
    ROW_PUNCTUATION.test(renderRow(row, text, () => '')) &&
    insertRow(row, text, '') !== undefined &&
    listUnreadStringCells(row, text).every((name) => TITLE_CELL.test(name)) &&
    (containsSpan(seed.span, row.span) || !isImportedByTests(context.file, context.project))
  );
}

export async function toTableRowTest(
  candidate: Candidate,
  { values, writer }: PlannedRow,
  goals: AmplificationGoal[],
  results: TrialResults,
  region: ProbedRegion,
): Promise<CandidateTest> {
  const { seed, file } = candidate;
  const { context } = file;
  const expectation = createExpectation(candidate, goals, results);
  const title = await createTitle(candidate, expectation, goals, results.getRecord(candidate), region);
  const readRow = (row: SeedRow | undefined, text: string): string | undefined =>
    row && text.slice(row.span.start, row.span.end);
  return {
    file: context.file,
    gaps: goals.map(({ gap }) => gap),
    missesFaults: missesFaults(candidate, goals, results),
    tableTest: seed.name,
    async addTo(text) {
      const name = `a row of ${seed.name}`;
      // Other tests may have been added above the table meanwhile.
      const { row } =
        (await readSeeds({ text, context })).find(
          (each) => each.name === seed.name && readRow(each.row, text) === readRow(seed.row, file.text),
        ) ?? {};
      // The proof then drops it.
      if (!row) return { name, text };
      const cells = new Map(values);
      for (const cell of listUnreadStringCells(row, text))
        cells.set(cell, writer.writeValue(textValue(title)));
      const [test, ...others] = insertRow(row, text, renderNewRow(row, text, cells)) ?? [];
      return {
        name,
        text: test ? applyInsertions(text, toEdits({ name, imports: others, test }, text, text)) : text,
      };
    },
  };
}
