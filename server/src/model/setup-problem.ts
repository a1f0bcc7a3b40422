// Defines problems in a project's set-up that prevent a verdict, and the fixes that Verdict offers for them.

/** Entries for one of the lists in verdict.json. */
export interface SettingAddition {
  key: 'ignore' | 'notInSuite' | 'knownFailures';
  values: string[];
}

/** A fix runs a shell command, opens one of the editor's settings, or opens a file of the project. */
export type SetupFix = { title: string } & (
  | {
      kind: 'run';
      command: string;
      /** The same command as a program and its arguments, where shells would differ in how to quote it. */
      argv?: string[];
      /** Absolute, or relative to the root. */
      folder: string;
    }
  | { kind: 'setting'; setting: string }
  | {
      kind: 'edit';
      file: string;
      /** The initial text, if the file does not exist. */ template: string;
      addition?: SettingAddition;
    }
);

export type RunCommandFix = SetupFix & { kind: 'run' };

/** A problem whose cause is the set-up and not the change. */
export interface SetupProblem {
  /** The cause and the remedy, in words. */
  text: string;
  fix: SetupFix;
}

/** Why a part of the change was not measured, with the fix if there is one. */
export type UnknownReason = Pick<SetupProblem, 'text'> & Partial<SetupProblem>;

export const createSettingFix = (name: string, title: string): SetupFix => ({
  kind: 'setting',
  setting: name,
  title,
});

const ADDITION_TITLES: Record<SettingAddition['key'], string> = {
  ignore: 'Ignore in verdict.json',
  notInSuite: 'Declare Them in verdict.json',
  knownFailures: 'Declare as Known Failures',
};

export function createAdditionFix(key: SettingAddition['key'], values: string[], folder = '.'): SetupFix {
  const template = `${JSON.stringify({ [key]: values }, undefined, 2)}\n`;
  return {
    kind: 'edit',
    title: ADDITION_TITLES[key],
    file: folder === '.' ? 'verdict.json' : `${folder}/verdict.json`,
    template,
    addition: { key, values },
  };
}

/** A glob for this file alone. A path may hold the characters of a glob, as `app/[id]/page.tsx` does. */
export const toGlob = (file: string): string =>
  (file.includes('/') ? '' : '/') + file.replace(/[[\]{}()!]/g, '\\$&');

export const createIgnoreFix = (files: string[]): SetupFix => createAdditionFix('ignore', files.map(toGlob));

export const SET_TEST_COMMAND_FIX = createSettingFix('verdict.testCommand', 'Set the Test Command');
export const SET_PYTHON_FIX = createSettingFix('verdict.python', 'Choose Python');

/** The result of one check of `verdict doctor`. */
export interface DoctorCheck extends Partial<SetupProblem> {
  name: string;
  passed: boolean;
  text: string;
}
