// Finds the package of Testing Library from which a test file would import `screen`, `fireEvent` and `act`.
import { listParentFolders } from '../../../../model/project-files';
import type { NameValue } from '../../../../model/runtime/value';
import type { TestFileSyntax } from '../../../shared/test-writing/amplification/amplification-support';
import { listDependencies, readPackageJson } from '../../project/package-json';

const PACKAGE = /@testing-library\/(p?react|vue|svelte)(?![\w-])/;

/** A file that renders through a helper of the project's does not name the package itself. */
export function findTestingLibrary({ text, context: { file, project } }: TestFileSyntax): string | undefined {
  if (!/\brender/.test(text)) return undefined;
  const declared = listParentFolders(file).flatMap((folder) =>
    listDependencies(readPackageJson(folder, project)),
  );
  return PACKAGE.exec([text, ...declared].join('\n'))?.[0];
}

export const toLibraryName = (name: string, module: string): NameValue => ({ kind: 'name', name, module });
