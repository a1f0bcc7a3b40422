// Validates the content of verdict.json. docs/verdict.schema.json publishes the same schema.
import * as z from 'zod/mini';
import { InputError } from '../../model/errors';
import { parseJsonc } from './jsonc';

// The message of each schema completes the phrase "<setting> must be".
const stringSchema = (requirement: string) => z.string(requirement).check(z.regex(/^[^\0]+$/, requirement));
const integerSchema = (minimum: number) => {
  const requirement = `a whole number, ${minimum} or more`;
  return z.int(requirement).check(z.minimum(minimum, requirement));
};
const stringListSchema = (items: string) => z.array(stringSchema('a string'), `a list of ${items}`);
const methodSchema = z.enum(['fast', 'plain'], '"fast" or "plain"');
const SECONDS_REQUIREMENT = 'a number of seconds above 0';

export const configSchema = z.partial(
  z.strictObject(
    {
      $schema: stringSchema('a path or an address'),
      testCommand: stringSchema('a shell command'),
      python: stringSchema("an interpreter's path"),
      timeout: z.number(SECONDS_REQUIREMENT).check(z.positive(SECONDS_REQUIREMENT)),
      jobs: integerSchema(1),
      flakyRuns: integerSchema(1),
      ignore: stringListSchema('globs'),
      requireProof: stringListSchema('globs'),
      knownFailures: stringListSchema('test ids'),
      notInSuite: stringListSchema('globs and `marker:` names'),
      passEnv: stringListSchema('variable names'),
      mutation: z.partial(
        z.strictObject(
          {
            skipCalls: stringListSchema('function names'),
            maxMutants: integerSchema(1),
            method: methodSchema,
          },
          'an object',
        ),
      ),
      witness: z.partial(
        z.strictObject({ maxVariants: integerSchema(1), method: methodSchema }, 'an object'),
      ),
    },
    'an object',
  ),
);

export type StoredConfig = z.infer<typeof configSchema>;

function describeIssue(issue: z.core.$ZodIssue): string {
  if (issue.code !== 'unrecognized_keys') {
    const subject = issue.path.length > 0 ? `"${issue.path.join('.')}"` : 'it';
    return `${subject} must be ${issue.message}`;
  }
  const group = issue.path[0] as 'mutation' | 'witness' | undefined;
  const settings = group
    ? Object.keys(configSchema.shape[group].def.innerType.shape)
    : Object.keys(configSchema.shape).filter((key) => key !== '$schema');
  return `"${[...issue.path, issue.keys[0]].join('.')}" is not a setting (there are ${settings.join(', ')})`;
}

export function parseConfig(file: string, text: string): StoredConfig {
  const value = parseJsonc(text, (problem) => new InputError(`${file} is not valid JSON: ${problem}.`));
  const result = configSchema.safeParse(value ?? {});
  if (result.success) return result.data;
  throw new InputError(`${file}: ${result.error.issues.map(describeIssue).join('; ')}.`);
}
