// Tells what a Python step of a recipe does, and rewrites a test to run with the interpreter that is there.
import nodePath from 'node:path';
import path from 'node:path/posix';
import type { ProjectFiles } from '../../../../model/project-files';
import { looksLikeTest } from '../../../../workspace/files/path-patterns';
import { splitShellWords } from '../../../process/shell-words';
import {
  CONFINED_MODULE,
  getProgramName,
  type RecipeStep,
  resolveRecipePath,
  UNKNOWN,
} from '../../recipes/recipe';
import { type ClassifiedStep, UNNEEDED_PROGRAM } from '../../recipes/step-roles';
import type { StepEffect } from '../../runner-spec';

/** `python OPTIONS -m MODULE ARGS`, or `python OPTIONS SCRIPT ARGS`. */
interface PythonCall {
  options: string[];
  module?: string;
  script?: string;
  args: string[];
}

const INTERPRETER = /^(python[\d.]*|pypy3?|py)$/;
const MODULE_BY_PROGRAM: Partial<Record<string, string>> = {
  pytest: 'pytest',
  'py.test': 'pytest',
  'django-admin': 'django',
  'django-admin.py': 'django',
  coverage: 'coverage',
  coverage3: 'coverage',
  nose2: 'nose2',
  trial: 'twisted.trial',
  behave: 'behave',
  xdoctest: 'xdoctest',
};
const UNOBSERVED_RUNNER = /^(x?doctest|nose2|twisted\.trial|behave)$/;
const COVERAGE_OPTION_WITH_VALUE = /^--(source|include|omit|rcfile|data-file|context|concurrency)$/;

/** Reports, linters and snapshot updates. pytest empties the folder of `--basetemp`, wherever it is. */
const DROPPED_PYTEST_FLAG =
  /^--(cov-(append|branch|reset)|no-cov(-on-fail)?|self-contained-html|flake8|flakes|pep8|pycodestyle|pylint|mypy|black|isort|ruff(-format)?|snapshot-update)$/;
const DROPPED_PYTEST_OPTION =
  /^--(cov(-[\w-]+)?|junit-?xml|junit-prefix|html|report-log|alluredir|basetemp)$/;
/** The options that can be done without if their plugin is not installed. */
export const OPTIONAL_PLUGINS: Record<string, RegExp> = {
  xdist: /^(-n(\d+|auto|logical)?|--(numprocesses|dist|maxprocesses))$/,
  pytest_timeout: /^--timeout(-method)?$/,
  pytest_rerunfailures: /^--reruns(-delay)?$/,
};

