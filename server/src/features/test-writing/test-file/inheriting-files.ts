// Finds the test files that depend on another: those that extend its classes, and those that import it.
import path from 'node:path/posix';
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

export function isImportedByTests(file: string, project: ProjectFiles): boolean {
  const importLine = new RegExp(`\\b(import|from|require)\\b.*${toWholeWordPattern(path.parse(file).name)}`);
  const { testFiles } = getTestWriting(file);
  return project.paths.some(
    (other) =>
      other !== file &&
      testFiles.isTestFile(other, project) &&
      importLine.test(project.readText(other) ?? ''),
  );
}
