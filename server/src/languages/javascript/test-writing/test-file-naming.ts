// Names new JavaScript and TypeScript test files so that the runners collect them.
import path from 'node:path/posix';
import type { TestFileNaming } from '../../shared/test-writing/test-writing-support';
import { COMPONENT_FILE } from '../components/blocks';
import { readPackageJson } from '../project/package-json';

const TEST_FILE_PATTERN = /[._-](test|spec)\.[cm]?[jt]sx?$/;
/** Test folders also hold helpers, so a file in one counts only if it defines a test. */
const TEST_FOLDER_PATTERN = /(^|\/)(__tests__\/.*|test\/[^/]*)(?<!\.d|-d)\.[cm]?[jt]sx?$/;
const TEST_DEFINITION_PATTERN = /^\s*(await )?(describe|suite|test|it)[.(]/m;
/** A test of Playwright or Cypress is no example for one of the unit suite. */
const BROWSER_TEST_PATTERN =
  /['"]@playwright\/test['"]|\bcy\.(visit|get)\(|\basync \(\{[^}]*\b\w*[pP]age\b[^}]*\}\) =>/;

export const javascriptTestFileNaming: TestFileNaming = {
  isTestFile(file, project) {
    if (!TEST_FILE_PATTERN.test(file) && !TEST_FOLDER_PATTERN.test(file)) return false;
    const text = project.readText(file) ?? '';
    return (
      (TEST_FILE_PATTERN.test(file) || TEST_DEFINITION_PATTERN.test(text)) && !BROWSER_TEST_PATTERN.test(text)
    );
  },
  isPackageRoot: (folder, project) => readPackageJson(folder, project).name !== undefined,
  getDefaultPath: (stem, extension) => `test/${stem}.test${extension.replace(COMPONENT_FILE, '.js')}`,
  getNewFilePath({ preferredFolder, prefix, stem, suffix, sourceFile, existingTestFiles }) {
    const needsJsx =
      sourceFile.endsWith('x') && existingTestFiles.some((file) => file.endsWith(`${suffix}x`));
    return path.join(preferredFolder, `${prefix}${stem}${suffix}${needsJsx ? 'x' : ''}`);
  },
  getPinnedFileName: (stem, { prefix, suffix }) => `${prefix}${stem}.pinned${suffix}`,
};
