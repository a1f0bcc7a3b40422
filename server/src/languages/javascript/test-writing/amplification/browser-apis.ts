// Writes stand-ins for the browser APIs that components often use, and that jsdom lacks.
import type { NewStep } from '../../../shared/test-writing/amplification/amplification-support';
import type { TestStep } from '../../../shared/test-writing/amplification/test-variant';
import { toLibraryName } from './testing-library';

const MISSING_API = /\b(IntersectionObserver|ResizeObserver|matchMedia) is not (defined|a function)/;
const STUBBED_API =
  /(?<=^vi\.stubGlobal\(.|^Object\.assign\(globalThis, \{ )(IntersectionObserver|ResizeObserver|matchMedia)/;

/** Undefined unless `error` says that such an API is missing. */
export function stubMissingApi(
  error: string,
  mockApi: 'vi' | 'jest',
  quote: (text: string) => string,
): NewStep | undefined {
  const name = MISSING_API.exec(error)?.[1];
  if (!name) return undefined;
  const mock = `${mockApi}.fn()`;
  const stub =
    name === 'matchMedia'
      ? `() => ({ matches: false, addEventListener: ${mock}, removeEventListener: ${mock} })`
      : `class { observe = ${mock}; unobserve = ${mock}; disconnect = ${mock} }`;
  return mockApi === 'vi'
    ? {
        kind: 'expression',
        code: `vi.stubGlobal(${quote(name)}, ${stub})`,
        needs: [toLibraryName('vi', 'vitest')],
      }
    : { kind: 'expression', code: `Object.assign(globalThis, { ${name}: ${stub} })` };
}

/** Otherwise a later trial would pass without a stand-in of its own. */
export function renderStubRemoval(steps: TestStep[]): string {
  return steps
    .flatMap(({ code }) => STUBBED_API.exec(code)?.[0] ?? [])
    .map((name) => `delete globalThis.${name};`)
    .join('');
}
