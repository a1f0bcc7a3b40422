// Reads the scripts of package.json as steps, each of which may call other scripts.
import picomatch from 'picomatch';
import type { PackageJson } from '../../../languages/javascript/project/package-json';
import { splitShellWords } from '../../process/shell-words';
import { JAVASCRIPT_RUNNERS } from './runners';

export type PackageScripts = NonNullable<PackageJson['scripts']>;

const SCRIPT_CALL =
  /(?:\b(?:npm|pnpm|yarn|bun)(?: run(?:-script)?)?(?: -s| --silent)?[ :]|\bnode --run )([\w:.*-]+)/g;
const SCRIPT_LIST = /^(run-[sp]|npm-run-all2?) /;
const END_TO_END = /\b(playwright (test|install)|cypress (run|open)|wdio|nightwatch|testcafe|detox test)\b/;
const BUILD =
  /\b(build|compile|bundle|codegen|generate|tsc(?!.*--noEmit)|tsup|tsdown|rollup|babel|swc|esbuild|webpack)\b/;
/** What acts outside the project, or on its installed packages. */
export const OUTSIDE_EFFECT =
  /\b(docker|podman|kubectl|deploy|publish|ssh|(npm|pnpm|yarn|bun) (install|ci|i|add)|migrate|db[ :](push|reset|seed))\b|\b(rm|rimraf)\b[^&|;]* ["']?(\/|~|\$)/;
const STEP_PREFIX = /^((\w+=[\w./:=-]*|cross-env|env|npx|(pnpm|yarn) exec) +)+/;
/** Options before `--` could send the call to another package. */
const ONLY_SCRIPT_CALL =
  /^(?:npm|pnpm|yarn)(?: run)?(?: -s| --silent)? ([\w:.-]+)(?: -s| --silent)?(?: -- .*)?$/;
const SHELL_OPERATOR = /[;|&`\n]|\$\(/;
const RUNNER_STEP = /^(vitest|jest|react-scripts test)( |$)/;
const CHECK_STEP = /^(eslint|prettier|biome|oxlint|xo|standard|tsc|vue-tsc|tsd|rimraf)( |$)/;

function listCalledScripts(step: string, scripts: PackageScripts): string[] {
  const patterns = SCRIPT_LIST.test(step)
    ? splitShellWords(step).slice(1)
    : [...step.matchAll(SCRIPT_CALL)].map(([, name = '']) => name);
  return patterns
    .filter(Boolean)
    .flatMap((pattern) =>
      Object.keys(scripts).filter(
        (name) => name === pattern || (pattern.includes('*') && picomatch.isMatch(name, pattern)),
      ),
    );
}

/** `step` with the text of every script that it leads to. */
export function readWithCalledScripts(step: string, scripts: PackageScripts): string {
  const texts = new Set([step]);
  for (const text of texts) {
    for (const name of splitScript(text).flatMap((inner) => listCalledScripts(inner, scripts)))
      texts.add(String(scripts[name]));
  }
  return [...texts].join('\n');
}

/** The steps that `&&` joins. */
export function splitScript(script: unknown): string[] {
  const steps =
    typeof script === 'string' ? script.match(/(?:"[^"]*"|'[^']*'|\([^()]*\)|(?!&&)[^])+(?:&&)?/g) : [];
  return (steps ?? []).map((step) => step.replace(/&&$/, '').trim());
}

export const startsRunner = (text: string): boolean =>
  JAVASCRIPT_RUNNERS.some(({ script }) => script.test(text));

/** Splits a script into the steps that drive a browser against a running application, and the others. */
export function splitEndToEndSteps(
  script: string,
  scripts: PackageScripts,
): { kept: string[]; endToEnd: string[] } {
  const result = { kept: [] as string[], endToEnd: [] as string[] };
  const visit = (text: string, callers: string[]): void => {
    for (const step of splitScript(text)) {
      const whole = readWithCalledScripts(step, scripts);
      const called = listCalledScripts(step, scripts).filter((name) => !callers.includes(name));
      if (!END_TO_END.test(whole)) result.kept.push(step);
      else if (!startsRunner(whole)) result.endToEnd.push(step);
      else if (called.length === 0 || startsRunner(step)) result.kept.push(step);
      else for (const name of called) visit(String(scripts[name]), [...callers, name]);
    }
  };
  visit(script, ['test']);
  return result;
}

/** The steps that build before the `test` script tests. */
export function listBuildSteps(scripts: PackageScripts): string[] {
  const steps = [...splitScript(scripts.pretest), ...splitScript(scripts.test)].flatMap((step) =>
    SCRIPT_LIST.test(step) ? listCalledScripts(step, scripts).map((name) => `npm run ${name}`) : step,
  );
  return steps.filter((step) => {
    const whole = readWithCalledScripts(step, scripts);
    const isTest = startsRunner(whole) || END_TO_END.test(whole) || /\s(test|lint)(:\S+)?(\s|$)/.test(step);
    return BUILD.test(whole) && !isTest && !OUTSIDE_EFFECT.test(whole);
  });
}

/** The steps that `text` runs, in order, without variables and launchers. A call of a script stands for its steps. */
function listPlainSteps(text: unknown, scripts: PackageScripts, callers: string[] = []): string[] {
  return splitScript(text).flatMap((whole) => {
    const step = whole.replace(STEP_PREFIX, '');
    const [, name = ''] = ONLY_SCRIPT_CALL.exec(step) ?? [];
    if (SHELL_OPERATOR.test(step) || !Object.hasOwn(scripts, name) || callers.includes(name)) return step;
    return [`pre${name}`, name, `post${name}`].flatMap((script) =>
      listPlainSteps(scripts[script], scripts, [...callers, name]),
    );
  });
}

/** Whether the last step of `command` is vitest or jest, and only linters and compilers come before it. */
export function endsWithRunner(command: string, scripts: PackageScripts): boolean {
  const steps = listPlainSteps(command, scripts);
  return (
    steps.length > 0 &&
    steps.every(
      (step, index) =>
        !SHELL_OPERATOR.test(step) && (index === steps.length - 1 ? RUNNER_STEP : CHECK_STEP).test(step),
    )
  );
}
