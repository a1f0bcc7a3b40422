// Finds the programs that a step really starts: behind `uv run` or `env`, inside `sh -c` or a script, under `make`.
import { createLoadStep, readListedVariables } from './env-file';
import { readMakeCall } from './makefile';
import { getProgramName, type RecipeContext, type RecipeStep, resolveRecipePath, UNKNOWN } from './recipe';
import { ASSIGNMENT, readShellSteps } from './shell-steps';

/** These start a program in an environment, where the suite's command already runs. */
const LAUNCHER =
  /^((uv|poetry|pipenv|pdm|rye|pixi) run|(npm|pnpm|yarn) exec|npx|env|cross-env|exec|time|nice|c8|nyc)$/;
const LAUNCHER_OPTION_WITH_VALUE =
  /^(-[pn]|--(python|with|with-editable|with-requirements|extra|(only-|no-)?group|package|reporter))$/;
const SHELL = /^(ba|z|da)?sh$/;
const MAX_DEPTH = 8;

function stripLauncher(step: RecipeStep, context: RecipeContext): RecipeStep[] | undefined {
  const names = [getProgramName(step.words[0]), ...step.words.slice(1)];
  const length = [2, 1].find((count) => LAUNCHER.test(names.slice(0, count).join(' ')));
  if (length === undefined) return undefined;
  const words = step.words.slice(length);
  const variables = { ...step.variables };
  const loadSteps: RecipeStep[] = [];
  for (let word = words[0]; word !== undefined; word = words[0]) {
    const [, name, value] = ASSIGNMENT.exec(word) ?? [];
    const [envOption, attached] = /^--env-file(?:=(.*))?$/.exec(word) ?? [];
    if (name) variables[name] = value;
    else if (envOption) {
      const file = attached ?? words.splice(1, 1)[0] ?? '';
      const loaded = readListedVariables(file, step, context);
      if (loaded) Object.assign(variables, loaded, step.variables);
      else loadSteps.push(createLoadStep(file, step));
    } else if (word === '-m') return [...loadSteps, { ...step, variables, words: ['python', ...words] }];
    // These change where, or with which variables, the program runs.
    else if (/^--(directory|project|chdir)|^-[Cu]$/.test(word)) return undefined;
    else if (!word.startsWith('-')) break;
    words.splice(0, LAUNCHER_OPTION_WITH_VALUE.test(word) ? 2 : 1);
  }
  return [...loadSteps, { ...step, words, variables }];
}

function readShellText({ words, folder }: RecipeStep, { project }: RecipeContext): string | undefined {
  const isShell = SHELL.test(getProgramName(words[0]));
  if (isShell && /^-\w*c$/.test(words[1] ?? '')) return words[2];
  const [script = '', ...args] = isShell ? words.slice(1).filter((word) => !word.startsWith('-')) : words;
  const file = resolveRecipePath(folder, script);
  const text = file !== undefined && project.isListed(file) ? project.readText(file) : undefined;
  if (text === undefined || !(isShell || /^#!.*sh\b/.test(text))) return undefined;
  return text.replace(/"?\$(\{[@*]\}|[@*])"?/g, () => args.map((word) => `'${word}'`).join(' '));
}

function readInnerSteps(step: RecipeStep, context: RecipeContext): RecipeStep[] | undefined {
  const launched = stripLauncher(step, context);
  if (launched) return launched;
  if (getProgramName(step.words[0]) === 'make') {
    const environment = { ...context.environment, ...step.variables };
    return readMakeCall(step.words.slice(1), { ...context, environment, folder: step.folder })?.map(
      (inner) => ({ ...inner, variables: { ...step.variables, ...inner.variables } }),
    );
  }
  const text = readShellText(step, context);
  const steps = text === undefined ? undefined : readShellSteps(text, step, context);
  // A script that is not understood is still known by its name.
  return steps?.map((inner) =>
    inner.words[0]?.startsWith(UNKNOWN) && !text?.includes(step.words.at(-1) ?? '')
      ? { ...inner, words: [UNKNOWN + step.words.join(' '), ...inner.words] }
      : inner,
  );
}

export function expandSteps(steps: RecipeStep[], context: RecipeContext, depth = 0): RecipeStep[] {
  return steps.flatMap((step) => {
    if (step.words.length === 0) return [];
    const inner = depth < MAX_DEPTH ? readInnerSteps(step, context) : undefined;
    return inner ? expandSteps(inner, context, depth + 1) : step;
  });
}
