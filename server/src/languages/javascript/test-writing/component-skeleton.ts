// Renders the body of a skeleton for a component, which a test reaches by rendering it with the project's library.
import { listParentFolders } from '../../../model/project-files';
import type { Framework } from '../../../model/runtime/component-protocol';
import type { TestDraft } from '../../shared/test-writing/test-draft';
import { listDependencies, readPackageJson } from '../project/package-json';
import type { JavaScriptTestImports } from './test-imports';

interface RenderingLibrary {
  specifier: string;
  render: string;
  /** The statements that render the component and put its text into `result`. */
  renderSteps(component: string): string[];
}

const createTestingLibrary = (framework: Framework): RenderingLibrary => ({
  specifier: `@testing-library/${framework}`,
  render: 'render',
  renderSteps: (component) => [
    `const { container } = render(${component}, { props: {} })`,
    'const result = container.textContent',
  ],
});

const FRAMEWORK_LIBRARIES: Record<Framework, RenderingLibrary> = {
  vue: {
    specifier: '@vue/test-utils',
    render: 'mount',
    renderSteps: (component) => [
      `const wrapper = mount(${component}, { props: {} })`,
      'const result = wrapper.text()',
    ],
  },
  svelte: {
    specifier: 'svelte',
    render: 'mount',
    renderSteps: (component) => [
      `mount(${component}, { target: document.body, props: {} })`,
      'const result = document.body.textContent',
    ],
  },
};

/** The library of the test beside it, or else Testing Library if the project has it. */
function chooseLibrary(
  { exampleTest, sourceFile, project }: TestDraft,
  framework: Framework,
): RenderingLibrary {
  const testingLibrary = createTestingLibrary(framework);
  const own = FRAMEWORK_LIBRARIES[framework];
  const inExample = [testingLibrary, own].find(({ specifier, render }) =>
    [specifier, `${render}(`].every((word) => exampleTest?.text.includes(word)),
  );
  const isDeclared = listParentFolders(sourceFile).some((folder) =>
    listDependencies(readPackageJson(folder, project)).includes(testingLibrary.specifier),
  );
  return inExample ?? (isDeclared ? testingLibrary : own);
}

export function renderComponentUse(
  draft: TestDraft,
  framework: Framework,
  imports: JavaScriptTestImports,
): string[] {
  const library = chooseLibrary(draft, framework);
  imports.importLibrary(library.render, library.specifier);
  return library.renderSteps(imports.importSubject());
}
