// Runs the call evaluator: the project's own test runner, started on a test file that makes the calls we send it
// instead of running tests. The project's code is thus compiled and imported just as it is in a real test.
import { setTimeout as sleep } from 'node:timers/promises';
import { getTestWriting } from '../../function-analysis/get-test-writing';
import type { TestFileContext } from '../../../languages/shared/test-writing/test-draft';
import type { TestInput } from '../../../languages/shared/test-writing/test-input';
import { renderOnOneLine, buildCallScript } from '../../../languages/shared/test-writing/render-code';
import type { EvaluatorDialect } from '../../../languages/shared/test-writing/test-writing-support';
import type { ProjectTree } from '../../../model/change';
import type { CallRequest, CallBatchResult, CallBatch } from '../../../model/runtime/call-protocol';
import type { Probe, Suite } from '../../../model/run';
import type { TestExecutor } from '../../../execution/test-executor';
import { withFileText } from '../../../workspace/files/edit-tree';
import { SocketChannel } from '../../../execution/process/socket-channel';

const STARTUP_TIMEOUT_MS = 120_000;
const RESPONSE_TIMEOUT_MS = 20_000;
const MAX_MEMORY_BYTES = 4 * 1024 ** 3;

export interface CallEvaluatorOptions {
  executor: TestExecutor;
  suite: Suite;
  tree: ProjectTree;
  /** The test file whose text is replaced by the evaluator's. */
  testFile: TestFileContext;
  probes: Probe[];
}

export interface InputBatch extends Omit<CallBatch, 'experiments' | 'needs'> {
  inputs: TestInput[];
  /** Files to import even if no input refers to them. */
  files?: string[];
}

/** The evaluator did not start, or has ended. The message completes a sentence after "because". */
export class CallEvaluatorError extends Error {}

export class CallEvaluator {
  private readonly dialect: EvaluatorDialect;

  private constructor(
    private readonly channel: SocketChannel,
    /** Rejects when the command ends. */
    private readonly processEnded: Promise<never>,
    testFile: TestFileContext,
  ) {
    this.dialect = getTestWriting(testFile.file).createEvaluatorDialect(testFile);
  }

  /** Starts an evaluator for `use`, and ends all its processes when `use` returns or throws. */
  static async open<T>(
    { executor, suite, tree, testFile, probes }: CallEvaluatorOptions,
    use: (evaluator: CallEvaluator) => Promise<T>,
  ): Promise<T> {
    const channel = await SocketChannel.open();
    const stop = new AbortController();
    try {
      const evaluatorTree = withFileText(
        tree,
        testFile.file,
        getTestWriting(testFile.file).renderEvaluatorFile(testFile),
      );
      const prepared = await executor.prepare(suite, evaluatorTree, {
        kind: 'evaluator',
        probes,
        files: [testFile.file],
        address: channel.address,
      });
      if (prepared.unplaced.length > 0) {
        throw new CallEvaluatorError('Verdict could not add its measuring code to that file');
      }
      const running = prepared.start({ signal: stop.signal, maxBytes: MAX_MEMORY_BYTES });
      const processEnded = running.then(({ exitCode }) => {
        if (exitCode === 0)
          throw new CallEvaluatorError(`\`${suite.command}\` does not run ${testFile.file}`);
        const cause = exitCode === undefined ? 'ran out of memory' : 'ended; the log has its output';
        throw new CallEvaluatorError(
          `\`${suite.command}\`, which was to try the inputs from ${testFile.file}, ${cause}`,
        );
      });
      // The process also ends when `use` is done, and then nothing awaits this rejection.
      processEnded.catch(() => undefined);
      try {
        const evaluator = new CallEvaluator(channel, processEnded, testFile);
        await evaluator.awaitWithTimeout(STARTUP_TIMEOUT_MS, channel.connected);
        return await use(evaluator);
      } finally {
        stop.abort();
        await running.catch(() => undefined);
      }
    } finally {
      channel.close();
    }
  }

  async evaluate(inputBatches: InputBatch[]): Promise<CallBatchResult[]> {
    const batches = inputBatches.map(({ inputs, files = [], ...rest }): CallBatch => {
      const needs = new Set(files.map((file) => this.dialect.getModule({ kind: 'name', name: '', file })));
      const experiments = inputs.map((input) => this.renderCall(input, needs));
      return { ...rest, experiments, needs: [...needs] };
    });
    const response = await this.awaitWithTimeout(
      RESPONSE_TIMEOUT_MS,
      this.channel.request(JSON.stringify(batches)),
    );
    if (response === undefined) throw new CallEvaluatorError('a call ended the process');
    return JSON.parse(response) as CallBatchResult[];
  }

  /** Inputs that render as the same code have the same key. */
  computeInputKey(input: TestInput): string {
    return JSON.stringify(this.renderCall(input, new Set()));
  }

  /** Adds each module that the call uses to `needs`. */
  private renderCall(input: TestInput, needs: Set<string>): CallRequest {
    const { dialect } = this;
    const recordingDialect: EvaluatorDialect = {
      ...dialect,
      renderReference: (name) => {
        needs.add(dialect.getModule(name));
        return dialect.renderReference(name);
      },
    };
    const { prepare, steps, action } = buildCallScript(input, recordingDialect, (root) => root);
    return {
      prepare: prepare.map(([name, code]) => [name, renderOnOneLine(code)]),
      steps: steps.map(renderOnOneLine),
      action: renderOnOneLine(action),
    };
  }

  private async awaitWithTimeout<T>(ms: number, response: Promise<T>): Promise<T> {
    const timer = new AbortController();
    const timeout = sleep(ms, undefined, { signal: timer.signal }).then(() => {
      throw new CallEvaluatorError('a call did not finish');
    });
    return Promise.race([response, this.processEnded, timeout]).finally(() => timer.abort());
  }
}
