// Tells whether anything may judge the coverage that a runner measures itself. Probes would count towards it.
import type { RunPlan } from '../../../src/model/runtime/run-protocol';
import type { JestGlobalConfig, JestProjectConfig } from '../runners/jest/package-hooks';

/** The reporters of Istanbul, vitest and jest that only print or write a file. Any other may enforce a threshold. */
const PASSIVE_REPORTERS = new Set(
  `clover cobertura html html-spa json json-summary lcov lcovonly none teamcity text text-lcov text-summary
  default basic verbose dot tree tap tap-flat agent minimal hanging-process github-actions junit summary`.split(
    /\s+/,
  ),
);
const JEST_JUNIT = /[\\/]node_modules[\\/]jest-junit[\\/]/;

export interface VitestCoverageConfig {
  enabled?: boolean;
  provider?: string;
  thresholds?: object;
  reporter?: unknown;
}

/** An entry is a name or a path, alone or with options, or an instance. */
function areReportersPassive(entries: unknown): boolean {
  return [entries ?? []].flat().every((entry) => {
    const [name] = [entry].flat() as unknown[];
    return typeof name === 'string' && (PASSIVE_REPORTERS.has(name) || JEST_JUNIT.test(name));
  });
}

const hasEntries = (settings: object | undefined): boolean => Object.keys(settings ?? {}).length > 0;

export function mayCheckJestCoverage(
  { endsWithRunner }: RunPlan,
  config: JestGlobalConfig,
  projects: JestProjectConfig[],
): boolean {
  return (
    !endsWithRunner ||
    hasEntries(config.coverageThreshold) ||
    Boolean(config.testResultsProcessor) ||
    [config, ...projects].some(({ globalTeardown }) => globalTeardown) ||
    !areReportersPassive(config.coverageReporters) ||
    !areReportersPassive(config.reporters)
  );
}

export function mayCheckVitestCoverage(
  { endsWithRunner }: RunPlan,
  configs: { coverage?: VitestCoverageConfig; globalSetup?: string[] }[],
  reporters: unknown,
): boolean {
  return (
    !endsWithRunner ||
    !areReportersPassive(reporters) ||
    configs.some(
      ({ coverage = {}, globalSetup = [] }) =>
        hasEntries(coverage.thresholds) ||
        coverage.provider === 'custom' ||
        globalSetup.length > 0 ||
        !areReportersPassive(coverage.reporter),
    )
  );
}
