// Renders values as Python source code.
import type { NameValue } from '../../../model/runtime/value';
import {
  type CodeDialect,
  renderStringLiteral,
  renderWithRepetitions,
} from '../../shared/test-writing/render-code';

function escapeCodePoint(codePoint: number): string {
  const hex = codePoint.toString(16);
  if (codePoint < 0x100) return `\\x${hex.padStart(2, '0')}`;
  if (codePoint < 0x10000) return `\\u${hex.padStart(4, '0')}`;
  return `\\U${hex.padStart(8, '0')}`;
}

export const detectQuote = (example: string): string =>
  example.split("'").length > example.split('"').length ? "'" : '"';

export function createDialect(quote: string, reference: (name: NameValue) => string): CodeDialect {
  const renderString = (value: string): string => renderStringLiteral(value, quote, escapeCodePoint);
  return {
    renderLiteral(value) {
      switch (value.kind) {
        case 'boolean':
          return value.value ? 'True' : 'False';
        case 'number':
          if (value.isFloat) return String(value.value).replace(/^-?\d+$/, '$&.0');
          return String(value.value);
        case 'text':
          return value.isBytes
            ? `b${renderString(value.value).replace(/[^ -~]/g, (byte) => escapeCodePoint(byte.charCodeAt(0) & 0xff))}`
            : renderWithRepetitions(value.value, renderString, (letter, count) => `${letter} * ${count}`);
        default:
          return value.kind === 'code' ? value.text : 'None';
      }
    },
    renderCollection(kind, items) {
      if (kind === 'set' && items.length === 0) return 'set()';
      if (kind === 'tuple') return { open: '(', items, close: items.length === 1 ? ',)' : ')' };
      return kind === 'list' ? { open: '[', items, close: ']' } : { open: '{', items, close: '}' };
    },
    renderKey: () => undefined,
    renderReference: reference,
    constructorPrefix: '',
    renderAssignment: (owner, member, value) => ({
      open: 'setattr(',
      items: [owner, renderString(member), value],
      close: ')',
    }),
    renderArgumentSuffix: () => '',
  };
}
