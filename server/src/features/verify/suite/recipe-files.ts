// A Makefile or a noxfile is not checked only while the test commands are as before, and nothing starts its tool.
import { mayStartRecipeTool } from '../../../execution/runners/base-commands';
import type { SuiteDetection } from '../../../execution/runners/detect-suites';
import type { ClassifiedFile } from '../../../model/change';
import { findRecipeTool } from '../../../workspace/files/path-patterns';
import type { VerificationInput } from '../verification-input';
import type { VerificationState } from '../verification-state';

export function reclassifyRecipeFiles(
  state: VerificationState,
  { suites, baseSuites = [] }: SuiteDetection,
  { change, config }: VerificationInput,
): void {
  state.files = state.files.map((file): ClassifiedFile => {
    const tool = findRecipeTool(file.path);
    if (!tool || !file.notChecked) return file;
    if (mayStartRecipeTool(file.path, suites, Boolean(config.testCommand), change.candidate)) {
      state.unmeasured.push({ file: file.path, cause: `the tests or the code may start ${tool}` });
      return { ...file, kind: 'unmeasured', notChecked: undefined };
    }
    // Like tox.ini, it is then judged by scope and by a run of the base's command.
    return baseSuites.length > 0 ? { ...file, kind: 'manifest', notChecked: undefined } : file;
  });
}
