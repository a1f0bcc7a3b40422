// Runs beside a test command. Its input closes only if Verdict dies, and it then ends the tests.
import { endProcesses } from './ending';

let leader = '';
process.stdin.on('data', (chunk) => (leader += chunk.toString()));
process.stdin.on('close', () => {
  if (Number(leader) > 1) endProcesses(Number(leader), process.argv[2] ?? '', 'SIGKILL');
});
