// Lists the branches of a template's `if` and `for` tags, and of Jinja's inline `if`.
import { TEMPLATE_SITES } from '../../model/runtime/framework-protocol';
import type { Branch, HookProbePlacement } from '../../model/statement';
import { abbreviateCode } from '../shared/syntax/nodes';
import type { TemplateBlock, TemplateClause } from './parse-template';
import { getBracketStep, splitCode, type TemplateTag } from './tokenize-template';

export const placeAt = (...sites: string[]): HookProbePlacement => ({ kind: 'hook', sites });

export const isConditionTag = ({ name }: TemplateTag): boolean => name === 'if' || name === 'elif';

const quoteArguments = ({ code, name }: TemplateTag): string =>
  `\`${abbreviateCode(code.slice(name.length).trim())}\``;

function createBranch({ span }: TemplateTag, name: string, condition: string, site: string): Branch {
  return { name, condition, span, conditionalStart: span.start, placement: placeAt(site) };
}

function listOutcomes(tag: TemplateTag, index: number, subject: string): Branch[] {
  return [true, false].map((outcome) =>
    createBranch(
      tag,
      String(outcome),
      `${subject} is ${String(outcome)}`,
      TEMPLATE_SITES.outcome(tag.number, index, outcome),
    ),
  );
}

export function listClauseBranches({ tag, body }: TemplateClause, { clauses, end }: TemplateBlock): Branch[] {
  if (isConditionTag(tag)) {
    // No test can make a constant come out the other way.
    const constant = /^\w+\s+(true|false)$/i.exec(tag.code)?.[1]?.toLowerCase();
    return listOutcomes(tag, 0, quoteArguments(tag)).filter(({ name }) => !constant || name === constant);
  }
  if (tag.name !== 'for') return [];
  const loop = `the loop ${quoteArguments(tag)}`;
  const { after } = TEMPLATE_SITES;
  return [
    ...(body.length > 0 ? [createBranch(tag, 'loop body', `${loop} has an item`, after(tag.number))] : []),
    ...clauses
      .slice(1)
      .map((empty) => createBranch(tag, 'empty', `${loop} has no item`, after(empty.tag.number))),
    createBranch(tag, 'loop end', `${loop} is rendered to its end`, after(end.number)),
  ];
}

/** The words next to `index` in one direction, up to a bracket or a comma of the expression around it. */
function takeOperand(words: string[], index: number, direction: 1 | -1): string[] {
  const taken: string[] = [];
  for (let at = index + direction, depth = 0; at >= 0 && at < words.length; at += direction) {
    const word = words[at] ?? '';
    depth += direction * getBracketStep(word);
    if (depth < 0 || (depth === 0 && word === ',')) break;
    taken.push(word);
  }
  return direction > 0 ? taken : taken.reverse();
}

function joinWords(words: string[]): string {
  const isTight = (word: string, index: number): boolean =>
    index === 0 || /^[.,|()[\]]$/.test(word) || /^[.|([]$/.test(words[index - 1] ?? '');
  return words.map((word, index) => (isTight(word, index) ? word : ` ${word}`)).join('');
}

/** The outcomes of each `if` within a Jinja tag or expression, which includes the filter of a loop. */
export function listInlineBranches(tag: TemplateTag): Branch[] {
  const words = splitCode(tag.code);
  const isKeyword = (index: number): boolean =>
    index > 0 && words[index] === 'if' && words[index - 1] !== '.';
  return [...words.keys()].filter(isKeyword).flatMap((at, index) => {
    const rest = takeOperand(words, at, 1);
    const condition = rest.includes('else') ? rest.slice(0, rest.indexOf('else')) : rest;
    const normalizedSyntax = [...takeOperand(words, at, -1), 'if', ...rest].join(' ');
    const subject = `\`${abbreviateCode(joinWords(condition))}\``;
    return listOutcomes(tag, index + Number(isConditionTag(tag)), subject).map((branch) => ({
      ...branch,
      normalizedSyntax: `${branch.name} ${normalizedSyntax}`,
    }));
  });
}
