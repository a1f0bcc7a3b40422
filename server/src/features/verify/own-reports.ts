// Recognizes Verdict's own reports. `verdict verify-diff --json > report.json` creates a file in the working tree
// that is not part of the change.
import fs from 'node:fs';
import path from 'node:path';
import { tryStat } from '../../workspace/files/disk-paths';
import { decodeSource } from '../../languages/shared/syntax/source-encoding';
import type { ClassifiedFile } from '../../model/change';

const REPORT_HEADER_PATTERNS = [
  /^\{\s*"reportVersion": \d+,\s*"engineVersion":/,
  /^\{\s*"\$schema": "[^"]*sarif[^]*"driver": \{\s*"name": "Verdict"/,
  /^## Verdict: (SAFE|UNSAFE|UNPROVEN)\r?\n/,
  /^<!doctype html>[^]*<meta name="generator" content="Verdict /,
];
const REPORT_HEADER_BYTES = 1024;
const STDOUT = 1;
const STDERR = 2;

function isRedirectedToFile(descriptor: number, file: string): boolean {
  try {
    const output = fs.fstatSync(descriptor);
    const stats = tryStat(file);
    return output.isFile() && output.ino !== 0 && output.ino === stats?.ino && output.dev === stats.dev;
  } catch {
    return false;
  }
}

/** Whether the file is a new one that this process writes its output to, or that holds an earlier report. */
export function isOwnReport({ path: file, kind, before, after }: ClassifiedFile, root: string): boolean {
  if (before || after?.kind !== 'file' || kind === 'source' || kind === 'test') return false;
  const head = decodeSource(file, after.bytes.subarray(0, REPORT_HEADER_BYTES));
  return (
    REPORT_HEADER_PATTERNS.some((pattern) => pattern.test(head)) ||
    [STDOUT, STDERR].some((descriptor) => isRedirectedToFile(descriptor, path.join(root, file)))
  );
}
