// Words the parts of a message that tell the user what to do: with options in a terminal, and with settings and
// buttons in VS Code. Like a locale, the choice holds for a whole process.
import { type EquivalenceFlag, formatFlagCommand } from './flag';
import type { RunCommandFix } from './setup-problem';

type SettingName = 'testCommand' | 'python' | 'timeout';

interface Advice {
  /** Where a value is given, as the object of "with". */
  setting(name: SettingName): string;
  /** A sentence without its full stop. `place` says where the command runs, as in " in web". */
  runFix(fix: RunCommandFix, place?: string): string;
  /** `mutant` is given if there is only one. */
  markEquivalent(mutant?: EquivalenceFlag): string;
  unmarkEquivalent(mutant: EquivalenceFlag): string;
  /** What follows a mutant's description. Only a command line needs its id. */
  mutantId(id: string): string;
  /** Appended to the message that a trace was cut short. */
  liftTraceLimit: string;
  /** Appended to the message that there is no repository. */
  usePatch: string;
}

const OPTIONS: Record<SettingName, string> = {
  testCommand: '--test-cmd',
  python: '--python',
  timeout: '--timeout',
};

const TERMINAL_ADVICE: Advice = {
  setting: (name) => `${OPTIONS[name]} or \`${name}\` in verdict.json`,
  runFix: ({ command }, place = '') => `Run \`${command}\`${place}`,
  markEquivalent: (mutant) =>
    `run \`${mutant ? formatFlagCommand(mutant) : 'verdict flag FILE MUTANT_ID'} --reason TEXT\``,
  unmarkEquivalent: (mutant) => `Run \`${formatFlagCommand(mutant)} --remove\``,
  mutantId: (id) => ` (mutant id ${id})`,
  liftTraceLimit: ' --trace-budget 0 lifts the limit.',
  usePatch: ' Or give a patch with --diff.',
};

const EDITOR_ADVICE: Advice = {
  setting: (name) => `the setting \`verdict.${name}\``,
  runFix: ({ title }) => `Choose "${title}" in the Verdict view`,
  markEquivalent: () => 'choose the quick fix "Mark as equivalent" on its line',
  unmarkEquivalent: () => 'Choose the quick fix "Unmark as equivalent" on its line',
  mutantId: () => '',
  liftTraceLimit: '',
  usePatch: '',
};

/** Read it when a message is built, and not when a module is loaded. */
export let advice = TERMINAL_ADVICE;

export function useEditorAdvice(): void {
  advice = EDITOR_ADVICE;
}
