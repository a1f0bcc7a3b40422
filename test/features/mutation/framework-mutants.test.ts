// Tests the mutants of added arguments and of CSS classes, and what a kill does to the audit's advice.
import { expect, test } from 'vitest';
import { createNodeProject } from '../../support/shop-projects';
import { lines, listNonAuditFindings, TestRepository } from '../../support/test-repository';

test('only an argument that the change adds is dropped, and the survivors among classes are one finding', async () => {
  const source = (options: string, classes: string) =>
    lines(
      'const clsx = (...names) => names.join();',
      'const user = (name, { role, age }) => ({ name, role, age });',
      `exports.owner = (name, role, age) => user(name, { ${options} });`,
      `exports.style = () => clsx(${classes});`,
    );
  const project = createNodeProject(
    source('age', "'a', 'b'"),
    "assert.equal(shop.owner('a').name, 'a'); shop.style();",
  );
  const change = { 'shop.js': source('age, role', "'c', 'd'") };
  const result = await new TestRepository(project, change).verify({ mutate: true });

  expect(result.mutants.filter(({ argument }) => argument)).toMatchObject([
    { original: ', role', status: 'survived' },
  ]);
  const aboutClasses = listNonAuditFindings(result).filter(({ message }) => message.includes('classes'));
  expect(result.mutants.filter(({ group }) => group !== undefined).length).toBeGreaterThan(1);
  expect(aboutClasses).toHaveLength(1);
});

test('a test that kills a mutant by an assertion makes the advice to add a test needless', async () => {
  const project = createNodeProject('exports.add = (a, b) => a + b;\n', 'assert.equal(shop.add(1, 2), 3);');
  const { audit } = await new TestRepository(project, { 'shop.js': ['a + b', 'b + a'] }).verify({
    mutate: true,
  });
  expect(audit).toMatchObject({ status: 'present', findings: [] });
});
