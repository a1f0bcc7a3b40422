// `npm run lint:workflows`: checks the workflows, those in the manual, and the action's script.
// It needs actionlint and shellcheck on PATH.
import fs from 'node:fs';
import path from 'node:path';
import { ROOT, run } from './tools.mjs';

run('actionlint', []);
run('shellcheck', ['scripts/github-action.sh', '.ci/run']);

const manual = fs.readFileSync(path.join(ROOT, 'docs/github-actions.md'), 'utf8');
for (const [, workflow = ''] of manual.matchAll(/```yaml\n([^]*?)```/g)) {
  // actionlint checks the inputs and outputs of an action only if it is local.
  const input = workflow.replaceAll('OWNER/REPOSITORY@REF', './');
  const name = '.github/workflows/test.yml';
  run('actionlint', ['-stdin-filename', name, '-'], { input, stdio: ['pipe', 'inherit', 'inherit'] });
}
