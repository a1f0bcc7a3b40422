// Finds the migrations that a change deletes. Tests build their database anew, so they show nothing about one that
// has already applied such a migration, or still needs it.
import path from 'node:path/posix';
import type { ProjectTree } from '../../../model/change';
import { escapeRegExp } from '../../../model/strings';
import type { AnalyzedFile } from '../analyze-files';
import { createUnprovableRemoval, type Removal, type RemovalContext } from '../removals/removal-proof';
import { readMigration } from './read-migration';

/** Django's `squashmigrations` lists the migrations that the new one stands for. */
function isSquashed(migration: string, tree: ProjectTree): boolean {
  const { dir, name } = path.parse(migration);
  const listed = new RegExp(`^\\s*replaces\\b[^=\\n]*=[^=]*["']${escapeRegExp(name)}["']`, 'm');
  return tree.paths.some((file) => path.parse(file).dir === dir && listed.test(tree.readText(file) ?? ''));
}

export function findRemovedMigration(file: AnalyzedFile, { candidate }: RemovalContext): Removal[] {
  const isRenamed = path.basename(file.path) !== path.basename(file.basePath);
  const migration = (!file.after || isRenamed) && readMigration(file.base.outline.statements);
  if (!migration || (file.after && !migration.isNamedByFile) || isSquashed(file.basePath, candidate.tree))
    return [];
  const message = `The migration ${file.basePath} is ${file.after ? 'renamed' : 'deleted'}, and no test shows what that does to a database that exists. Restore it, or check by hand that none has applied it or needs it.`;
  return [createUnprovableRemoval(file, 0, message)];
}
