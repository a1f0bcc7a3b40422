// The spec of unittest, which Django's runner also builds on.
import path from 'node:path/posix';
import type { ProjectFolder, RunnerSpec } from '../runner-spec';
import { needsPytest } from './pytest';

const PLAIN_PATH = /^[\w./-]+$/;

/** Discovery enters packages only, so it must start in the nearest folder above the tests that is none. */
function findStartFolders({ folder, project, testFiles }: ProjectFolder): string[] {
  const starts = testFiles.map((file) => {
    let start = path.dirname(file);
    while (start !== folder && project.exists(path.join(start, '__init__.py'))) start = path.dirname(start);
    return path.relative(folder, start) || '.';
  });
  return [...new Set(starts)];
}

/** Undefined where discovery would miss tests, and pytest is there to find them. */
function chooseDiscoveryCommand(projectFolder: ProjectFolder): string | undefined {
  const { python, testFiles } = projectFolder;
  const [start = '.', ...otherStarts] = findStartFolders(projectFolder);
  const isDiscoverable =
    otherStarts.length === 0 &&
    PLAIN_PATH.test(start) &&
    testFiles.every((file) => path.basename(file).startsWith('test'));
  if (!isDiscoverable && python?.hasPytest) return undefined;
  const startOption = start !== '.' && PLAIN_PATH.test(start) ? ` -s ${start}` : '';
  const patternOption = testFiles.every((file) => file.endsWith('_test.py')) ? ' -p "*_test.py"' : '';
  return `python -m unittest discover${startOption}${patternOption}`;
}

export const unittest: RunnerSpec = {
  name: 'unittest',
  commandWord: /^unittest$/,
  selectsFiles: true,
  isolatesFiles: false,
  takesProbesInMemory: false,
  hasTrialServer: true,
  detect(projectFolder) {
    const { folder, project, testFiles } = projectFolder;
    if (testFiles.length === 0 || needsPytest(projectFolder)) return undefined;
    const isDjango = /django/i.test(project.readText(path.join(folder, 'manage.py')) ?? '');
    const command = isDjango ? 'python manage.py test --noinput' : chooseDiscoveryCommand(projectFolder);
    return command === undefined ? undefined : { command, runner: 'unittest' };
  },
};
