// Remembers what the project's compiler answered for the text of a component. A language does no I/O, so the compiler
// is asked before the analysis starts. The markup of a text that is not recorded here counts as unparsed.
import type { CompilerAnswer } from '../../../model/runtime/component-protocol';

/** The most recently recorded comes last. */
const answers = new Map<string, CompilerAnswer>();
const MAX_EARLIER_ANSWERS = 200;

const toKey = (file: string, text: string): string => `${file}\0${text}`;

export function findCompilerAnswer(file: string, text: string): CompilerAnswer | undefined {
  return answers.get(toKey(file, text));
}

export function recordCompilerAnswers(
  latest: { file: string; text: string; answer: CompilerAnswer }[],
): void {
  for (const key of [...answers.keys()].slice(0, -MAX_EARLIER_ANSWERS)) answers.delete(key);
  for (const { file, text, answer } of latest) {
    answers.delete(toKey(file, text));
    answers.set(toKey(file, text), answer);
  }
}
