// Defines the tools that work on named functions: diagnose, converge, decompose and audit.
import path from 'node:path';
import * as z from 'zod';
import { resolveRealPath, toRelativeIfInside } from '../../../workspace/files/disk-paths';
import { pruneTests } from '../../../features/prune-tests/prune-tests';
import { converge } from '../../../features/test-writing/converge';
import { decompose } from '../../../features/extract/decompose';
import { diagnose } from '../../../features/diagnose/diagnose';
import type { FunctionRequest } from '../../../features/function-analysis/function-request';
import { parseTarget } from '../../../features/function-analysis/resolve-target';
import { toAuditReport } from '../../../model/results/test-audit';
import type {
  ConvergeResult,
  FunctionCommandResult,
  ExtractionCandidate,
  UnresolvedGap,
} from '../../../model/results/function-results';
import { InputError } from '../../../model/errors';
import { describeMutantEdit } from '../../../model/flag';
import { pluralize, formatList } from '../../../model/strings';
import { formatAuditHeadline } from '../../../report/test-audit-text';
import {
  formatCandidateRow,
  formatDecomposeHeadline,
  formatRedundantTestRows,
  formatBehaviorCounts,
} from '../../../report/function-results-text';
import { auditChange } from '../../../features/verify/audit-step';
import { CHANGE_ARGUMENTS, toChangeSource } from '../change-arguments';
import {
  finishWithSummary,
  type NextStep,
  continueWithTool,
  type ToolReply,
  truncateRows,
  stopAsUnproven,
} from '../tool-reply';
import {
  toSettingOverrides,
  RUN_ARGUMENTS,
  type ToolRunArguments,
  pickRunArguments,
  nonEmptyTextSchema,
} from '../run-arguments';
import { type ToolContext, defineTool } from '../tool-definition';
import { formatFindingRow } from './verify-change-tool';

const targetsSchema = z
  .array(nonEmptyTextSchema)
  .min(1)
  .describe('Each is FILE::function or FILE::Class.method, with FILE relative to root.');

const inputsSchema = z
  .array(nonEmptyTextSchema)
  .optional()
  .describe(`Arguments to start from, as code: '("team", 3)'. For a method also 'Cart(2).total(3)'.`);

function createFunctionRequest(input: ToolRunArguments, targets: string[]): FunctionRequest {
  const root = resolveRealPath(input.root);
  for (const target of targets) {
    const file = resolveRealPath(path.resolve(root, parseTarget(target).file));
    if (toRelativeIfInside(root, file) === undefined) {
      throw new InputError(`${target} lies outside ${input.root}.`);
    }
  }
  return { targets, cwd: input.root, overrides: toSettingOverrides(input) };
}

function createReply(
  data: FunctionCommandResult,
  headline: string,
  rows: string[],
  nextStep: NextStep,
): ToolReply {
  const { targets, obstacle, limits } = data;
  return {
    headline: `${formatList(targets)}: ${obstacle ?? headline}`,
    details: [...truncateRows(rows), ...truncateRows(limits)],
    nextStep: obstacle ? stopAsUnproven('Get the suite green, and call again.') : nextStep,
    data,
  };
}

function suggestVerifyAgain(input: ToolRunArguments, context: ToolContext): NextStep {
  return continueWithTool(
    'verify_change',
    context.getHistory(input.root).lastVerifyInput ?? pickRunArguments(input),
  );
}

function requestInputOrManualTests(residuals: UnresolvedGap[], toolName: string): NextStep {
  return stopAsUnproven(
    residuals.some(({ status }) => status === 'needs-input')
      ? `An input is needed. Work one out from the code, or ask the user, and give it to ${toolName} in inputs. Or write the test, and give it to prove_test.`
      : 'Write the tests for what is left by hand. For a finding of the change, prove_test checks one.',
  );
}

function concludeWithoutNewTests({ isComplete, residuals }: ConvergeResult): NextStep {
  if (!isComplete) return requestInputOrManualTests(residuals, 'converge');
  if (residuals.length === 0)
    return finishWithSummary('The tests now catch every mutant that an input was found for.');
  return stopAsUnproven(
    'No input told these mutants from the original. If none can, the user may flag them with `verdict flag`.',
  );
}

const formatGapRow = ({ file, line, status, reason }: UnresolvedGap): string =>
  `${file}:${line} ${status}: ${reason}`;

