// How JavaScript and TypeScript tests are found and run. Probes are inserted as text, and a preload reports their hits.
import path from 'node:path';
import { resolveDistPath } from '../../../dist-path';
import { instrumentSource, disableTypeChecks } from '../../../languages/javascript/analysis/instrument';
import { detectLanguage } from '../../../languages/detect-language';
import { isTypeScript } from '../../../languages/javascript/definition';
import { querySyntaxError } from '../../../languages/javascript/syntax/check-sources';
import { readPackageJson } from '../../../languages/javascript/project/package-json';
import type { ProjectTree } from '../../../model/change';
import { listFolderAndParents, type ProjectFiles } from '../../../model/project-files';
import type { Observations, Probe, Suite } from '../../../model/run';
import type { HitOwner } from '../../../model/runtime/run-protocol';
import { formatList } from '../../../model/strings';
import { looksLikeTest } from '../../../workspace/files/path-patterns';
import type { Activation, ActivationContext, Toolchain } from '../toolchain';
import { javascriptBuilds } from './build-output';
import { detectJavaScriptSuite } from './detect';
import { JAVASCRIPT_RUNNERS } from './runners';
import { endsWithRunner } from './scripts';
import { relocatePlugAndPlay } from './yarn-pnp';

const PRELOAD = 'runtime/node/preload.cjs';
const OUTER_PRELOAD = /--require "[^"]*dist[\\/]+runtime[\\/]+node[\\/]+preload\.cjs"/;
const STARTUP_FILE =
  /(^|\/)(package(-lock)?\.json|[jt]sconfig[^/]*\.json|[^/]*\.(config|workspace)\.\w+|\.(babel|swc)rc[^/]*|[^/]*\.lock|pnpm-lock\.yaml)$/;
/** What TypeScript can compile correctly only when it sees the other files too. */
const NEEDS_TYPES = /\bconst\s+enum\b|emitDecoratorMetadata|^\s*(export\s+)?namespace\s|\bexport\s+import\b/m;

const isJavaScript = (file: string): boolean => detectLanguage(file) === 'javascript';

function activate({ suite, copy, searchPath, inherited }: ActivationContext): Activation {
  const binFolders = listFolderAndParents(suite.folder).map((folder) =>
    path.join(copy.folder, folder, 'node_modules', '.bin'),
  );
  // When Verdict verifies its own tests, a second runtime would report everything twice.
  const options = copy.redirectPaths((inherited.NODE_OPTIONS ?? '').replace(OUTER_PRELOAD, ''));
  return {
    searchPath: [...binFolders, ...searchPath],
    variables: {
      NODE_OPTIONS: `--require ${JSON.stringify(resolveDistPath(PRELOAD))} ${options}`.trim(),
      NODE_PATH: inherited.NODE_PATH && copy.redirectPaths(inherited.NODE_PATH),
      // pnpm would take the copied packages for outdated ones, and install them again before each run.
      npm_config_verify_deps_before_run: 'false',
      pnpm_config_verify_deps_before_run: 'false',
    },
  };
}

/** The answer needs every TypeScript file to be read, and is asked for each mutant. */
const compilesFileByFile = new WeakMap<Suite, boolean>();

/** Whether ts-jest gives the same code when it compiles each file alone, which is much faster. */
function canSkipTypes(suite: Suite, project: ProjectFiles): boolean {
  const isTypeInput = (file: string): boolean =>
    isTypeScript(file) || /(^|\/)tsconfig[^/]*\.json$/.test(file);
  const answer =
    compilesFileByFile.get(suite) ??
    (suite.projects.some(({ runner }) => runner === 'jest') &&
      !project.paths.filter(isTypeInput).some((file) => NEEDS_TYPES.test(project.readText(file) ?? '')));
  compilesFileByFile.set(suite, answer);
  return answer;
}

async function instrument(
  file: string,
  text: string,
  probes: Probe[],
  runFolder: string,
): Promise<string | undefined> {
  const textProbes = probes.flatMap(({ id, placement }) =>
    placement.kind === 'text' ? { id, placement } : [],
  );
  const probed = instrumentSource(file, text, textProbes, { preload: resolveDistPath(PRELOAD), runFolder });
  return (await querySyntaxError(file, probed, true)) ? undefined : probed;
}

/** The hits of concurrent tests cannot be told apart, which matters where one of them is expected to fail. */
function dropConcurrentHits({ results, hits, unobserved, runners }: Observations, tree: ProjectTree): void {
  const filesWithExpectedFailure = results
    .filter(({ outcome }) => outcome === 'expected-failure')
    .map(({ file }) => file);
  const files = [...new Set(filesWithExpectedFailure)].filter(
    (file) => isJavaScript(file) && /\bconcurren(t|cy)\b/.test(tree.readText(file) ?? ''),
  );
  if (files.length === 0) return;
  unobserved.set('javascript', `${formatList(files)} runs an expected failure beside other tests`);
  // Before version 30, jest names no test while a concurrent one runs, so its hits go to the file as a whole.
  const isUnreliable = (owner: HitOwner): boolean =>
    files.includes(owner.file) && (owner.name !== '' || runners.has('jest'));
  for (const owners of hits.values()) {
    for (const owner of owners) if (owner && isUnreliable(owner)) owners.delete(owner);
  }
}

export const javascriptToolchain: Toolchain = {
  language: 'javascript',
  programName: 'Node',
  usesInterpreter: false,
  runners: JAVASCRIPT_RUNNERS,
  detectSuite: detectJavaScriptSuite,
  builds: javascriptBuilds,
  loadCodeTools: async () => (await import('./code-tools')).javascriptCodeTools,
  droppedVariables:
    /^(npm_(package|lifecycle)_.*|npm_config_local_prefix|INIT_CWD|UPDATE_SNAPSHOT|ELECTRON_RUN_AS_NODE|NODE_TEST_CONTEXT|JEST_WORKER_ID|VITEST(_POOL_ID|_WORKER_ID|_MODE)?)$/,
  activate,
  plan: ({ suite, tree, needsNoTypes }) => ({
    skipTypes: needsNoTypes && canSkipTypes(suite, tree),
    endsWithRunner: endsWithRunner(suite.command, readPackageJson(suite.folder, tree).scripts ?? {}),
  }),
  relocate: (tree, suite, copyFolder) => relocatePlugAndPlay(tree, suite.folder, copyFolder),
  instrument,
  disableTypeChecks,
  dropUnreliableHits: dropConcurrentHits,
  startupFile: STARTUP_FILE,
  describeStartup: (tree) =>
    tree.paths.flatMap((file) => {
      if (STARTUP_FILE.test(file)) return `${file}\0${tree.readText(file) ?? ''}`;
      // The resolvers remember which files exist.
      return isJavaScript(file) && !looksLikeTest(file) ? file : [];
    }),
};
