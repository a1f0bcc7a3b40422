// Finds page objects and other helpers that lie in Playwright's `testDir`, and that only its tests use.
import path from 'node:path/posix';
import { detectLanguage } from '../../languages/detect-language';
import { isInsideFolder, type ProjectFiles } from '../../model/project-files';
import { ImportGraph } from '../imports/import-graph';
import { looksLikeTest } from './path-patterns';
import { findUses } from './source-usage';

const SETTINGS_FILE = /(^|\/)playwright\.([\w-]+\.)?config\.\w+$/;
const TEST_FOLDER_SETTING = /\btestDir:\s*['"]([^'"]+)/g;
const RUNNER_IMPORT = /['"]@?playwright\/test['"]/;

function listTestFolders(project: ProjectFiles): string[] {
  return project.paths
    .filter((file) => SETTINGS_FILE.test(file))
    .flatMap((file) =>
      [...(project.readText(file) ?? '').matchAll(TEST_FOLDER_SETTING)].map(([, folder = '']) =>
        path.join(file, '..', folder, '.'),
      ),
    );
}

export async function findPlaywrightHelpers(files: string[], project: ProjectFiles): Promise<Set<string>> {
  const folders = listTestFolders(project);
  // Where the tests lie among the source, as with `testDir: '.'`, the folder says nothing about a file.
  const isInTestDir = (file: string): boolean =>
    folders.some((folder) => !/(^|\/)(\.|src|lib|app)$/.test(folder) && isInsideFolder(file, folder));
  const graph = new ImportGraph(project);
  const code = project.paths.filter((file) => detectLanguage(file) && !SETTINGS_FILE.test(file));
  const usesRunner = (file: string): boolean =>
    [...graph.listTransitiveImports([file])].some((each) => RUNNER_IMPORT.test(project.readText(each) ?? ''));

  const isHelper = async (file: string): Promise<boolean> => {
    const dependents = new Set([file]);
    for (const dependent of dependents) {
      if (!isInTestDir(dependent)) return false;
      const uses = await findUses([dependent], code, graph);
      if (uses.length === 0 && !usesRunner(dependent)) return false;
      for (const { user } of uses) dependents.add(user);
    }
    return true;
  };
  const helpers = new Set<string>();
  for (const file of files.filter((each) => detectLanguage(each) && !looksLikeTest(each)))
    if (await isHelper(file)) helpers.add(file);
  return helpers;
}
