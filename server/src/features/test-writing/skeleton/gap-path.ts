// Describes the path through a function on which a gap lies. A branch and the statements that it leads to share one.
import type { Node } from 'web-tree-sitter';
import { querySyntax } from '../../../languages/registry';
import { describePathConditions, findThrownError } from '../../../languages/shared/analysis/path-conditions';
import { findEmbeddedCode } from '../../../languages/shared/syntax/embedded-code';
import { findDescendants, getAncestors, getField } from '../../../languages/shared/syntax/nodes';
import type { TestSubject } from '../../../languages/shared/test-writing/test-subject';
import { containsSpan, LineIndex, type Span } from '../../../model/positions';
import { flattenStatements, type Statement } from '../../../model/statement';
import { getTestWriting } from '../../function-analysis/get-test-writing';
import type { TestGap } from '../../function-analysis/test-gap';
import { analyzeGap, describeTestGoal, type GapContext, listGapConditions } from '../gap-context';
import type { CodePath } from './code-path';

const ROUTE_DECLARATION = /^@?[\w.]+\(\s*['"`]\//;
const REQUEST_PARAMETER = /^_?req(uest)?$/;

export interface GapPath extends GapContext, CodePath {
  title: string;
  comments: string[];
  /** The other public functions, methods and constructors of the gap's file. */
  neighbors: TestSubject[];
  isRequestHandler: boolean;
}

const negate = (condition: string): string =>
  condition.replace(/(true|false)$/, (value) => String(value === 'false'));

/** For a branch of an `if`, a loop or a `switch`: the conditions, in the words that the statements behind it have. */
function describeHeaderBranch(marked: Node, arm: string): string[] | undefined {
  const header = getAncestors(marked).find(({ type }) => /_(statement|clause)$|^switch_[cd]/.test(type));
  const body = getField(header, 'consequence') ?? getField(header, 'body');
  if (!header || !body) return undefined;
  const conditions = describePathConditions(body);
  if (/^(loop body$|case |default$)/.test(arm)) return conditions;
  // A ternary inside a header has branches of the same names.
  const tested = getField(header, 'condition');
  if (!tested || ![marked.text, `(${marked.text})`].includes(tested.text)) return undefined;
  if (arm === 'true') return conditions;
  return arm === 'false' ? [...conditions.slice(0, -1), ...conditions.slice(-1).map(negate)] : undefined;
}

/** The conditions under which a component renders the markup at `span`. The syntax tree has only its scripts. */
function describeMarkupConditions(statements: Statement[], span: Span): string[] {
  return flattenStatements(statements)
    .filter(({ children }) => children.some((child) => containsSpan(child.span, span)))
    .flatMap(({ branches }) => branches)
    .filter((branch) => branch.name === 'element' && !containsSpan(branch.span, span))
    .map(({ condition }) => condition);
}

/** The error at the end of the path, if no further condition stands between `node` and that error. */
function findErrorOnPath(node: Node, conditions: string[]): string | undefined {
  const scope = getAncestors(node).find(({ type }) => /function|method/.test(type)) ?? node.tree.rootNode;
  const throwing = findDescendants(scope, ['raise_statement', 'throw_statement']).find(
    (statement) =>
      statement.endIndex > node.startIndex &&
      [...new Set(describePathConditions(statement))].join() === conditions.join(),
  );
  return throwing && findThrownError(throwing);
}

/** `text` is the text of the gap's file. */
export async function analyzeGapPath(gap: TestGap, text: string): Promise<GapPath> {
  const context = await analyzeGap(gap, text);
  const { subject } = context;
  const lines = new LineIndex(text);
  const start = lines.toOffset(gap.range.start);
  return querySyntax(gap.file, text, (language, root) => {
    const end = lines.toOffset(gap.range.end);
    const node = root.namedDescendantForIndex(start, end) ?? root;
    const outline =
      findEmbeddedCode(root) && language.buildOutline(root, { file: gap.file, lines, exclusions: [] });
    const markupConditions = describeMarkupConditions(outline?.statements ?? [], { start, end });
    const branchConditions = gap.code === 'untaken-branch' ? describeHeaderBranch(node, gap.arm) : undefined;
    const conditions = [
      ...new Set([...markupConditions, ...(branchConditions ?? listGapConditions(gap, context.conditions))]),
    ];
    const inner = subject.inner ?? [subject.name, subject.member].filter(Boolean).join('.');
    const goal = describeTestGoal(
      gap.code === 'surviving-mutant' ? gap : { ...gap, code: 'uncovered-statement' },
      {
        ...context,
        subject: { ...subject, inner },
        conditions,
      },
    );
    return {
      ...context,
      ...goal,
      place: `${gap.file} ${inner}`,
      start,
      conditions,
      throws: context.throws ?? findErrorOnPath(node, conditions),
      neighbors: getTestWriting(gap.file)
        .findTraceableFunctions(root)
        .flatMap((other) => other.subject ?? []),
      isRequestHandler:
        REQUEST_PARAMETER.test(subject.parameters[0]?.name ?? '') ||
        getAncestors(node).some((outer) => outer.parent && ROUTE_DECLARATION.test(outer.text)),
    };
  });
}
