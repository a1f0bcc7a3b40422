// The engine is replaced here, since no suite of a test ends mutants as fast as a warm worker does.
import { expect, onTestFinished, test, vi } from 'vitest';
import type { Editor } from '../../server/src/lsp/editor';
import type { Status } from '../../server/src/lsp/protocol';
import { Repository } from '../../server/src/lsp/repository';
import type { Workspace } from '../../server/src/lsp/workspace';
import type { Verification } from '../../server/src/model/verification';
import { verify } from '../../server/src/verify/verify';

vi.mock('../../server/src/verify/verify');

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

test('500 mutants in two seconds are a few messages, and the last before a pause is shown', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const result = {
    root: '/project',
    files: [],
    findings: [],
    report: { verdict: 'UNPROVEN', reason: '' },
  } as unknown as Verification;
  vi.mocked(verify).mockImplementation(async (_request, { onProgress, onPartial }) => {
    for (let done = 1; done <= 500; done++) {
      await pause(4);
      onProgress?.(`Mutant ${done}`);
      onPartial?.(result);
    }
    await pause(1000);
    return result;
  });
  const statuses: Status[] = [];
  const report = vi.fn();
  const editor = {
    watch: vi.fn(),
    log: vi.fn(),
    settings: () => ({}),
    progress: () => ({ report, begin: vi.fn(), done: vi.fn(), token: { onCancellationRequested: vi.fn() } }),
    notify: (_method: string, status: Status) => statuses.push(status),
  } as unknown as Editor;
  const workspace = { uriOf: String, openFilesUnder: () => [] } as unknown as Workspace;

  new Repository(result.root, editor, workspace).verify({ staged: false, scopeUri: '', asked: false });
  await vi.runAllTimersAsync();

  expect(statuses.slice(-2)).toMatchObject([{ reason: 'Mutant 500' }, { state: 'done' }]);
  expect(statuses.length).toBeGreaterThan(5);
  expect(Math.max(statuses.length, report.mock.calls.length)).toBeLessThan(20);
});
