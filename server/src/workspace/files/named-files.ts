// Finds the files that strings in code name: by a whole path, by a pattern, or by parts that are joined at run time.
import path from 'node:path/posix';
import { detectLanguage } from '../../languages/detect-language';
import { queryPathLiterals } from '../../languages/source-queries';
import { isInsideFolder, type ProjectFiles } from '../../model/project-files';
import { escapeRegExp } from '../../model/strings';

/** The end of a file's name from its last dot, or all of it. Any string that names the file has this. */
const getEnding = (file: string): string => path.extname(file) || path.basename(file);

const trimLeadingFolders = (literal: string): string => literal.replace(/^((\*|\.\.?)?\/)+/, '');

function matchesEnd(literal: string, file: string): boolean {
  const pattern = trimLeadingFolders(literal)
    .split(/\*\/(?=\*)|\*/)
    .map(escapeRegExp)
    .join('.*');
  return new RegExp(`(^|/)${pattern}$`).test(file);
}

function isNamedBy(file: string, code: string, literals: string[]): boolean {
  const folder = path.dirname(file);
  const ending = getEnding(file);
  const matching = literals.filter(
    (literal) => literal.endsWith(ending) && (literal === ending || matchesEnd(literal, file)),
  );
  if (matching.length === 0) return false;
  const namesFolder = (literal: string): boolean =>
    /\w/.test(literal) && matchesEnd(literal.replace(/\/\**$/, ''), folder);
  // A match with a folder in it has matched that folder too.
  if (matching.some((literal) => /\w/.test(path.dirname(literal)))) return true;
  if (folder !== '.' && literals.some(namesFolder)) return true;

  // Without its folder, a name means a file beside the code or above it. `*.md` alone could mean any folder.
  const name = path.basename(file);
  const startsName = (literal: string): boolean =>
    /\w{3}[-_.]$/.test(literal) && name.startsWith(path.basename(literal));
  const hasName = (literal: string): boolean =>
    name === ending || /\w/.test(path.basename(literal).slice(0, -ending.length));
  return isInsideFolder(code, folder) && (matching.some(hasName) || literals.some(startsName));
}

/** Code inside a package may read all of a folder of data beside it, and name only the folder. */
function isInNamedDataFolder(file: string, code: string, literals: string[], project: ProjectFiles): boolean {
  const [folder, codeFolder] = [path.dirname(file), path.dirname(code)];
  return (
    codeFolder !== '.' &&
    literals.some((literal) => path.join(codeFolder, trimLeadingFolders(literal), '.') === folder) &&
    !project.paths.some((other) => isInsideFolder(other, folder) && detectLanguage(other))
  );
}

/** A loader may be given code by its folder and name, with no extension: `app.testing.backend:Fake`, `./mocks/${kind}`. */
function isModuleNamedBy(file: string, literals: string[]): boolean {
  if (!detectLanguage(file)) return false;
  const module = file.replace(/\.\w+$/, '');
  return literals
    .map((literal) =>
      literal.includes('/') ? literal : literal.replace(/:\w+$|\.[A-Z]\w*$/, '').replaceAll('.', '/'),
    )
    .some((literal) => /\w\/./.test(literal) && !literal.startsWith('/') && matchesEnd(literal, module));
}

/** Finds where a string in one of `users`, which are code, names one of `files`. */
export async function findNamingCode(
  files: string[],
  users: string[],
  project: ProjectFiles,
): Promise<{ user: string; file: string }[]> {
  if (files.length === 0) return [];
  // Nearly all code has strings that end in the extensions of code, so for code a name or a folder must show.
  const toMention = (file: string): string =>
    detectLanguage(file)
      ? `${escapeRegExp(path.basename(file))}|${escapeRegExp(path.basename(path.dirname(file)))}[./][^\\s'"\`]*`
      : `${escapeRegExp(getEnding(file))}|${escapeRegExp(path.basename(path.dirname(file)))}/?`;
  const mention = new RegExp(`(${[...new Set(files.map(toMention))].join('|')})['"\`]`);
  const found = [];
  for (const user of users) {
    const text = project.readText(user) ?? '';
    if (!mention.test(text)) continue;
    const literals = await queryPathLiterals(user, text);
    found.push(
      ...files
        .filter(
          (file) =>
            file !== user &&
            (isNamedBy(file, user, literals) ||
              isModuleNamedBy(file, literals) ||
              isInNamedDataFolder(file, user, literals, project)),
        )
        .map((file) => ({ user, file })),
    );
  }
  return found;
}
