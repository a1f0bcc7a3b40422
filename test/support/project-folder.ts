// Describes a folder of a project in memory as the detection of suites sees it.
import type { Interpreter } from '../../server/src/execution/runners/python/interpreter';
import type { ProjectFolder } from '../../server/src/execution/runners/runner-spec';
import { filterTestFiles } from '../../server/src/execution/runners/suite-finder';
import type { LanguageId } from '../../server/src/model/test';
import { ProjectLayout } from '../../server/src/workspace/files/project-layout';
import { createMemoryProject } from './memory-project';

interface FolderOptions {
  folder?: string;
  base?: Record<string, string>;
  python?: Interpreter;
}

export function describeProjectFolder(
  language: LanguageId,
  texts: Record<string, string>,
  { folder = '.', base = texts, python }: FolderOptions = {},
): ProjectFolder {
  const project = createMemoryProject(texts);
  const layout = new ProjectLayout(language, project);
  const files = layout.filesByProject.get(folder) ?? [];
  return {
    folder,
    project,
    base: createMemoryProject(base),
    findProjectFolder: (file) => layout.findProjectFolder(file),
    files,
    testFiles: filterTestFiles(files, folder),
    python,
  };
}
