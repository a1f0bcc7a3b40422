// Lists the toolchains, and looks up a runner's spec by its name.
import { detectLanguage } from '../../languages/detect-language';
import type { Probe } from '../../model/run';
import type { LanguageId, RunnerName } from '../../model/test';
import { javascriptToolchain } from './javascript/toolchain';
import { pythonToolchain } from './python/toolchain';
import type { RunnerSpec } from './runner-spec';
import type { Toolchain } from './toolchain';

const BY_LANGUAGE: Record<LanguageId, Toolchain> = {
  python: pythonToolchain,
  javascript: javascriptToolchain,
};

export const TOOLCHAINS = Object.values(BY_LANGUAGE);

export const RUNNERS = TOOLCHAINS.flatMap(({ language, runners }) =>
  runners.map((spec) => ({ ...spec, language })),
);

export function getToolchain(language: LanguageId): Toolchain {
  return BY_LANGUAGE[language];
}

export function findToolchain(file: string): Toolchain | undefined {
  const language = detectLanguage(file);
  return language && getToolchain(language);
}

/** The toolchain whose runtime watches templates and migrations. */
export const HOOK_TOOLCHAIN = pythonToolchain;

/** The toolchain whose runtime reports the probe. */
export function findProbeToolchain({ file, placement }: Probe): Toolchain | undefined {
  return placement.kind === 'hook' ? HOOK_TOOLCHAIN : findToolchain(file);
}

/** `name` is undefined for a command that starts no known runner. */
export function findRunner(
  name: RunnerName | undefined,
): (RunnerSpec & { language: LanguageId }) | undefined {
  return RUNNERS.find((runner) => runner.name === name);
}

/** False if no runner was seen. */
export function allIsolateFiles(runners: Set<RunnerName>): boolean {
  return runners.size > 0 && [...runners].every((name) => findRunner(name)?.isolatesFiles);
}
