// Finds what a change removes from a template. It must have been rendered on the base, and a template that is gone
// must no longer be named.
import { isNeverRendered } from '../../../languages/templates/outline-template';
import { findTemplateFolder } from '../../../languages/templates/template-names';
import type { ProjectTree } from '../../../model/change';
import { escapeRegExp } from '../../../model/strings';
import { isProseOrMedia, looksLikeTest } from '../../../workspace/files/path-patterns';
import type { AnalyzedFile } from '../analyze-files';
import { createUnprovableRemoval, isMeasurable, quoteBaseCode, type Removal } from './removal-proof';

/** A template is named by the end of its path. The name still works if another template answers to it. */
function findRemainingUse(removed: string, tree: ProjectTree): string | undefined {
  const parts = removed.split('/');
  const names = parts
    .map((_, index) => parts.slice(index).join('/'))
    .filter((name) => !tree.paths.some((file) => file === `${findTemplateFolder(file) ?? ''}${name}`));
  if (names.length === 0) return undefined;
  const quotedName = new RegExp(`["'](\\./)?(${names.map(escapeRegExp).join('|')})["'#]`);
  return tree.paths.find(
    (file) => !looksLikeTest(file) && !isProseOrMedia(file) && quotedName.test(tree.readText(file) ?? ''),
  );
}

export function findTemplateRemovals(file: AnalyzedFile, candidate: ProjectTree): Removal[] {
  const { basePath } = file;
  const user = file.before && !candidate.exists(basePath) && findRemainingUse(basePath, candidate);
  if (user) return [createUnprovableRemoval(file, 0, `${basePath} is gone, but ${user} still names it.`)];
  return file.removed.map((statements) => ({
    file,
    version: 'base',
    requirements: statements
      .filter(isMeasurable)
      .filter((statement) => !isNeverRendered(statement))
      .map(({ head, placement }) => ({
        offset: head.start,
        sites: [{ file: basePath, placement }],
        message: `${quoteBaseCode(file, head)} was removed here, and no test rendered it before the change. Review that by hand, or first commit a test that renders it.`,
      })),
  }));
}
