// Renders values as JavaScript source code.
import type { NameValue } from '../../../model/runtime/value';
import type { InputArgument } from '../../shared/test-writing/test-input';
import {
  wrapFragment,
  type CodeDialect,
  renderStringLiteral,
  renderWithRepetitions,
} from '../../shared/test-writing/render-code';

export function renderJavaScriptString(text: string, preferred: string): string {
  return renderStringLiteral(text, preferred, (codePoint) =>
    codePoint < 0x10000 ? `\\u${codePoint.toString(16).padStart(4, '0')}` : `\\u{${codePoint.toString(16)}}`,
  );
}

/** The cast that makes an argument pass a type check. */
export function renderCast({ value, isForeign }: InputArgument): string {
  const type = isForeign ? 'never' : value.kind === 'map' && value.castTo;
  return type ? ` as ${type}` : '';
}

export function createDialect(
  quote: (text: string) => string,
  reference: (name: NameValue) => string,
  isTyped = false,
): CodeDialect {
  return {
    renderLiteral(value) {
      if (value.kind === 'text') {
        return renderWithRepetitions(value.value, quote, (letter, count) => `${letter}.repeat(${count})`);
      }
      if (value.kind === 'code') return value.text;
      return 'value' in value ? String(value.value) : 'undefined';
    },
    renderCollection(kind, items) {
      if (kind !== 'map') return { open: '[', items, close: ']' };
      return items.length > 0 ? { open: '{ ', items, close: ' }' } : '{}';
    },
    renderKey: (key) => (key.kind === 'text' && /^[a-z_$][\w$]*$/i.test(key.value) ? key.value : undefined),
    renderReference: reference,
    constructorPrefix: 'new ',
    renderAssignment: (owner, member, value) => wrapFragment(`(${owner}.${member} = `, value, ')'),
    renderArgumentSuffix: (argument) => (isTyped ? renderCast(argument) : ''),
  };
}