/** These may act on the developer's own database or storage, so they run in `CONFINED_MODULE`. */
const DJANGO_PREPARATIONS: Partial<Record<string, StepEffect['kind']>> = {
  collectstatic: 'static-files',
  migrate: 'database',
  createcachetable: 'database',
  loaddata: 'database',
};
/** Without one of these, Django's tests get a database of their own. */
const USES_CONFIGURED_DATABASE = /\bdjango_db_(setup|blocker)\b|\bdjango\.setup\(/;

const TEST_SCRIPT = /test|smoke|(^|\W|_)(spec|check|verify)/i;
const GENERATOR_SCRIPT = /(^|\W|_)(gen(erate)?|codegen|compile)(\W|_)/i;
const LINT_SCRIPT =
  /lint|style|format|header|licen[sc]e|copyright|changelog|version|manifest|cov|typ(e|ing)|docs?\b/i;
/** A script that mentions one of these may act outside the project. */
const OUTSIDE_EFFECT =
  /\b(docker|podman|kubectl|ssh|rsync|twine|deploy|sudo|virtualenv|ensurepip)\b|\b(pip3?|uv|poetry)\W+(install|sync)/;

function readInterpreterArguments([first = '', ...rest]: string[], options: string[] = []): PythonCall {
  if (!first.startsWith('-')) return { options, script: first, args: rest };
  const [, flags = '', kind, attached] = /^-([^WXmc]*)([WXmc])?(.*)$/.exec(first) ?? [];
  const value = kind && (attached || rest.shift());
  // The runtime is loaded from PYTHONPATH, which the isolating flags switch off.
  const kept = flags.replace(/[IESP]/g, '');
  if (kept) options.push(`-${kept}`);
  if (kind === 'm') return { options, module: value, args: rest };
  if (kind === 'c') return { options, args: [value ?? '', ...rest] };
  return readInterpreterArguments(rest, kind ? [...options, `-${kind}`, value ?? ''] : options);
}

/** Verdict measures for itself, so `coverage run` is replaced by the program that it would run. */
function stripCoverage(call: PythonCall): PythonCall {
  const { options, script, args } = call;
  const module = call.module ?? MODULE_BY_PROGRAM[getProgramName(script)];
  if (module !== 'coverage' || args[0] !== 'run') return module ? { options, module, args } : call;
  const rest = args.slice(1);
  let isModule = false;
  for (let word = rest[0]; word?.startsWith('-'); word = rest[0]) {
    isModule ||= /^(-[ap]*m|--module)$/.test(word);
    rest.splice(0, COVERAGE_OPTION_WITH_VALUE.test(word) ? 2 : 1);
  }
  return stripCoverage(readInterpreterArguments(isModule ? ['-m', ...rest] : rest, options));
}

function readPythonCall([program = '', ...args]: string[]): PythonCall | undefined {
  const name = getProgramName(program);
  const isInterpreter = INTERPRETER.test(name) || (name === UNKNOWN && /^-m$|\.py$/.test(args[0] ?? ''));
  if (isInterpreter) return stripCoverage(readInterpreterArguments(args));
  const isScript = name in MODULE_BY_PROGRAM || name.endsWith('.py');
  return isScript ? stripCoverage({ options: [], script: program, args }) : undefined;
}

function cleanPytestArguments(args: string[], missingModules: string[]): string[] {
  const dropped = [DROPPED_PYTEST_OPTION, ...missingModules.flatMap((name) => OPTIONAL_PLUGINS[name] ?? [])];
  const isDropped = (option = ''): boolean => dropped.some((pattern) => pattern.test(option));
  const takesValue = (word = ''): boolean =>
    isDropped(word) && !DROPPED_PYTEST_FLAG.test(word) && !/^-n./.test(word);
  return args.filter((word, index) =>
    word.startsWith('-')
      ? !DROPPED_PYTEST_FLAG.test(word) && !isDropped(word.split('=')[0])
      : !takesValue(args[index - 1]),
  );
}

/** This test runner for Django only adds a report. */
function dropXmlRunner(args: string[]): string[] {
  const at = args.findIndex((word) => /^(--testrunner=)?xmlrunner\./.test(word));
  return at < 0 ? args : args.filter((word, index) => index !== at && word !== '--testrunner');
}

function findScript(
  { module, script }: PythonCall,
  folder: string,
  project: ProjectFiles,
): string | undefined {
  const stem = module?.replaceAll('.', '/');
  return (stem ? [`${stem}.py`, `${stem}/__main__.py`] : [script ?? ''])
    .map((name) => resolveRecipePath(folder, name))
    .find((file) => file !== undefined && project.isListed(file));
}

function classifyScript(file: string, project: ProjectFiles): Pick<ClassifiedStep, 'role' | 'runner'> {
  const text = project.readText(file) ?? '';
  const name = path.basename(file);
  if (OUTSIDE_EFFECT.test(text)) return { role: 'unknown' };
  if (!/test/.test(name) && LINT_SCRIPT.test(name)) return { role: 'unneeded' };
  if (GENERATOR_SCRIPT.test(name)) return { role: 'preparation' };
  if (!TEST_SCRIPT.test(name) && !/^(run|__main__)\.py$/.test(name)) return { role: 'unknown' };
  if (/\bpytest\b/.test(text)) return { role: 'test', runner: 'pytest' };
  if (/\b(unittest|django)\b/.test(text) && /test/.test(file + text))
    return { role: 'test', runner: 'unittest' };
  return { role: TEST_SCRIPT.test(file) ? 'test' : 'unknown' };
}

function testsUseConfiguredDatabase(project: ProjectFiles): boolean {
  return project.paths.some(
    (file) =>
      file.endsWith('.py') &&
      looksLikeTest(file) &&
      USES_CONFIGURED_DATABASE.test(project.readText(file) ?? ''),
  );
}

/** `missingModules` are those of pytest and its optional plugins that are not installed. */
export function classifyPythonStep(
  original: RecipeStep,
  project: ProjectFiles,
  missingModules: string[],
): ClassifiedStep | undefined {
  const call = readPythonCall(original.words);
  if (!call) return undefined;
  const { options, module } = call;
  const args = dropXmlRunner(call.args);
  const script = findScript(call, original.folder, project);
  const variables = cleanVariables(original, missingModules);
  const rewrite = (newArgs: string[]): Omit<ClassifiedStep, 'role'> => ({
    folder: original.folder,
    words: ['python', ...options, ...(module ? ['-m', module] : [call.script ?? '']), ...newArgs],
    variables,
    script,
  });
  const leaveOut = (role: 'unneeded' | 'unknown'): ClassifiedStep => ({ ...original, variables, role });

  if (module === 'pytest') {
    if (args.some((word) => /^--(version|help|collect-only|co)$/.test(word))) return leaveOut('unneeded');
    if (missingModules.includes(module)) return leaveOut('unknown');
    return { ...rewrite(cleanPytestArguments(args, missingModules)), role: 'test', runner: 'pytest' };
  }
  if (module === 'unittest') return { ...rewrite(args), role: 'test', runner: 'unittest' };
  if (UNOBSERVED_RUNNER.test(module ?? '')) return { ...rewrite(args), role: 'test' };
  if (module === 'django' || /(^|\/)manage\.py$/.test(script ?? '')) {
    const [command = ''] = args;
    const kind = DJANGO_PREPARATIONS[command];
    const noInput = args.some((word) => /^--no-?input$/.test(word)) ? [] : ['--noinput'];
    if (kind && (kind !== 'database' || testsUseConfiguredDatabase(project))) {
      const asks = /^(collectstatic|migrate)$/.test(command);
      const words = [
        'python',
        '-m',
        CONFINED_MODULE,
        module ?? call.script ?? '',
        ...args,
        ...(asks ? noInput : []),
      ];
      const provides = { kind, names: [], confinedCommand: command };
      return { ...rewrite(args), words, role: 'preparation', provides };
    }
    if (command === 'compilemessages') return { ...rewrite(args), role: 'preparation' };
    if (command !== 'test') return leaveOut(/test|behave/.test(command) ? 'unknown' : 'unneeded');
    return { ...rewrite([...args, ...noInput]), role: 'test', runner: 'unittest' };
  }
  if (script?.endsWith('setup.py')) return leaveOut(args.includes('test') ? 'unknown' : 'unneeded');
  if (script) return { ...rewrite(args), ...classifyScript(script, project) };
  const printsVersion = original.words.some((word) => /^(--version|-VV?)$/.test(word));
  const isUnneeded = printsVersion || (UNNEEDED_PROGRAM.test(module ?? '') && module !== 'test');
  return leaveOut(isUnneeded ? 'unneeded' : 'unknown');
}

function cleanVariables({ variables }: RecipeStep, missingModules: string[]): RecipeStep['variables'] {
  const { PYTHONPATH = '', PYTEST_ADDOPTS = '', ...others } = variables;
  const importPath = PYTHONPATH.split(/[:;](?!\\)/)
    .filter(Boolean)
    .join(nodePath.delimiter);
  const options = cleanPytestArguments(splitShellWords(PYTEST_ADDOPTS), missingModules)
    .map((word) => (/\s/.test(word) ? JSON.stringify(word) : word))
    .join(' ');
  return {
    ...others,
    ...(importPath && { PYTHONPATH: importPath }),
    ...(options && { PYTEST_ADDOPTS: options }),
  };
}
