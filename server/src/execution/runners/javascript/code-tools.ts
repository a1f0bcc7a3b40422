// Runs the project's own Prettier and TypeScript on text that is not on disk.
import path from 'node:path';
import { isTypeScript } from '../../../languages/javascript/definition';
import { listDependencies, readPackageJson } from '../../../languages/javascript/project/package-json';
import { listParentFolders } from '../../../model/project-files';
import type {
  CompilerRequest,
  CompilerResponse,
  FileText,
  FormatterRequest,
} from '../../../model/runtime/tool-protocol';
import { runRuntimeScript } from '../../process/run-program';
import type { CodeTools } from '../code-tools';

/** A project whose tests use the runner's globals without their types does not check its tests. */
const UNTYPED_GLOBAL = /^Cannot find name '(test|it|describe|expect|vi|jest)'/;

const toAbsolute = (root: string, { file, text }: FileText): FileText => ({
  file: path.join(root, file),
  text,
});

export const javascriptCodeTools: CodeTools = {
  async format(draft, model, { tree, executor: { signal } }) {
    const dependsOnPrettier = (folder: string): boolean =>
      listDependencies(readPackageJson(folder, tree)).includes('prettier');
    if (!listParentFolders(draft.file).some(dependsOnPrettier)) return undefined;
    const request: FormatterRequest = {
      draft: toAbsolute(tree.root, draft),
      model: toAbsolute(tree.root, model),
    };
    return runRuntimeScript<string>('formatter', request, { cwd: tree.root, signal });
  },

  async findTypeProblems(draft, otherFile, { tree: { root }, executor: { signal } }) {
    if (!isTypeScript(draft.file)) return undefined;
    const request: CompilerRequest = {
      ...toAbsolute(root, draft),
      otherFile: otherFile && path.join(root, otherFile),
    };
    const response = await runRuntimeScript<CompilerResponse>('compiler', request, { cwd: root, signal });
    return response?.errors.filter(({ message }) => !UNTYPED_GLOBAL.test(message));
  },
};
