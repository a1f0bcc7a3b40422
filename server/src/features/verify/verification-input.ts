// Reads what a request is about: the change, its settings, and the kind of each changed file.
import { locateProject, type ProjectLocation, readChange } from '../../workspace/change/read-change';
import type { Change, ClassifiedFile } from '../../model/change';
import type { VerifyRequest } from '../../model/verification';
import { classifyChangedFiles } from '../../workspace/files/classify-files';
import { type ProjectConfig, readConfig } from '../../workspace/settings/config';
import { isOwnReport } from './own-reports';

export interface VerificationInput {
  request: VerifyRequest;
  location: ProjectLocation;
  change: Change;
  config: ProjectConfig;
  files: ClassifiedFile[];
}

export async function readVerificationInput(
  request: VerifyRequest,
  signal: AbortSignal,
): Promise<VerificationInput> {
  const location = await locateProject(request.folder, request.mode.kind !== 'patch', signal);
  const change = await readChange(location, request.mode);
  const config = await readConfig(change, request, location.folder);
  const files = (await classifyChangedFiles(change, config)).filter(
    (file) => !isOwnReport(file, location.root),
  );
  return { request, location, change, config, files };
}
