export type LanguageId = 'python' | 'javascript';

export type Framework = 'pytest' | 'unittest' | 'vitest' | 'jest' | 'mocha' | 'node:test';

export const languageOfFramework = (framework: Framework): LanguageId =>
  framework === 'pytest' || framework === 'unittest' ? 'python' : 'javascript';

/** Whether a run can be limited to some of its test files. */
export function takesFiles(framework: Framework | undefined): boolean {
  return framework === 'pytest' || framework === 'vitest' || framework === 'jest';
}

/** `name` is the full name within the file, and is empty for the file as a whole. */
export interface TestId {
  file: string;
  name: string;
}

export function testLabel({ file, name }: TestId): string {
  return [file, name].filter(Boolean).join('::');
}

export function filesOf(tests: TestId[]): string[] {
  return [...new Set(tests.map(({ file }) => file))];
}