export const diagnoseTool = defineTool({
  name: 'diagnose',
  title: 'Diagnose a function',
  description:
    "Lists what a function's tests miss: code that they do not run, and mutants (small deliberate edits) that they do not catch. It writes nothing.",
  effect: 'runs-commands',
  input: { targets: targetsSchema, ...RUN_ARGUMENTS },
  async run(input, context) {
    const diagnosis = await diagnose(createFunctionRequest(input, input.targets), context);
    const { behaviors, unreached, unpinned, limits } = diagnosis;
    const rows = [
      ...unreached.map(({ file, line, message }) => `${file}:${line} ${message}`),
      ...unpinned.map(
        (behavior) =>
          `${behavior.file}:${behavior.line} No test notices ${describeMutantEdit(behavior)}. ${behavior.hint}`,
      ),
    ];
    const stepWithoutGaps =
      limits.length > 0
        ? stopAsUnproven('Not all of it was measured.')
        : finishWithSummary('The tests miss nothing.');
    const nextStep =
      rows.length > 0
        ? continueWithTool('converge', { ...pickRunArguments(input), targets: input.targets })
        : stepWithoutGaps;
    return createReply(diagnosis, formatBehaviorCounts(behaviors), rows, nextStep);
  },
});

export const convergeTool = defineTool({
  name: 'converge',
  title: 'Write the missing tests',
  description:
    "Finds inputs for what a function's tests miss, and writes the fewest proven tests into the project. They assert what the code does today, bugs included: read them.",
  effect: 'runs-commands',
  input: {
    targets: targetsSchema,
    inputs: inputsSchema,
    fast: z.boolean().optional().describe('Try fewer inputs.'),
    ...RUN_ARGUMENTS,
  },
  async run(input, context) {
    const { targets, inputs = [], fast } = input;
    const convergence = await converge({ ...createFunctionRequest(input, targets), inputs, fast }, context);
    const { tests, written, behaviors, residuals } = convergence;
    const wrote =
      tests.length > 0
        ? `Wrote ${pluralize(tests.length, 'test')} to ${formatList(written)}. They assert what the code does today: check that it is right.`
        : 'Wrote nothing.';
    // With no new test, verifying again would give the same verdict, and the agent would loop for ever.
    const nextStep =
      tests.length > 0 ? suggestVerifyAgain(input, context) : concludeWithoutNewTests(convergence);
    return createReply(
      convergence,
      `${wrote} ${formatBehaviorCounts(behaviors)}`,
      residuals.map(formatGapRow),
      nextStep,
    );
  },
});

export const decomposeTool = defineTool({
  name: 'decompose',
  title: 'Extract functions, proven by tests',
  description:
    'Proposes blocks of a function to extract, and tries each against tests that catch its mutants. With apply, writes the proven ones and their tests. Without, writes nothing.',
  effect: 'runs-commands',
  input: {
    targets: targetsSchema,
    inputs: inputsSchema,
    apply: z.boolean().optional().describe('Write what is proven.'),
    ...RUN_ARGUMENTS,
  },
  async run(input, context) {
    const { targets, inputs = [], apply } = input;
    const result = await decompose({ ...createFunctionRequest(input, targets), inputs, apply }, context);
    const { candidates, applied, residuals, refusals } = result;
    const hasCandidate = (wanted: ExtractionCandidate['status']): boolean =>
      candidates.some(({ status }) => status === wanted);
    const chooseNextStep = (): NextStep => {
      if (applied.length > 0) return suggestVerifyAgain(input, context);
      if (hasCandidate('proven')) return continueWithTool('decompose', { ...input, apply: true });
      if (hasCandidate('unproven')) return requestInputOrManualTests(residuals, 'decompose');
      return finishWithSummary(
        hasCandidate('rejected')
          ? 'Every extraction was rejected. Leave the function as it is.'
          : 'There is nothing to extract.',
      );
    };
    const rows = [
      ...candidates.map((candidate) => `${candidate.status}: ${formatCandidateRow(candidate)}`),
      ...refusals,
    ];
    return createReply(result, formatDecomposeHeadline(result), rows, chooseNextStep());
  },
});

export const auditTool = defineTool({
  name: 'audit',
  title: 'Audit tests',
  description:
    "With targets, lists a function's tests that add nothing to the others. Without, reads the changed tests for weak ones, and runs nothing. It is advice, and deletes nothing.",
  effect: 'runs-commands',
  input: { targets: targetsSchema.optional(), ...CHANGE_ARGUMENTS, ...RUN_ARGUMENTS },
  async run(input, context) {
    const source = toChangeSource(input);
    if (!input.targets) {
      const { audit } = await auditChange(input.root, source, [], context.signal);
      const details = truncateRows(audit.findings.map(formatFindingRow));
      const nextStep = finishWithSummary('This is advice. No test was run, so it is no verdict.');
      return { headline: formatAuditHeadline(audit), details, nextStep, data: toAuditReport(audit) };
    }
    if (source.kind !== 'working-tree') {
      throw new InputError('Give either targets or a change, and not both.');
    }
    const result = await pruneTests(createFunctionRequest(input, input.targets), context);
    const { kept, redundant, next: command } = result;
    const headline = `${redundant.length} of ${pluralize(kept.length + redundant.length, 'test')} can be removed.`;
    const summary =
      redundant.length > 0 ? `The user can remove them with \`${command}\`.` : 'None is redundant.';
    return createReply(result, headline, formatRedundantTestRows(redundant), finishWithSummary(summary));
  },
});
