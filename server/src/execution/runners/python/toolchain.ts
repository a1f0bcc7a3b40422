// How Python tests are found and run. Probes travel in plan.json, and the runtime adds them as a module is imported.
import path from 'node:path';
import { advice } from '../../../model/advice';
import { resolveDistPath } from '../../../dist-path';
import { detectLanguage } from '../../../languages/detect-language';
import type { RunPlan } from '../../../model/runtime/run-protocol';
import { SET_PYTHON_FIX, type SetupProblem } from '../../../model/setup-problem';
import { findPythonImportRoot, toPythonModuleName } from '../../../languages/python/project/resolve-import';
import type { Activation, ActivationContext, PlanContext, Toolchain } from '../toolchain';
import { activatePython } from './activation';
import { detectPythonSuite, PYTHON_RUNNERS } from './detect';
import { planProbes } from './plan-probes';

const describeMissingPython = (): SetupProblem => ({
  text: `No Python was found. Install it, or name it with ${advice.setting('python')}.`,
  fix: SET_PYTHON_FIX,
});

/** These tell installers which environment to change. */
const PREFIX_VARIABLES = ['VIRTUAL_ENV', 'CONDA_PREFIX', 'UV_PROJECT_ENVIRONMENT'];
const OUTER_RUNTIME = /dist[\\/]runtime[\\/]python$/;
const STARTUP_FILE = /(^|\/)([^/]*\.lock|pyproject\.toml|setup\.cfg|tox\.ini|\.?pytest\.(ini|toml))$/;

const isPython = (file: string): boolean => detectLanguage(file) === 'python';

function activate({ suite, copy, searchPath, inherited }: ActivationContext): Activation {
  const { command } = suite;
  // The interpreter of a virtual environment is a link, so only its folder tells which environment it is in.
  const python =
    suite.python && path.join(copy.redirectFolder(path.dirname(suite.python)), path.basename(suite.python));
  const prefixes = PREFIX_VARIABLES.flatMap((name) => {
    const prefix = inherited[name];
    return prefix ? [[name, copy.redirectFolder(prefix)] as const] : [];
  });
  const activated = python ? activatePython({ python, command, searchPath, inherited, copy }) : undefined;
  // When Verdict verifies its own tests, a second runtime would report everything twice.
  const importPath = (inherited.PYTHONPATH ?? '')
    .split(path.delimiter)
    .filter((entry) => !OUTER_RUNTIME.test(entry))
    .map((entry) => copy.redirectFolder(entry));
  return {
    searchPath: activated?.searchPath ?? searchPath,
    variables: {
      ...Object.fromEntries(prefixes),
      ...activated?.variables,
      PYTHONPATH: [resolveDistPath('runtime/python'), importPath.join(path.delimiter)]
        .filter(Boolean)
        .join(path.delimiter),
      PYTEST_ADDOPTS: inherited.PYTEST_ADDOPTS && copy.redirectPaths(inherited.PYTEST_ADDOPTS),
      // The tests run with what is installed, and an environment outside the project is the user's own.
      UV_NO_SYNC: '1',
      // The runtime uses it to tell our pipe from those that tests open.
      ...(process.platform === 'win32' && { VERDICT_PID: String(process.pid) }),
    },
  };
}

function plan({ suite, tree, copyFolder, sourceFiles, probes }: PlanContext): Partial<RunPlan> {
  const files = sourceFiles.filter(isPython);
  const srcFolders = suite.projects
    .filter(({ language }) => language === 'python')
    .map(({ folder }) => path.posix.join(folder, 'src/'))
    .filter((folder) => tree.paths.some((file) => file.startsWith(folder)));
  const roots = [...srcFolders.map((folder) => `${folder}_`), ...files].map((file) =>
    findPythonImportRoot(file, tree),
  );
  return {
    importRoots: [...new Set(roots)].map((root) => path.join(copyFolder, root)),
    modules: Object.fromEntries(files.map((file) => [toPythonModuleName(file, tree), file])),
    probes: planProbes(tree, probes),
  };
}

export const pythonToolchain: Toolchain = {
  language: 'python',
  programName: 'Python',
  usesInterpreter: true,
  runners: PYTHON_RUNNERS,
  async detectSuite(folder) {
    const detected = await detectPythonSuite(folder);
    return detected && !folder.python ? { ...detected, problem: describeMissingPython() } : detected;
  },
  loadCodeTools: async () => (await import('./code-tools')).pythonCodeTools,
  toModuleName: toPythonModuleName,
  droppedVariables: /^(PYTHONPYCACHEPREFIX|PYTEST_CURRENT_TEST|VERDICT_UNITTEST)$/,
  seedVariable: 'PYTHONHASHSEED',
  activate,
  plan,
  startupFile: STARTUP_FILE,
  describeStartup: (tree, sourceFiles) => [
    ...tree.paths
      .filter((file) => STARTUP_FILE.test(file))
      .map((file) => `${file}\0${tree.readText(file) ?? ''}`),
    ...new Set(sourceFiles.filter(isPython).map((file) => findPythonImportRoot(file, tree))),
  ],
  // Bytecode goes to the isolated copy, and saves each request from compiling the files that have not changed.
  liveSessionVariables: { PYTHONDONTWRITEBYTECODE: undefined },
};
