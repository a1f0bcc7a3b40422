// Creates a repository with the change of the example in docs/example.
import fs from 'node:fs';
import path from 'node:path';
import { type FileChanges, TestRepository } from './test-repository';

function readVersion(version: 'before' | 'after'): FileChanges {
  const folder = path.join(import.meta.dirname, '../../docs/example', version);
  return Object.fromEntries(
    fs.readdirSync(folder).map((name) => [name, fs.readFileSync(path.join(folder, name))]),
  );
}

export const createExampleRepository = (): TestRepository =>
  new TestRepository(readVersion('before'), readVersion('after'), 'shipping');
