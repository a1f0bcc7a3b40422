// Finds the styles, pictures and fonts that a change deletes or renames, and that code, markup or a style sheet still names.
import path from 'node:path/posix';
import { detectLanguage } from '../../../languages/detect-language';
import type { ClassifiedFile, ProjectTree } from '../../../model/change';
import { LineIndex } from '../../../model/positions';
import {
  describeAsset,
  isAuxiliaryPath,
  isStyleOrMarkup,
  looksLikeTest,
} from '../../../workspace/files/path-patterns';
import { analyzeAsText } from '../analyze-files';
import { createLeftoverUse, type Removal } from './removal-proof';

const COMMENT = /(?<=^|\s)\/\*[^]*?\*\/|<!--[^]*?-->|\{#.*?#\}|^[ \t]*(\/\/|# ).*/gm;
/** A path in quotes, in `url()` or in a `srcset`. */
const QUOTED_PATH = /(?<=["'`(]|[xw], )[^\s"'`(),?#]+(?=["'`)?#]| [\d.]+[xw])/g;
const STYLE_IMPORT = /@(import|use|forward)\s+["']$/;
/** Such a path starts at a folder that only the settings of a bundler or a server name. */
const ALIAS_OR_ROOT = /^([@~$][\w-]*)?\//;

/** An import in Sass or Less may leave out the extension, the `_` of a partial, and an index file. */
const toStyleModule = (file: string): string =>
  file.replace(/(\/_?index)?\.\w+$/, '').replace(/(?<=^|\/)_(?=[^/]*$)/, '');

function leadsTo(written: string, user: string, file: string): boolean {
  if (path.join(user, '..', written) === file) return true;
  const hasFolder = written.includes('/') && !written.startsWith('.');
  return hasFolder && `/${file}`.endsWith(`/${written.replace(ALIAS_OR_ROOT, '')}`);
}

/** The place of a path that led to `removed`, and now leads to no file. */
function findBrokenPath(removed: string, user: string, tree: ProjectTree): string | undefined {
  const text = tree.readText(user) ?? '';
  const name = path.basename(toStyleModule(removed));
  if (!text.includes(name)) return undefined;
  const code = text.replace(COMMENT, (comment) => ' '.repeat(comment.length));
  const broken = [...code.matchAll(QUOTED_PATH)].find(({ 0: written, index }) => {
    if (!written.includes(name)) return false;
    const isStyleImport = STYLE_IMPORT.test(code.slice(Math.max(index - 20, 0), index));
    const isTarget = (file: string): boolean =>
      isStyleImport
        ? isStyleOrMarkup(file) && leadsTo(toStyleModule(written), user, toStyleModule(file))
        : leadsTo(written, user, file);
    return isTarget(removed) && !tree.paths.some(isTarget);
  });
  return broken && `${user}:${new LineIndex(text).toPosition(broken.index).line}`;
}

export function findRemovedAssets(files: ClassifiedFile[], tree: ProjectTree): Removal[] {
  const removed = files.filter(
    ({ before, basePath, notChecked }) =>
      before && notChecked && describeAsset(basePath) && !tree.exists(basePath),
  );
  if (removed.length === 0) return [];
  const users = tree.paths.filter(
    (file) =>
      (detectLanguage(file) ?? isStyleOrMarkup(file)) && !looksLikeTest(file) && !isAuxiliaryPath(file),
  );
  return removed.flatMap((file) => {
    const [place] = users.flatMap((user) => findBrokenPath(file.basePath, user, tree) ?? []);
    return place ? createLeftoverUse(analyzeAsText(file, '', ''), 0, file.basePath, place) : [];
  });
}
