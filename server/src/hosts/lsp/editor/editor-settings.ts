// Validates the editor's `verdict.*` settings and turns them into a verification request.
import * as z from 'zod';
import { InputError } from '../../../model/errors';
import { createSettingFix } from '../../../model/setup-problem';
import type { ChangeSource, ConfigOverrides, VerifyRequest } from '../../../model/verification';
import type { SeverityName, VerifyOnSave } from '../protocol';

export interface EditorSettings {
  verifyOnSave: VerifyOnSave;
  mutation: boolean;
  reuse: boolean;
  codeLens: boolean;
  severity: Record<string, SeverityName>;
  overrides: ConfigOverrides;
}

const settingsSchema = z.object({
  verifyOnSave: z.enum(['afterFirstRun', 'always', 'never']).default('afterFirstRun'),
  mutation: z.boolean().default(true),
  reuse: z.boolean().default(true),
  codeLens: z.boolean().default(true),
  severity: z.record(z.string(), z.enum(['error', 'warning', 'information', 'hint', 'off'])).default({}),
  editorPython: z.string().optional(),
  editorSystemPython: z.string().optional(),
  testCommand: z.string().optional(),
  python: z.string().optional(),
  timeout: z.number().positive().optional(),
  knownFailures: z.array(z.string()).optional(),
  jobs: z.number().int().positive().optional(),
});

/** Editors send an unset setting as null or "". Those are dropped, so that they do not override verdict.json. */
export function parseEditorSettings(section: unknown): EditorSettings {
  const entries = Object.entries(section ?? {}).filter(([, value]) => value !== null && value !== '');
  const parsed = settingsSchema.safeParse(Object.fromEntries(entries));
  if (!parsed.success) {
    const problems = parsed.error.issues.map(
      ({ path, message }) => `The setting verdict.${path.join('.')} is wrong. ${message}.`,
    );
    const name = `verdict.${String(parsed.error.issues[0]?.path[0])}`;
    throw new InputError(problems.join(' '), createSettingFix(name, 'Open the Setting'));
  }
  const { verifyOnSave, mutation, reuse, codeLens, severity, ...overrides } = parsed.data;
  return { verifyOnSave, mutation, reuse, codeLens, severity, overrides };
}

export const DEFAULT_EDITOR_SETTINGS = parseEditorSettings({});

export function createVerifyRequest(
  folder: string,
  mode: ChangeSource,
  { overrides, mutation, reuse }: EditorSettings,
): VerifyRequest {
  return { folder, mode, overrides, mutate: mutation, flakyCheck: false, reuse };
}
