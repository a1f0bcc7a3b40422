// Compares the commands that test a change with those that the base states, in whichever file.
import { detectLanguage, findLanguageDefinition } from '../../languages/detect-language';
import { readPackageJson } from '../../languages/javascript/project/package-json';
import type { Change, ProjectTree } from '../../model/change';
import type { Suite } from '../../model/run';
import { explainNotChecked } from '../../workspace/files/neutral-files';
import { describeAsset, findRecipeTool, isProseOrMedia } from '../../workspace/files/path-patterns';
import { readWithCalledScripts } from './javascript/scripts';
import { RUNNERS } from './registry';

const RUNNER_WORDS = [...RUNNERS.map(({ commandWord }) => commandWord), /(^|\/)manage\.py$/];

const mayStateCommand = (file: string): boolean =>
  findRecipeTool(file) !== undefined ||
  !(detectLanguage(file) || isProseOrMedia(file) || describeAsset(file));

/** The new code with the base's version of each file that may state a command. Undefined if none changed. */
export function restoreBaseCommands({ base, candidate, files }: Change): ProjectTree | undefined {
  const paths = files.flatMap(({ path, basePath }) => [path, basePath]).filter(mayStateCommand);
  return paths.length > 0
    ? candidate.withEdits(paths.map((file) => [file, base.readEntry(file)]))
    : undefined;
}

export function withoutSameCommands(suites: Suite[], others: Suite[]): Suite[] {
  const toKey = ({ folder, command, variables }: Suite): string =>
    JSON.stringify([folder, command, variables]);
  const keys = new Set(others.map(toKey));
  return suites.filter((suite) => !keys.has(toKey(suite)));
}

/** Whether a command or the project's code may start the tool that reads `file`, which no run would show. */
export function mayStartRecipeTool(
  file: string,
  suites: Suite[],
  isConfigured: boolean,
  project: ProjectTree,
): boolean {
  const tool = findRecipeTool(file);
  if (!tool) return false;
  const isStartedBySuite = ({ command, folder }: Suite): boolean => {
    const text = readWithCalledScripts(command, readPackageJson(folder, project).scripts ?? {});
    const isOpaque = isConfigured && !RUNNER_WORDS.some((word) => hasWord(text, word));
    return isOpaque || hasWord(text, new RegExp(`(^|/)${tool}$|\\.sh$`));
  };
  const isStartedByCode = (code: string): boolean => {
    const startsProcess = findLanguageDefinition(code)?.startsProcess;
    const text = (startsProcess && project.readText(code)) ?? '';
    return new RegExp(`["'\`]${tool}["'\` ]`).test(text) && Boolean(startsProcess?.test(text));
  };
  return (
    suites.some(isStartedBySuite) ||
    project.paths.some((code) => isStartedByCode(code) && !explainNotChecked(code, project))
  );
}

function hasWord(command: string, pattern: RegExp): boolean {
  return command.split(/[\s;&|()"']+/).some((word) => pattern.test(word));
}
