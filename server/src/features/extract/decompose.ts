// Implements `verdict decompose`: proposes blocks of a function to extract, pins the function's behavior with
// tests that kill its mutants, and offers only the extractions with which those tests and the suite still
// pass.
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { type Extraction, applyExtractions } from '../../languages/shared/extraction/find-extractions';
import {
  type ExtractionCandidate,
  type ExtractionOutcome,
  type DecomposeResult,
  listProvenCandidates,
} from '../../model/results/function-results';
import { InputError } from '../../model/errors';
import { flattenStatements } from '../../model/statement';
import { containsSpan, type LineIndex, type Range, type Span } from '../../model/positions';
import type { TaskContext } from '../../model/verification';
import { toSingleLine, formatList } from '../../model/strings';
import { ExtractionValidator } from './extraction-validator';
import { inferExtractionTypes } from './type-checker-queries';
import { PendingEdits, type PendingFileEdit } from '../function-analysis/pending-edits';
import { formatCode } from '../function-analysis/format-code';
import {
  validateUserInputs,
  isMutationComplete,
  pinFunction,
  type PinningResult,
  type PinningOptions,
  saveUserInputs,
  summarizePinning,
} from '../test-writing/pin-function';
import {
  type FunctionRequest,
  type CursorRequest,
  createRequestAtCursor,
  withTargets,
} from '../function-analysis/function-request';
import { formatVerdictCommand, quoteShellArgument } from '../function-analysis/verdict-command';
import { findTargetExtractions, toExtractableBlock } from './extractable-blocks';
import { explainIncompleteTests, findInputExample, resolveUnreachedCode } from './incomplete-tests';
import { addFlags } from '../flags/flag-commands';
import { measureFunction } from '../function-analysis/measure-function';
import { catchSuiteError } from '../function-analysis/suite-error';
import type { CommandTarget } from '../function-analysis/resolve-target';
import type { ProjectSession } from '../function-analysis/project-session';

interface DecomposeRequest extends FunctionRequest, Pick<PinningOptions, 'inputs'> {
  /** The statements to extract. Without it, the best few blocks are proposed. */
  selection?: Range;
}

type ExtractionReport = Omit<DecomposeResult, 'applied' | 'written' | 'next'>;

interface DecomposeRun {
  report: ExtractionReport;
  pendingEdits: PendingEdits;
  inputExample: string | undefined;
  /** Stores the user's `--input` values for later runs. */
  saveInputs: () => void;
}

const createUnprovenOutcome = (reason: string): ExtractionOutcome => ({ status: 'unproven', reason });

function toTrimmedSpan(lines: LineIndex, range: Range): Span {
  const start = lines.toOffset(range.start);
  const end = lines.toOffset(range.end);
  const text = lines.text.slice(start, end);
  return { start: end - text.trimStart().length, end: start + text.trimEnd().length };
}

/** Finds a reason why no suite, however good, could prove the extraction. */
function explainUnprovable(
  { file, lines, statements }: CommandTarget,
  { span, untyped }: Extraction,
): ExtractionOutcome | undefined {
  if (untyped.length > 0) {
    const names = formatList(untyped.map((name) => `\`${name}\``));
    return createUnprovenOutcome(`The type of ${names} is not known. Annotate it.`);
  }
  const excluded = flattenStatements(statements).find(
    (statement) => statement.exclusionLine && containsSpan(span, statement.span),
  );
  if (!excluded) return undefined;
  const { line } = lines.toPosition(excluded.span.start);
  return createUnprovenOutcome(`${file}:${line} is excluded from coverage, so no test is known to run it.`);
}

async function createExtractionCandidate(
  target: CommandTarget,
  extraction: Extraction,
  outcome: ExtractionOutcome,
  session: ProjectSession,
): Promise<ExtractionCandidate> {
  const { file, lines } = target;
  const { name, parameters, results, call } = extraction;
  const unformatted = { file, text: applyExtractions(lines.text, [extraction]) };
  // The diff must show what `--apply` would write.
  const edited =
    outcome.status === 'proven'
      ? await formatCode(unformatted, { file, text: lines.text }, session)
      : unformatted.text;
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  const diff = createTwoFilesPatch(
    `a/${file}`,
    `b/${file}`,
    lines.text,
    edited,
    undefined,
    undefined,
    options,
  );
  return {
    ...toExtractableBlock(target, extraction),
    name,
    parameters,
    results,
    call: toSingleLine(call),
    ...outcome,
    diff,
  };
}

class Decomposer {
  readonly pendingEdits: PendingEdits;
  readonly pinningResults: PinningResult[] = [];
  inputExample: string | undefined;
  private readonly candidates: ExtractionCandidate[] = [];
  private readonly refusals: string[] = [];
  private readonly validator: ExtractionValidator;
  private suiteErrorMessage: string | undefined;

  constructor(
    private readonly request: DecomposeRequest,
    private readonly session: ProjectSession,
  ) {
    this.pendingEdits = new PendingEdits(session.tree);
    this.validator = new ExtractionValidator(this.pendingEdits, session);
  }

  /** Adds the proven extractions and the pinned tests to `pendingEdits`. Nothing is written to disk. */
  async run(targets: CommandTarget[]): Promise<ExtractionReport> {
    const { pendingEdits, candidates, refusals } = this;
    for (const { file, lines } of targets) pendingEdits.recordOriginal(file, lines.text);
    for (const target of targets) {
      const extractions = await this.proposeExtractions(target);
      const provable = extractions.filter((extraction) => !explainUnprovable(target, extraction));
      const getOutcome = await this.pinAndValidate(target, provable);
      for (const extraction of extractions) {
        const outcome = explainUnprovable(target, extraction) ?? getOutcome(extraction);
        candidates.push(await createExtractionCandidate(target, extraction, outcome, this.session));
      }
    }
    pendingEdits.assertUnchangedOnDisk();
    for (const [file, { text }] of this.validator.provenByFile) pendingEdits.setText(file, text);
    const labels = targets.map(({ label }) => label);
    return {
      targets: labels,
      obstacle: this.suiteErrorMessage,
      candidates,
      refusals,
      ...summarizePinning(this.pinningResults),
    };
  }

