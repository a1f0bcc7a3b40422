// Removes a skeleton that a proven test has replaced, unless the user has edited it.
import type { Node } from 'web-tree-sitter';
import { querySyntax } from '../../../languages/registry';
import { findDescendants, getNamedChildren } from '../../../languages/shared/syntax/nodes';
import { removeTestFromSource } from '../../../languages/shared/test-audit/remove-test';
import { usesName } from '../../../languages/shared/test-writing/unique-names';
import { toWholeWordPattern } from '../../../model/strings';
import { getTestWriting } from '../../function-analysis/get-test-writing';
import type { SkeletonPlan } from './skeleton-plan';

/** Tests that were added since the skeleton may be nearer than the one that it was made from. */
const MAX_TEMPLATES_TRIED = 30;

/** Leaves out what a formatter changes, the line in the first comment, and the number that makes a name unique. */
function normalizeSkeleton(text: string): string {
  return text
    .replace(/(Reach .*?):\d+/, '$1')
    .replace(/(\bdef \w+?)(?:_\d+)*\(/, '$1(')
    .replace(/(?: \d+)*(?=['"],\s*(async )?\()/, '')
    .replaceAll("'", '"')
    .replace(/[\s;]|,(?=\s*[)\]}])/g, '');
}

/** A skeleton is unedited if it would be written the same again. */
function isUnedited({ basis = '', draft, templates }: SkeletonPlan, root: Node, skeleton: string): boolean {
  const normalized = normalizeSkeleton(skeleton);
  return [...templates.slice(0, MAX_TEMPLATES_TRIED), undefined].some((template) => {
    const { test } = getTestWriting(draft.file).renderTest(root, basis, { ...draft, template });
    return normalizeSkeleton(test.text) === normalized;
  });
}

/** Removes each import of a single name that only the skeleton used. */
function removeUnusedImports(root: Node, text: string, skeleton: string): string {
  const statements = getNamedChildren(root);
  const isUnused = (statement: Node): boolean => {
    const list = statement.childForFieldName('module_name') ? statement.namedChildren.slice(1) : [statement];
    const names = list.flatMap((item) => (item ? findDescendants(item, ['identifier']) : []));
    const name = names.length === 1 ? names[0]?.text : undefined;
    return (
      name !== undefined &&
      new RegExp(toWholeWordPattern(name)).test(skeleton) &&
      !statements.some((other) => other.id !== statement.id && usesName(other, name))
    );
  };
  return statements
    .filter((statement) => statement.type.startsWith('import_') && isUnused(statement))
    .reduceRight((edited, { startIndex, endIndex }) => {
      const above = edited.slice(0, startIndex);
      const below = edited.slice(endIndex).replace(/^\r?\n/, '');
      const startsGroup = /^$|\n\r?\n$/.test(above);
      return above + (startsGroup ? below.replace(/^\r?\n/, '') : below);
    }, text);
}

/** The test file without the path's skeleton. Undefined if it has none to remove, or would be left without a test. */
export async function removeSkeleton(plan: SkeletonPlan): Promise<string | undefined> {
  const { basis: text, existing, draft } = plan;
  if (text === undefined || !existing) return undefined;
  const skeleton = text.slice(existing.span.start, existing.span.end);
  const rest = await querySyntax(draft.file, text, (_language, root) =>
    isUnedited(plan, root, skeleton) ? removeTestFromSource(root, text, existing.span) : undefined,
  );
  return (
    rest && querySyntax(draft.file, rest, (_language, root) => removeUnusedImports(root, rest, skeleton))
  );
}
