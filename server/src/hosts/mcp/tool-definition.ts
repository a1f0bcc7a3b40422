// Builds an MCP tool from its definition. The tool validates its arguments and stores its result for `deep_context`.
import path from 'node:path';
import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import type { VerificationMemory } from '../../features/proposed-tests/prove-edits';
import { InputError } from '../../model/errors';
import type { TaskContext } from '../../model/verification';
import type { ToolReply } from './tool-reply';

/** What the server remembers of one project. */
export interface ProjectToolHistory {
  /** The full data of each tool's latest reply, by tool name, with the newest last. */
  results: Map<string, object>;
  /** The arguments of the last `verify_change` call for a change on disk, so that the call can be suggested again. */
  lastVerifyInput?: object;
  /** The last verification with mutants, against which `prove_test` judges. */
  verifications: VerificationMemory;
}

export interface ToolContext extends TaskContext {
  getHistory: (root: string) => ProjectToolHistory;
}

export interface McpTool {
  listing: Tool;
  call(input: unknown, context: ToolContext): Promise<ToolReply>;
}

const rootSchema = z
  .string({ error: "is required: the absolute path of the project's folder" })
  .refine((root) => path.isAbsolute(root), 'must be an absolute path')
  .describe("The absolute path of the project's folder.");

/** An editor calls a read-only tool without asking, so a tool that runs the project's code must not be marked so. */
const TOOL_ANNOTATIONS = {
  reads: { readOnlyHint: true, destructiveHint: false, openWorldHint: false },
  'runs-commands': { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
};

interface ToolDefinition<Shape extends z.ZodRawShape> {
  name: string;
  title: string;
  description: string;
  effect: keyof typeof TOOL_ANNOTATIONS;
  input: Shape;
  run(
    input: z.infer<z.ZodObject<Shape>> & { root: string },
    context: ToolContext,
  ): ToolReply | Promise<ToolReply>;
}

/** Unknown arguments are refused. If a misspelt `diff` were ignored, the verdict would be about another change. */
export function defineTool<Shape extends z.ZodRawShape>(definition: ToolDefinition<Shape>): McpTool {
  const { name, title, description, effect } = definition;
  const schema = z.strictObject({ root: rootSchema, ...definition.input });
  const inputSchema = z.toJSONSchema(schema, { target: 'draft-7', io: 'input' }) as Tool['inputSchema'];
  const annotations = TOOL_ANNOTATIONS[effect];
  return {
    listing: { name, title, description, inputSchema, annotations },
    async call(rawInput, context) {
      const parsed = schema.safeParse(rawInput ?? {});
      if (!parsed.success) {
        const problems = parsed.error.issues.map((issue) =>
          `${issue.path.join('.')} ${issue.message}`.trim(),
        );
        throw new InputError(
          `${problems.join('; ')}. ${name} takes ${Object.keys(schema.shape).join(', ')}.`,
        );
      }
      const input = parsed.data as Parameters<typeof definition.run>[0];
      const { results } = context.getHistory(input.root);
      // If this call fails, `deep_context` must not return the previous call's data as if it were this call's.
      results.delete(name);
      const reply = await definition.run(input, context);
      if (reply.data) results.set(name, reply.data);
      return reply;
    },
  };
}
