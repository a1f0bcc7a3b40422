// Finds the libraries with which a project's tests render components and make mocks.
import { listParentFolders } from '../../../../model/project-files';
import type { NameValue } from '../../../../model/runtime/value';
import type { TestFileSyntax } from '../../../shared/test-writing/amplification/amplification-support';
import type { RenderCall } from '../../../shared/test-writing/amplification/seed-generator';
import type { ImportContext } from '../../../shared/test-writing/test-draft';
import { detectFramework } from '../../components/blocks';
import { listDependencies, readPackageJson } from '../../project/package-json';

const PACKAGE = /@testing-library\/(p?react|vue|svelte)(?![\w-])/;

/** For each framework, the first that the project has is used. */
const RENDERERS: [
  framework: string,
  library: string,
  kind: RenderCall['kind'],
  name: string,
  binding: string,
][] = [
  ['vue', '@testing-library/vue', 'component', 'render', '{ container }'],
  ['vue', '@vue/test-utils', 'component', 'mount', 'wrapper'],
  ['svelte', '@testing-library/svelte', 'component', 'render', '{ container }'],
  ['svelte', 'svelte/server', 'component', 'render', '{ body }'],
  ['react', '@testing-library/react', 'element', 'render', '{ container }'],
  ['react', '@testing-library/preact', 'element', 'render', '{ container }'],
  ['react', 'react-dom/server', 'element', 'renderToStaticMarkup', 'html'],
  ['react', '@testing-library/react-hooks', 'hook', 'renderHook', '{ result }'],
  ['react', '@testing-library/react', 'hook', 'renderHook', '{ result }'],
];

export const toLibraryName = (name: string, module: string): NameValue => ({ kind: 'name', name, module });

function listDeclaredPackages({ file, project }: ImportContext): string[] {
  return listParentFolders(file).flatMap((folder) => listDependencies(readPackageJson(folder, project)));
}

/** The package that has `screen`, `fireEvent` and `act`. A file that renders through a helper does not name it. */
export function findTestingLibrary({ text, context }: TestFileSyntax): string | undefined {
  if (!/\brender/.test(text) && !context.subject.isRendered) return undefined;
  return PACKAGE.exec([text, context.exampleTest?.text, ...listDeclaredPackages(context)].join('\n'))?.[0];
}

export function listLibraryRenderCalls(context: ImportContext): RenderCall[] {
  const packages = listDeclaredPackages(context);
  const available = RENDERERS.filter(
    ([framework, library]) =>
      framework === (detectFramework(context.sourceFile) ?? 'react') &&
      packages.includes(library.replace(/\/server$/, '')),
  );
  return available
    .filter(([, , kind], index) => available.findIndex((other) => other[2] === kind) === index)
    .map(([, library, kind, name, binding]) => ({
      kind,
      binding,
      before: `${name}(`,
      after: ')',
      options: [],
      setup: [],
      needs: [toLibraryName(name, library)],
    }));
}

/** The object that has `fn` and `spyOn`. */
export function findMockApi({ runner }: ImportContext): 'vi' | 'jest' | undefined {
  return runner === 'vitest' ? 'vi' : runner === 'jest' ? 'jest' : undefined;
}