  private async proposeExtractions(target: CommandTarget): Promise<Extraction[]> {
    const { selection: range } = this.request;
    const options = {
      selection: range && toTrimmedSpan(target.lines, range),
      takenNames: this.candidates.filter(({ file }) => file === target.file).map(({ name }) => name),
    };
    let found = await findTargetExtractions(target, options);
    const types =
      typeof found !== 'string' && (await inferExtractionTypes(target, found, this.session.executor.signal));
    if (types) found = await findTargetExtractions(target, { ...options, types });
    if (typeof found !== 'string') return found;
    this.refusals.push(`Nothing can be extracted from ${target.label}, because ${found}.`);
    return [];
  }

  private async pinAndValidate(
    target: CommandTarget,
    extractions: Extraction[],
  ): Promise<(extraction: Extraction) => ExtractionOutcome> {
    const { request, pendingEdits, session } = this;
    let outcomes = new Map<Extraction, ExtractionOutcome>();
    let fallback = createUnprovenOutcome('It was not tried.');
    if (extractions.length > 0) {
      // After one suite error, the remaining targets are not tried.
      this.suiteErrorMessage ??= await catchSuiteError(async () => {
        const measurement = await measureFunction(target, session);
        const pinning = resolveUnreachedCode(
          await pinFunction(measurement, request, pendingEdits, session),
          measurement,
        );
        this.pinningResults.push(pinning);
        if (isMutationComplete(pinning)) {
          outcomes = await this.validator.validate(target, measurement.suite, extractions);
        } else {
          fallback = createUnprovenOutcome(explainIncompleteTests(pinning));
          this.inputExample ??= await findInputExample(measurement);
        }
      });
    }
    return (extraction) => outcomes.get(extraction) ?? fallback;
  }
}

function assertTargetsNotNested(targets: CommandTarget[]): void {
  const encloses = (outer: CommandTarget, inner: CommandTarget): boolean =>
    outer !== inner &&
    outer.file === inner.file &&
    outer.definitions.some(({ span }) =>
      inner.definitions.some((definition) => containsSpan(span, definition.span)),
    );
  const inner = targets.find((target) => targets.some((outer) => encloses(outer, target)));
  if (inner) throw new InputError(`${inner.label} lies inside another target. Decompose one at a time.`);
}

function suggestNextCommand(result: Omit<DecomposeResult, 'next'>, { inputs }: DecomposeRequest): string {
  const { targets, obstacle, applied, residuals } = result;
  const formatRerun = (...flags: string[]): string =>
    formatVerdictCommand(
      'decompose',
      targets,
      ...inputs.map((input) => `--input ${quoteShellArgument(input)}`),
      ...flags,
    );
  if (applied.length > 0) return 'verdict verify-diff';
  if (listProvenCandidates(result).length > 0) return formatRerun('--apply');
  if (residuals.some(({ status }) => status === 'needs-input')) return formatRerun("--input '(…)'");
  return obstacle ? formatRerun() : formatVerdictCommand('diagnose', targets);
}

function runDecomposer(request: DecomposeRequest, context: TaskContext): Promise<DecomposeRun> {
  return withTargets(request, context, async (targets, session) => {
    await validateUserInputs(request, targets);
    assertTargetsNotNested(targets);
    const decomposer = new Decomposer(request, session);
    const report = await decomposer.run(targets);
    context.signal.throwIfAborted();
    const saveInputs = (): void => saveUserInputs(decomposer.pinningResults, session);
    const { pendingEdits, inputExample } = decomposer;
    return { report, pendingEdits, inputExample, saveInputs };
  });
}

/** Without `apply`, or with nothing proven, no test and no source is written. */
export async function decompose(
  request: DecomposeRequest & { apply?: boolean },
  context: TaskContext,
): Promise<DecomposeResult> {
  const { report, pendingEdits, saveInputs } = await runDecomposer(request, context);
  const applied = request.apply ? listProvenCandidates(report) : [];
  if (applied.length > 0) pendingEdits.save();
  if (request.apply) saveInputs();
  const result = { ...report, applied, written: applied.length > 0 ? pendingEdits.files : [] };
  return { ...result, next: suggestNextCommand(result, request) };
}

interface CursorDecomposeRequest extends CursorRequest, Pick<DecomposeRequest, 'inputs' | 'selection'> {
  /** Mutants of the function to flag first. */
  equivalent?: { ids: string[]; reason?: string };
}

/** Returns the edits instead of writing them, because the editor applies them itself. Only inputs and flags are stored. */
export async function decomposeAtCursor(
  cursorRequest: CursorDecomposeRequest,
  context: TaskContext,
): Promise<ExtractionReport & Pick<DecomposeRun, 'inputExample'> & { edits: PendingFileEdit[] }> {
  const { inputs, selection, equivalent } = cursorRequest;
  const { signal } = context;
  const request = { ...(await createRequestAtCursor(cursorRequest, signal)), inputs, selection };
  if (equivalent) {
    const [target = ''] = request.targets;
    await addFlags({ target, ids: equivalent.ids, cwd: request.cwd, signal }, equivalent.reason);
  }
  const { report, pendingEdits, inputExample, saveInputs } = await runDecomposer(request, context);
  saveInputs();
  return {
    ...report,
    inputExample,
    edits: listProvenCandidates(report).length > 0 ? pendingEdits.edits : [],
  };
}
