// Reads what a request is about: the change, its settings, and the kind of each changed file.
import { parseChangedComponents } from '../../execution/runners/javascript/component-compiler';
import { locateProject, type ProjectLocation, readChange } from '../../workspace/change/read-change';
import type { Change, ClassifiedFile } from '../../model/change';
import type { VerifyRequest } from '../../model/verification';
import { type ProjectConfig, readConfig } from '../../workspace/settings/config';
import { isOwnReport } from './own-reports';

export interface VerificationInput {
  request: VerifyRequest;
  location: ProjectLocation;
  change: Change;
  config: ProjectConfig;
  files: ClassifiedFile[];
  /** Why a changed source file is unmeasured after all, by its path. */
  unreadable?: Map<string, string>;
}

/** Runs nothing of the project's, so only the scripts of a component can be read. */
export async function readChangeInput(
  request: VerifyRequest,
  signal: AbortSignal,
): Promise<VerificationInput> {
  const location = await locateProject(request.folder, request.mode.kind !== 'patch', signal);
  const change = await readChange(location, request.mode);
  const config = await readConfig(change, request, location.folder);
  if (change.files.length === 0) return { request, location, change, config, files: [] };
  // A clean tree need not wait for the languages to load.
  const { classifyChangedFiles } = await import('../../workspace/files/classify-files');
  const files = (await classifyChangedFiles(change, config)).filter(
    (file) => !isOwnReport(file, location.root),
  );
  return { request, location, change, config, files };
}

/** Also has the project's own compilers parse the changed components. */
export async function readVerificationInput(
  request: VerifyRequest,
  signal: AbortSignal,
): Promise<VerificationInput> {
  const input = await readChangeInput(request, signal);
  const unreadable = await parseChangedComponents(input.change, signal);
  const files = input.files.map((file): ClassifiedFile =>
    file.kind === 'source' && unreadable.has(file.path) ? { ...file, kind: 'unmeasured' } : file,
  );
  return { ...input, files, unreadable };
}
