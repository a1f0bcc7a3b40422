// Makes the mutants that only a proof uses, for a branch and for code in which a verification finds nothing to mutate.
import type { Node } from 'web-tree-sitter';
import { querySyntax } from '../../languages/registry';
import type { ProofSyntax } from '../../languages/test-proof/proof-syntax';
import { findProofSyntax } from '../../languages/test-proof/registry';
import type { Mutant } from '../../model/mutant';
import type { Span } from '../../model/positions';
import type { Branch, Statement } from '../../model/statement';
import type { OutlinedSource } from './probed-region';
import { spanRunsOnlyIfTaken } from '../verify/coverage/coverage-sites';

const THROWING_STATEMENT = /^(raise|throw)_statement$/;
const TEMPLATE_OUTPUT = /^template (text|expression|include)$/;
const TEMPLATE_CONDITION = /(?<=\b(el)?if\s).*?(?=\s*[-+]?\S\S$)/s;
const CONDITION_OUTCOME = /^(filter )?(true|false)$/;
const NOT_A_VALUE = /block|pair|parameters|ERROR/;

function createMutant(
  { file, lines }: OutlinedSource,
  span: Span,
  replacement: string,
  hint: string,
): Mutant {
  const original = lines.text.slice(span.start, span.end);
  const id = [file, span.start, span.end, replacement].join(':');
  return { id, file, span, range: lines.toRange(span), original, replacement, hint, tests: [] };
}

function listReplacements({ category, children }: Statement, syntax: ProofSyntax | undefined): string[] {
  if (children.length > 0) return [];
  if (!syntax) return TEMPLATE_OUTPUT.test(category) ? [''] : [];
  // Without its guard, the code that follows often crashes, which is no assertion.
  if (THROWING_STATEMENT.test(category)) return [syntax.emptyStatement, syntax.returnStatement];
  return category.endsWith('_statement') && category !== 'pass_statement' ? [syntax.emptyStatement] : [];
}

/** Takes out a statement that has none inside it. */
export function removeStatement(statement: Statement, source: OutlinedSource): Mutant[] {
  return listReplacements(statement, findProofSyntax(source.file)).map((replacement) =>
    createMutant(source, statement.span, replacement, 'Assert on the effect of this statement.'),
  );
}

function isValue(root: Node, { start, end }: Span): boolean {
  const node = root.namedDescendantForIndex(start, end);
  return node?.startIndex === start && node.endIndex === end && !NOT_A_VALUE.test(node.type);
}

/** A mutant that differs from the original only when the branch is taken: the branch is skipped, or loses its value. */
export async function disableBranch(branch: Branch, source: OutlinedSource): Promise<Mutant[]> {
  const { span, name, condition } = branch;
  const original = source.lines.text.slice(span.start, span.end);
  const create = (replacement: string): Mutant[] =>
    replacement === original
      ? []
      : [createMutant(source, span, replacement, `Assert on what happens when ${condition}.`)];
  const isCondition = CONDITION_OUTCOME.test(name) && !spanRunsOnlyIfTaken(branch);
  const forcedValue = name.endsWith('false');

  const syntax = findProofSyntax(source.file);
  if (!syntax) {
    return isCondition ? create(original.replace(TEMPLATE_CONDITION, forcedValue ? 'True' : 'False')) : [];
  }
  if (!(await querySyntax(source.file, source.lines.text, (_language, root) => isValue(root, span))))
    return [];
  if (isCondition) return create(syntax.forceCondition(original, forcedValue));
  return spanRunsOnlyIfTaken(branch) ? create(syntax.emptyValue) : [];
}
