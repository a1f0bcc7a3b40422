// Gives a test a file of its own if the test that it was copied from is about other code.
import path from 'node:path/posix';
import { mentionsName } from '../../../languages/shared/test-writing/amplification/seed-syntax';
import { toSnakeCase } from '../../../model/strings';
import { getTestWriting } from '../../function-analysis/get-test-writing';
import { normalizeFileStem, parseAffixes } from '../test-file/test-placement';
import type { CandidateTest } from '../test-prover';
import { type Candidate, readSeeds, withSyntax } from './choose-seeds';
import { findSettingsName } from './starting-tests';

/** Returns `test` as it is if it needs its seed's file. `folder` holds the tests that are nearest to the source. */
export async function moveToOwnFile(
  test: CandidateTest,
  { file: seedFile }: Candidate,
  folder: string,
  isView: boolean,
): Promise<CandidateTest> {
  const { context, text } = seedFile;
  const { subject, sourceFile, project } = context;
  const name = subject.name ?? '';
  const isRelated =
    normalizeFileStem(context.file) === normalizeFileStem(sourceFile) ||
    mentionsName(text, subject.member ?? name);
  const settingsName = findSettingsName(sourceFile);
  const topic = settingsName ?? toSnakeCase(name);
  const stem = settingsName ?? (isView ? topic : path.parse(sourceFile).name);
  const { prefix, suffix } = parseAffixes(context.file);
  const ownFolder = /^from \./m.test(text) ? path.dirname(context.file) : folder;
  const file = path.join(ownFolder, prefix + stem + suffix);
  // Outside a package, pytest refuses two test files of one name.
  const isTaken = project.exists(path.join(ownFolder, '__init__.py'))
    ? project.exists(file)
    : project.paths.some((other) => path.basename(other) === path.basename(file));
  if (isRelated || isTaken) return test;

  const added = await test.addTo(text);
  const withTest = { context, text: added.text };
  const seed = (await readSeeds(withTest)).find((each) => each.name.endsWith(added.name));
  if (!seed) return test;
  const code = seed.indentation + added.text.slice(seed.span.start, seed.span.end);
  const head = await withSyntax(withTest, (syntax) =>
    getTestWriting(file).amplification.renderOwnFileHead?.(syntax, seed, code, topic),
  );
  if (head === undefined) return test;
  const lineBreak = text.includes('\r\n') ? '\r\n' : '\n';
  const ownText = `${head}${code}\n`.replace(/\r?\n/g, lineBreak);
  return { ...test, file, addTo: () => Promise.resolve({ name: added.name, text: ownText }) };
}
