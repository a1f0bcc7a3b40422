// Renders the body of a skeleton for a component, which a test reaches by rendering it with the project's library.
import { listParentFolders } from '../../../model/project-files';
import type { Framework } from '../../../model/runtime/component-protocol';
import type { TestDraft, TestFileContext } from '../../shared/test-writing/test-draft';
import { detectFramework } from '../components/blocks';
import { isTypeScript } from '../definition';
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

const REACT_TESTING_LIBRARY = '@testing-library/react';

function dependsOn({ sourceFile, project }: TestDraft, name: string): boolean {
  return listParentFolders(sourceFile).some((folder) =>
    listDependencies(readPackageJson(folder, project)).includes(name),
  );
}

/** The library of the test beside it, or else Testing Library if the project has it. */
function chooseLibrary(draft: TestDraft, framework: Framework): RenderingLibrary {
  const testingLibrary = createTestingLibrary(framework);
  const own = FRAMEWORK_LIBRARIES[framework];
  const inExample = [testingLibrary, own].find(({ specifier, render }) =>
    [specifier, `${render}(`].every((word) => draft.exampleTest?.text.includes(word)),
  );
  return inExample ?? (dependsOn(draft, testingLibrary.specifier) ? testingLibrary : own);
}

function isReactComponent(draft: TestDraft): boolean {
  const { name = '', member, use, async, constructorParameters } = draft.subject;
  const isCapitalizedFunction = /^[A-Z].*[a-z]/.test(name) && use === 'call' && !constructorParameters;
  return isCapitalizedFunction && !member && !async && dependsOn(draft, 'react');
}

/** Not every compiler reads JSX in a file whose name does not end in `x`. */
export const allowsJsx = ({ file, exampleTest }: TestFileContext): boolean =>
  file.endsWith('x') || exampleTest?.text.includes('/>') === true;

function renderReactSteps(draft: TestDraft, imports: JavaScriptTestImports): string[] {
  const component = imports.importSubject();
  const hasProps = draft.subject.parameters.length > 0;
  const type = isTypeScript(draft.file) ? ` as Parameters<typeof ${component}>[0]` : '';
  const steps = hasProps ? [`const props = {}${type}`] : [];
  let element = `<${component}${hasProps ? ' {...props}' : ''} />`;
  if (!allowsJsx(draft)) {
    imports.importLibrary('createElement', 'react');
    element = `createElement(${component}${hasProps ? ', props' : ''})`;
  }
  if (!dependsOn(draft, REACT_TESTING_LIBRARY)) {
    imports.importLibrary('renderToStaticMarkup', 'react-dom/server');
    return [...steps, `const result = renderToStaticMarkup(${element})`];
  }
  imports.importLibrary('render', REACT_TESTING_LIBRARY);
  return [...steps, `const { container } = render(${element})`, 'const result = container.textContent'];
}

/** The statements that render the subject and put its text into `result`. Undefined if it is no component. */
export function renderComponentUse(draft: TestDraft, imports: JavaScriptTestImports): string[] | undefined {
  if (isReactComponent(draft)) return renderReactSteps(draft, imports);
  const framework = draft.subject.exported === 'default' ? detectFramework(draft.sourceFile) : undefined;
  if (!framework) return undefined;
  const library = chooseLibrary(draft, framework);
  imports.importLibrary(library.render, library.specifier);
  return library.renderSteps(imports.importSubject());
}

/** A React hook runs only inside a component. Returns the function that provides one, if the subject is a hook. */
export function importHookRenderer(draft: TestDraft, imports: JavaScriptTestImports): string | undefined {
  if (!/^use[A-Z]/.test(draft.subject.name ?? '') || !dependsOn(draft, REACT_TESTING_LIBRARY)) {
    return undefined;
  }
  imports.importLibrary('renderHook', REACT_TESTING_LIBRARY);
  return 'renderHook';
}
