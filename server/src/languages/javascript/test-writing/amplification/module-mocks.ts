// Sets up the functions of an automatically mocked module, which return nothing until a test gives them a result.
import { escapeRegExp } from '../../../../model/strings';
import type {
  NewStep,
  TestFileSyntax,
} from '../../../shared/test-writing/amplification/amplification-support';
import { mentionsName } from '../../../shared/test-writing/amplification/seed-syntax';
import type { TestStep } from '../../../shared/test-writing/amplification/test-variant';
import { toLibraryName } from './testing-library';

const AUTOMATIC_MOCK = /\b(vi|jest)\.mock\(['"]([^'"]+)['"]\)/g;
const MOCK_RESULT = /\.mock(Resolved|Return)Value(Once)?\(.*/s;

/** The names that the source imports from a module of this name. The test may spell its path differently. */
function listImportedNames(source: string, specifier: string): string[] {
  const name = escapeRegExp(specifier.replace(/.*\//, ''));
  return (
    new RegExp(`import \\{([^}]*)\\} from ['"][^'"]*${name}['"]`).exec(source)?.[1]?.match(/[\w$]+/g) ?? []
  );
}

/** Each function that `code` calls, and the file does not set up, may get a result that `steps` give to another. */
export function copyMockResults(
  { text, context }: TestFileSyntax,
  steps: TestStep[],
  code: string,
): NewStep[] {
  if (steps.some(({ binding }) => binding?.endsWith('Mock'))) return [];
  const source = context.project.readText(context.sourceFile) ?? '';
  const results = steps.flatMap((step) => MOCK_RESULT.exec(step.code)?.[0] ?? []);
  return [...text.matchAll(AUTOMATIC_MOCK)].flatMap(([, mockApi = '', specifier = '']) =>
    listImportedNames(source, specifier)
      .filter((name) => code.includes(`${name}(`) && !mentionsName(text, name))
      .sort((a, b) => code.indexOf(`${b}(`) - code.indexOf(`${a}(`))
      .flatMap((name) =>
        results.map((result): NewStep => ({
          kind: 'expression',
          binding: `${name}Mock`,
          code: `${mockApi}.mocked(${name})${result}`,
          needs: [toLibraryName(name, specifier)],
        })),
      ),
  );
}
