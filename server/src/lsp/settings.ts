import { z } from 'zod';
import { InputError } from '../model/errors';
import type { Overrides } from '../model/verification';
import type { VerifyOnSave } from './protocol';

export interface Settings {
  verifyOnSave: VerifyOnSave;
  mutation: boolean;
  overrides: Overrides;
}

const schema = z.object({
  verifyOnSave: z.enum(['afterFirstRun', 'always', 'never']).default('afterFirstRun'),
  mutation: z.boolean().default(true),
  testCommand: z.string().optional(),
  python: z.string().optional(),
  timeout: z.number().positive().optional(),
  jobs: z.number().int().positive().optional(),
});

/** Reads the `verdict` section. Editors send an unset setting as null or "", which must not beat verdict.json. */
export function parseSettings(section: unknown): Settings {
  const given = Object.entries(section ?? {}).filter(([, value]) => value !== null && value !== '');
  const parsed = schema.safeParse(Object.fromEntries(given));
  if (!parsed.success) {
    const problems = parsed.error.issues.map(
      ({ path, message }) => `The setting verdict.${path.join('.')} is wrong. ${message}.`,
    );
    throw new InputError(problems.join(' '));
  }
  const { verifyOnSave, mutation, ...overrides } = parsed.data;
  return { verifyOnSave, mutation, overrides };
}
