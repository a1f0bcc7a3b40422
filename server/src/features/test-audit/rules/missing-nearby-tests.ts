// The audit rule `missing-nearby-tests`: a source file changed, and no test that is linked to it did.
import { detectLanguage } from '../../../languages/detect-language';
import { findFunctionsOutermostFirst } from '../../../languages/shared/syntax/named-functions';
import type { AuditFinding } from '../../../model/results/test-audit';
import { flattenStatements } from '../../../model/statement';
import { formatList } from '../../../model/strings';
import { isAuxiliaryPath, mayContainTests } from '../../../workspace/files/path-patterns';
import type { ChangedTestFile } from '../changed-test-file';
import { type AuditedFile, listTestableStatements, needsTest } from '../audited-file';
import type { AuditContext } from '../audit-context';
import { isTestNamedAfterSource } from '../inferred-links';

/** A file name with a topic after the module's name, such as `a.parse.test.js`. */
const TOPIC_TEST_FILE = /\.(?!test\.|spec\.)\w+\.[^/]+$/;

const countStatements = ({ outline }: AuditedFile['base']): number =>
  flattenStatements(outline.statements).length;

function hasChangedTest({ testFiles, links, files }: AuditContext, source: AuditedFile): boolean {
  // Test cases may be data files, and nothing shows which test reads them.
  const changesTestData = files.some(
    ({ kind, path, after }) => kind === 'test' && after && (!detectLanguage(path) || isAuxiliaryPath(path)),
  );
  // When code shrinks, removing a test may be all that there is to do.
  const shrinks =
    listTestableStatements(source).length === 0 ||
    countStatements(source.candidate) < countStatements(source.base);
  const deletesTestFile =
    shrinks && files.some(({ kind, path, after }) => kind === 'test' && !after && mayContainTests(path));
  const shrinksWithSource = ({ auditedFile }: ChangedTestFile): boolean =>
    shrinks && auditedFile.removed.length + auditedFile.removedDefinitions.length > 0;
  const hasLinkedChange = (file: ChangedTestFile): boolean =>
    file.changedTests.some((test) => links.isLinked(file, test, source)) ||
    ((file.changesSupportCode || shrinksWithSource(file)) && links.isLinked(file, undefined, source));
  return changesTestData || deletesTestFile || testFiles.some(hasLinkedChange);
}

/**
 * The test file that is named after the source. A file for one topic is never suggested, since it may be the wrong
 * topic.
 */
function suggestTestFile(source: AuditedFile, { importGraph }: AuditContext): string | undefined {
  const candidates = importGraph.project.paths.filter(
    (file) =>
      isTestNamedAfterSource(file, source.path) &&
      detectLanguage(file) === detectLanguage(source.path) &&
      mayContainTests(file) &&
      !TOPIC_TEST_FILE.test(file),
  );
  const importing = candidates.filter((file) => importGraph.listDirectImports(file).includes(source.path));
  return (importing.length > 0 ? importing : candidates).sort((a, b) => a.length - b.length)[0];
}

export function findMissingNearbyTests(context: AuditContext): AuditFinding[] {
  const untested = context.sources.filter((source) => needsTest(source) && !hasChangedTest(context, source));
  return untested.map((source) => {
    const { lines } = source.candidate;
    const statements = listTestableStatements(source);
    const functionNames = statements.flatMap((statement) => {
      const outermost = findFunctionsOutermostFirst(source, statement).find(({ name }) => name !== 'default');
      return outermost?.name.replace(/^default\./, '') ?? [];
    });
    const subject =
      functionNames.length > 0 ? formatList(functionNames.map((name) => `\`${name}\``)) : 'This file';
    const testFile = suggestTestFile(source, context);
    const [first] = statements;
    const line = first ? lines.toPosition(first.head.start).line : (source.hunks[0]?.line ?? 1);
    return {
      code: 'missing-nearby-tests',
      file: source.path,
      range: lines.getTrimmedLineRange(Math.max(Math.min(line, lines.lineCount), 1)),
      severity: 'medium',
      message: `${subject} changed, and no related test did. If the behavior is new, add a test${testFile ? ` to ${testFile}` : ''} that fails without the change.`,
    };
  });
}
