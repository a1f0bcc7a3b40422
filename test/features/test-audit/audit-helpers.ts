// Audits a change that exists only in memory.
import { buildChange } from '../../../server/src/workspace/change/build-change';
import { createDiskTree } from '../../../server/src/workspace/files/disk-tree';
import type { TestAudit } from '../../../server/src/model/results/test-audit';
import type { AuditRunEvidence } from '../../../server/src/model/verification';
import type { TreeEntry } from '../../../server/src/model/change';
import { classifyChangedFiles } from '../../../server/src/workspace/files/classify-files';
import { auditChangedTests } from '../../../server/src/features/verify/audit-step';
import { analyzeChangedFiles } from '../../../server/src/features/verify/analyze-files';
import { expect } from 'vitest';
import { createTempFolder } from '../../support/test-repository';

type FileTexts = Record<string, string>;
/** A file's new text, or `[from, to]` to edit it. */
export type FileTextEdits = Record<string, string | [string, string]>;

const toFileEntry = (text: string | undefined): TreeEntry | undefined =>
  text === undefined ? undefined : { kind: 'file', bytes: Buffer.from(text), executable: false };

/** `linesByTest` maps each test that ran to the changed lines that it covered. The key `''` is for lines run at import. */
export async function auditInMemory(
  base: FileTexts,
  edits: FileTextEdits,
  linesByTest?: Record<string, number[]>,
): Promise<TestAudit> {
  const versions = Object.keys({ ...base, ...edits }).map((path) => {
    const edit = edits[path] ?? base[path];
    return {
      path,
      before: toFileEntry(base[path]),
      after: toFileEntry(Array.isArray(edit) ? base[path]?.replace(...edit) : edit),
    };
  });
  const change = buildChange(createDiskTree(createTempFolder()), versions);
  const files = await classifyChangedFiles(change, { ignore: [], requireProof: [] });
  const audit = async (extent: 'whole' | 'edits') => {
    const { analyzed } = await analyzeChangedFiles(change, files, new AbortController().signal, extent);
    const toTestId = (label: string) => ({
      file: label.split('::')[0] ?? '',
      name: label.split('::')[1] ?? '',
    });
    const runEvidence: AuditRunEvidence | undefined = linesByTest && {
      ran: Object.keys(linesByTest).map(toTestId),
      evidence: analyzed.map(({ path, changed, candidate }) => ({
        file: path,
        text: '',
        changedLines: [],
        functions: [],
        statements: changed.map(({ statement }) => {
          const range = candidate.lines.toRange(statement.head);
          const labels = Object.keys(linesByTest).filter((label) =>
            linesByTest[label]?.includes(range.start.line),
          );
          return {
            range,
            status: labels.length > 0 ? 'covered' : 'uncovered',
            tests: labels.filter(Boolean).map(toTestId),
          };
        }),
      })),
    };
    return auditChangedTests(change, files, analyzed, runEvidence);
  };
  const result = await audit('whole');
  // audit-diff outlines less of each file than a verification does, and must give the same result.
  expect(await audit('edits')).toEqual(result);
  return result;
}

/** The audit's status, followed by the rule of each finding. */
export async function summarizeAudit(...args: Parameters<typeof auditInMemory>): Promise<string> {
  const { status, findings } = await auditInMemory(...args);
  return [status, ...findings.map(({ code }) => code)].join(' ');
}
