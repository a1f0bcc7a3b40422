// Tests how programs and test commands are started, and what comes back if they cannot be.
import path from 'node:path';
import { expect, test } from 'vitest';
import { PROGRAM_NOT_FOUND } from '../../../server/src/execution/process/find-program';
import { runCommand } from '../../../server/src/execution/process/run-command';
import { runProgram } from '../../../server/src/execution/process/run-program';

const settings = { cwd: process.cwd(), signal: new AbortController().signal };
const NO_FOLDERS = [path.resolve('no-such-folder'), path.resolve('package.json/below-a-file')];

test('a program gets its input and the added variables, and gives its output and exit code', async () => {
  const script = 'process.stdin.pipe(process.stdout); console.error(process.env.ADDED); process.exitCode = 3';
  const options = { ...settings, env: { ADDED: 'yes' }, input: 'é\n' };
  const output = await runProgram(process.execPath, ['-e', script], options);
  expect(output).toEqual({ exitCode: 3, stdout: Buffer.from('é\n'), stderr: 'yes' });
});

test('a program may leave its input unread', async () => {
  const output = await runProgram(process.execPath, ['-e', '0'], { ...settings, input: 'x'.repeat(5e6) });
  expect(output.exitCode).toBe(0);
});

test('a program that cannot be started has no exit code', async () => {
  expect((await runProgram('no-such-program', [], settings)).exitCode).toBeUndefined();
  for (const cwd of NO_FOLDERS) {
    expect((await runProgram(process.execPath, [], { ...settings, cwd })).exitCode).toBeUndefined();
    expect((await runCommand('echo', { ...settings, cwd, timeoutMs: 9e4 })).exitCode).toBe(PROGRAM_NOT_FOUND);
  }
});

test('aborting ends the program, and throws the reason', async () => {
  const controller = new AbortController();
  const args = ['-e', 'setInterval(() => {}, 1000)'];
  const running = runProgram(process.execPath, args, { ...settings, signal: controller.signal });
  controller.abort(new Error('stopped'));
  await expect(running).rejects.toThrow('stopped');
});
