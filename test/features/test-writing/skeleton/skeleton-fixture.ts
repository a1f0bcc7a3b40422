// Writes a project with marked findings to disk, and applies the skeletons for those findings.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import type { TestGap } from '../../../../server/src/features/function-analysis/test-gap';
import type { RunnerName } from '../../../../server/src/model/test';
import { LineIndex } from '../../../../server/src/model/positions';
import type { LocalVerification } from '../../../../server/src/model/verification';
import { createSkeleton } from '../../../../server/src/features/test-writing/skeleton/create-skeleton';

export interface SkeletonFixture {
  runner: RunnerName;
  /** The verified files. In one of them, `«` and `»` mark the findings. */
  files: Record<string, string>;
  /** Fields that override those of the default finding, an uncovered statement. */
  finding?: object;
  /** The test files that ran a changed statement of the marked file. */
  coveredBy?: string[];
  /** Files on disk that differ from the verified ones. */
  disk?: Record<string, string | Buffer>;
  /** The editor's buffers. */
  open?: Record<string, string>;
}

export const lines = (...rows: string[]) => `${rows.join('\n')}\n`;

/** Writes the project, and returns its verification with a finding for each mark. */
export function createMarkedProject({ runner, files, finding, coveredBy, disk }: SkeletonFixture) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'verdict-skeleton-')));
  onTestFinished(() => fs.rmSync(root, { recursive: true, force: true }));
  const write = (file: string, content: string | Buffer) => {
    fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
    fs.writeFileSync(path.join(root, file), content);
  };
  const unmarked = new Map(Object.entries(files).map(([file, text]) => [file, text.replace(/[«»]/g, '')]));
  for (const [file, content] of [...unmarked, ...Object.entries(disk ?? {})]) write(file, content);

  const [source, marked] = Object.entries(files).find(([, text]) => text.includes('«'))!;
  const text = unmarked.get(source)!;
  const ranges = [...marked.matchAll(/«[^»]*»/g)].map(({ 0: match, index }, earlierMarks) =>
    new LineIndex(text).toRange({
      start: index - 2 * earlierMarks,
      end: index - 2 * earlierMarks + match.length - 2,
    }),
  );
  const tests = (coveredBy ?? []).map((file) => ({ file, name: 'a test' }));
  const verification = {
    root,
    files: [
      {
        file: source,
        text,
        changedLines: [],
        functions: [],
        statements: coveredBy ? [{ range: ranges[0]!, status: 'covered', tests }] : [],
      },
    ],
    suites: [
      {
        folder: '',
        command: '',
        frameworks: { [source.endsWith('.py') ? 'python' : 'javascript']: runner },
      },
    ],
    project: {
      paths: [...unmarked.keys()],
      isListed: (file) => unmarked.has(file),
      exists: (file) => unmarked.has(file),
      readText: (file) => unmarked.get(file),
    },
  } satisfies Partial<LocalVerification> as LocalVerification;

  const gaps = ranges.map(
    (range) => ({ code: 'uncovered-statement', file: source, range, message: '', ...finding }) as TestGap,
  );
  return { root, verification, gaps, write };
}

/** Adds a skeleton for each finding in turn, and writes the edits to disk. */
export async function applySkeletons(fixture: SkeletonFixture) {
  const { root, verification, gaps, write } = createMarkedProject(fixture);
  const { open } = fixture;
  let result;
  for (const gap of gaps) {
    const skeleton = await createSkeleton(gap, verification, (file) => open?.[file]);
    if (!skeleton) return undefined;
    const before = new LineIndex(
      open?.[skeleton.file] ??
        (skeleton.create ? '' : fs.readFileSync(path.join(root, skeleton.file), 'utf8')),
    );
    const after = skeleton.edits.reduceRight(
      (edited, edit) =>
        edited.slice(0, before.toOffset(edit.range.start)) +
        edit.text +
        edited.slice(before.toOffset(edit.range.end)),
      before.text,
    );
    write(skeleton.file, after);
    result = {
      ...skeleton,
      root,
      text: after,
      test: after.slice(new LineIndex(after).toOffset(skeleton.at)),
    };
  }
  return result;
}
