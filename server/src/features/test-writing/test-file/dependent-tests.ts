// Finds the test files that depend on another: those that extend its classes, and those that import it.
import path from 'node:path/posix';
import type { ProjectFiles } from '../../../model/project-files';
import { toWholeWordPattern } from '../../../model/strings';
import { getTestWriting } from '../../function-analysis/get-test-writing';

function listOtherTestFiles(file: string, pattern: RegExp, project: ProjectFiles): string[] {
  const { testFiles } = getTestWriting(file);
  return project.paths.filter(
    (other) =>
      other !== file && testFiles.isTestFile(other, project) && pattern.test(project.readText(other) ?? ''),
  );
}

/** `text` is that of `file`. */
export function listInheritingFiles(file: string, text: string, project: ProjectFiles): string[] {
  const classes = text.match(/(?<=^class )\w+/gm) ?? [];
  if (classes.length === 0) return [];
  const subclass = new RegExp(`^class \\w+\\([^)]*(${classes.map(toWholeWordPattern).join('|')})`, 'm');
  return listOtherTestFiles(file, subclass, project);
}

export function isImportedByTests(file: string, project: ProjectFiles): boolean {
  const importLine = new RegExp(`\\b(import|from|require)\\b.*${toWholeWordPattern(path.parse(file).name)}`);
  return listOtherTestFiles(file, importLine, project).length > 0;
}
