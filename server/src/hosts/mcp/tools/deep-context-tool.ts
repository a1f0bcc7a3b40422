// Defines the `deep_context` tool, which returns the full result of an earlier call as JSON.
import * as z from 'zod';
import { InputError } from '../../../model/errors';
import { finishWithSummary, continueWithTool } from '../tool-reply';
import { nonEmptyTextSchema } from '../run-arguments';
import { defineTool } from '../tool-definition';

export const deepContextTool = defineTool({
  name: 'deep_context',
  title: 'Get the full result',
  description:
    "Gives, as JSON, all that the project's last answer left out: every statement, branch, mutant and test output. It runs nothing.",
  effect: 'reads',
  input: {
    tool: z
      .enum(['verify_change', 'prove_test', 'diagnose', 'converge', 'decompose', 'audit'])
      .optional()
      .describe('The tool whose last answer is wanted. Default: the newest of all.'),
    part: nonEmptyTextSchema
      .optional()
      .describe('Only this key of the JSON, such as "coverage" or "mutation".'),
  },
  run({ root, tool, part }, context) {
    const results = [...context.getHistory(root).results];
    const [name, data] = results.findLast(([toolName]) => !tool || toolName === tool) ?? [];
    if (!name || !data) {
      if (tool && tool !== 'verify_change') throw new InputError(`${tool} has not answered for ${root}.`);
      return {
        headline: `Nothing has been verified in ${root}.`,
        details: [],
        nextStep: continueWithTool('verify_change', { root }),
      };
    }
    const parts = new Map(Object.entries(data).filter(([, value]) => value !== undefined));
    if (part && !parts.has(part)) {
      throw new InputError(`The answer of ${name} has no ${part}. It has ${[...parts.keys()].join(', ')}.`);
    }
    return {
      headline: `The last answer of ${name}:`,
      details: [JSON.stringify(part ? parts.get(part) : data)],
      nextStep: finishWithSummary('These numbers are from that call, and say nothing of later edits.'),
    };
  },
});
