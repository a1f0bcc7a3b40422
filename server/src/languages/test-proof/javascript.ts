// The JavaScript syntax that the proof of a proposed test needs.
import MagicString from 'magic-string';
import { escapeRegExp } from '../../model/strings';
import { HIT_PLACEHOLDER } from '../javascript/analysis/probe-placement';
import { javascriptLanguage } from '../javascript/language';
import { applyMutation, type ProofSyntax } from './proof-syntax';

const SOURCE_INSPECTION =
  /(\.([cm]?[jt]sx?|vue|svelte)|\/[\w-]+)\?raw(?=['"`])|Function\.prototype\.toString/;

function findFunctionText(testCode: string, functionName: string): string | undefined {
  const name = escapeRegExp(functionName);
  // A variable of the same name holds a result, as in `const total = cart.total()`.
  const isVariable = new RegExp(`\\b(const|let|var) ${name}\\b`).test(testCode);
  const reference = `(?<![\\w$.])([\\w$]+\\.)${isVariable ? '+' : '*'}${name}`;
  return new RegExp(`${reference}\\.toString\\(\\)|String\\(${reference}\\)|\\$\\{${reference}\\}`).exec(
    testCode,
  )?.[0];
}

export const javascriptProofSyntax: ProofSyntax = {
  findSourceInspection: (testCode, functionNames) =>
    SOURCE_INSPECTION.exec(testCode)?.[0] ??
    functionNames.map((name) => findFunctionText(testCode, name)).find(Boolean),

  emptyStatement: '{}',
  returnStatement: 'return;',
  emptyValue: 'undefined',
  forceCondition: (condition, value) => `(${condition}) ${value ? '|| true' : '&& false'}`,

  writeBothVersions(root, text, mutation, isMutantOn) {
    const placement = javascriptLanguage.mutation?.placeSwitch(root, mutation);
    if (placement?.kind !== 'text') return isMutantOn ? applyMutation(text, mutation) : text;
    // With a plain `true` or `false`, a compiler may drop the other version.
    const condition = isMutantOn ? '[0].length' : '[].length';
    const edited = new MagicString(text);
    for (const { span, before, after } of placement.wraps) {
      edited.appendLeft(span.start, before.replace(HIT_PLACEHOLDER, condition)).prependRight(span.end, after);
    }
    return edited.toString();
  },
};
