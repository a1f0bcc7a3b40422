// Names new JavaScript and TypeScript test files so that the runners collect them.
import path from 'node:path/posix';
import type { TestFileNaming } from '../../shared/test-writing/test-writing-support';
import { COMPONENT_FILE } from '../components/blocks';

const TEST_FILE_PATTERN = /[._-](test|spec)\.[cm]?[jt]sx?$/;
/** Test folders also hold helpers, so a file in one counts only if it defines a test. */
const TEST_FOLDER_PATTERN = /(^|\/)(__tests__\/.*|test\/[^/]*)(?<!\.d|-d)\.[cm]?[jt]sx?$/;
const TEST_DEFINITION_PATTERN = /^\s*(await )?(describe|suite|test|it)[.(]/m;

export const javascriptTestFileNaming: TestFileNaming = {
  isTestFile: (file, project) =>
    TEST_FILE_PATTERN.test(file) ||
    (TEST_FOLDER_PATTERN.test(file) && TEST_DEFINITION_PATTERN.test(project.readText(file) ?? '')),
  getDefaultPath: (stem, extension) => `test/${stem}.test${extension.replace(COMPONENT_FILE, '.js')}`,
  getNewFilePath({ preferredFolder, prefix, stem, suffix, sourceFile, existingTestFiles }) {
    const needsJsx =
      sourceFile.endsWith('x') && existingTestFiles.some((file) => file.endsWith(`${suffix}x`));
    return path.join(preferredFolder, `${prefix}${stem}${suffix}${needsJsx ? 'x' : ''}`);
  },
  getPinnedFileName: (stem, { prefix, suffix }) => `${prefix}${stem}.pinned${suffix}`,
};
