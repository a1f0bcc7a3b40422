// Tests how a repository is divided into projects.
import { expect, test } from 'vitest';
import { ProjectLayout } from '../../../server/src/workspace/files/project-layout';
import { createMemoryProject } from '../../support/memory-project';

test("a module named setup.py and the tests' requirements do not make a project", () => {
  const project = createMemoryProject({
    'api/setup.py': '',
    'api/app/__init__.py': '',
    'api/app/setup.py': '',
    'api/tests/requirements.txt': '',
    'web/package.json': '{}',
  });
  expect([...new ProjectLayout('python', project).filesByProject.keys()]).toEqual(['.', 'api']);
});
