// Finds the files that source code uses, although their paths suggest tests, documents or tooling.
import { detectLanguage } from '../../languages/detect-language';
import { findLanguage } from '../../languages/registry';
import type { ProjectFiles } from '../../model/project-files';
import { ImportGraph } from '../imports/import-graph';
import { findNamingCode } from './named-files';
import { looksNeutral } from './neutral-files';
import {
  hasPlainTestName,
  isTestSupportFile,
  isToolingCode,
  isTypeStub,
  looksLikeTest,
} from './path-patterns';

export interface FileUse {
  user: string;
  file: string;
}

/** Where the code in `users` imports one of `files`, or names it in a string. */
export async function findUses(files: string[], users: string[], graph: ImportGraph): Promise<FileUse[]> {
  const importers = await graph.findImporters(files, users);
  return [
    ...importers
      .filter(({ entry }) => entry.when !== 'type-only')
      .map(({ file, target }) => ({ user: file, file: target })),
    ...(await findNamingCode(files, users, graph.project)),
  ];
}

/** Those of `files` that the package ships, or that source uses, directly or through helpers and scripts. */
export async function findFilesUsedBySource(files: string[], project: ProjectFiles): Promise<Set<string>> {
  if (files.length === 0) return new Set();
  const graph = new ImportGraph(project);
  const isSource = (file: string): boolean =>
    (!looksLikeTest(file) && !isToolingCode(file) && !looksNeutral(file, project)) ||
    (findLanguage(file)?.isPackageEntryPoint?.(file, project) ?? false);
  const users = project.paths.filter(
    (file) =>
      detectLanguage(file) &&
      !isTypeStub(file) &&
      (files.includes(file) || !(hasPlainTestName(file) || isTestSupportFile(file))),
  );

  // The search goes from the files back towards source, so that only code which mentions one of them is parsed.
  const uses: FileUse[] = [];
  const visited = new Set(files);
  for (let latest = files; latest.length > 0;) {
    const found = await findUses(latest, users, graph);
    uses.push(...found);
    const newUsers = new Set(found.map(({ user }) => user).filter((user) => !visited.has(user)));
    for (const user of newUsers) visited.add(user);
    latest = [...newUsers].filter((user) => !isSource(user));
  }

  const used = new Set([...visited].filter((file) => detectLanguage(file) && isSource(file)));
  for (const source of used) {
    for (const { user, file } of uses) if (user === source) used.add(file);
  }
  return new Set(files.filter((file) => used.has(file)));
}
