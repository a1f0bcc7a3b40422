// A small project in each runner's style, whose tests record that they ran.
import fs from 'node:fs';
import path from 'node:path';
import type { LocalVerification, VerifyRequest } from '../../server/src/model/verification';
import { type FileChanges, lines, summarizeVerification, TestRepository } from './test-repository';

export type Runner = 'pytest' | 'vitest' | 'jest' | 'node:test';

const SCRIPTS = { vitest: 'vitest run', jest: 'jest', 'node:test': 'node --test' };

/** `body` may use `fs`, `assert`, `HOME` and the module that the file is named after. */
export function createJavaScriptTest(runner: Runner, name: string, ...body: string[]): string {
  const load = (names: string, from: string) =>
    runner === 'vitest' ? `import ${names} from '${from}';` : `const ${names} = require('${from}');`;
  return lines(
    load('assert', 'node:assert'),
    load('fs', 'node:fs'),
    ...(runner === 'jest' ? [] : [load('{ test }', runner)]),
    load(`{ ${name} }`, `./${name}.js`),
    'const HOME = process.env.TEST_HOME;',
    `test('${name}', async () => {`,
    `  fs.appendFileSync(HOME + '/ran', '${name}\\n');`,
    ...body.map((line) => `  ${line}`),
    '});',
  );
}

export function createPythonTest(name: string, ...body: string[]): string {
  return lines(
    'import os',
    `from ${name} import ${name}`,
    'HOME = os.environ["TEST_HOME"]',
    `def test_${name}():`,
    '    with open(HOME + "/ran", "a") as log:',
    `        log.write("${name}\\n")`,
    ...body.map((line) => `    ${line}`),
  );
}

/** What must not depend on reuse. */
export function describeAnswer(verification: LocalVerification): unknown {
  const { reasonCodes, coverage, testScope, mutation, notes } = verification.report;
  const mutants = mutation?.mutants.map(({ id, status }) => `${id} ${status}`);
  const statements = verification.files.flatMap((file) =>
    file.statements.map(({ status, tests }) => [file.file, status, tests.map(({ name }) => name).sort()]),
  );
  return {
    findings: summarizeVerification(verification).sort(),
    reasonCodes,
    coverage,
    testScope,
    notes,
    mutants,
    statements,
  };
}

/** Has the functions `fee`, `tax` and `tip`, each with a file and a test file. The change makes `fee` return 2. */
export class ReuseProject {
  readonly repository: TestRepository;

  constructor(
    readonly runner: Runner,
    files: FileChanges = {},
  ) {
    const base: FileChanges = { 'README.md': 'Fees\n' };
    for (const name of ['fee', 'tax', 'tip']) {
      Object.assign(base, this.createSource(name, '1'), this.createTest(name));
    }
    if (runner !== 'pytest') {
      const type = runner === 'vitest' ? 'module' : 'commonjs';
      base['package.json'] = JSON.stringify({ type, scripts: { test: SCRIPTS[runner] } });
    }
    this.repository = new TestRepository({ ...base, ...files }, this.createSource('fee', '2'));
    this.repository.env.CI = '';
    if (runner === 'vitest' || runner === 'jest') this.repository.withNodeModules();
  }

  createSource(name: string, value: string): FileChanges {
    if (this.runner === 'pytest') return { [`${name}.py`]: lines(`def ${name}():`, `    return ${value}`) };
    const definition = [`function ${name}() {`, `  return ${value};`, '}'];
    const exported = this.runner === 'vitest' ? `export { ${name} };` : `module.exports = { ${name} };`;
    return { [`${name}.js`]: lines(...definition, exported) };
  }

  createTest(name: string, ...body: string[]): FileChanges {
    return this.runner === 'pytest'
      ? { [`test_${name}.py`]: createPythonTest(name, `assert ${name}() > 0`, ...body) }
      : {
          [`${name}.test.js`]: createJavaScriptTest(this.runner, name, `assert.ok(${name}() > 0);`, ...body),
        };
  }

  /** Verifies with reuse, and adds the names of the tests that really ran. */
  async verify(options: Partial<VerifyRequest> = {}): Promise<LocalVerification & { ran: string[] }> {
    const log = path.join(this.repository.home, 'ran');
    fs.writeFileSync(log, '');
    // A file that was written a moment ago has no stamp yet, and counts as changed.
    await new Promise((resolve) => setTimeout(resolve, 60));
    const verification = await this.repository.verify({ reuse: true, ...options });
    const ran = [...new Set(fs.readFileSync(log, 'utf8').split('\n').filter(Boolean))].sort();
    return { ...verification, ran };
  }

  writeOutside(name: string, text: string): void {
    fs.writeFileSync(path.join(this.repository.home, name), text);
  }
}
