// Finds the test files that run the tests of another, because their classes extend its classes.
import type { ProjectFiles } from '../../../model/project-files';
import { toWholeWordPattern } from '../../../model/strings';
import { getTestWriting } from '../../function-analysis/get-test-writing';

/** `text` is that of `file`. */
export function listInheritingFiles(file: string, text: string, project: ProjectFiles): string[] {
  const classes = text.match(/(?<=^class )\w+/gm) ?? [];
  if (classes.length === 0) return [];
  const subclass = new RegExp(`^class \\w+\\([^)]*(${classes.map(toWholeWordPattern).join('|')})`, 'm');
  const { testFiles } = getTestWriting(file);
  return project.paths.filter(
    (other) =>
      other !== file && testFiles.isTestFile(other, project) && subclass.test(project.readText(other) ?? ''),
  );
}
