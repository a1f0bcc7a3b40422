// A jest reporter.
import fs from 'node:fs';
import type { TestResult } from '../../src/model/events';
import { failure, restoreArguments, Run, selection } from './run';

interface Assertion {
  ancestorTitles: string[];
  title: string;
  status: string;
  failureMessages: string[];
  failureDetails?: unknown[];
  invocations?: number;
  failing?: boolean;
  location?: { line: number } | null;
}

interface FileResult {
  testFilePath: string;
  testResults: Assertion[];
  testExecError?: unknown;
  failureMessage?: string | null;
}

const FILTERS =
  /^(-t|-o|-f|--test(Name|Path)\w+|--test-(name|path)[\w-]+|--only\w+|--shard|--selectProjects|--changedSince|--findRelatedTests)$/;

export default class Reporter {
  private readonly run = new Run();
  private readonly pattern: RegExp | undefined;

  constructor({ testNamePattern }: { testNamePattern?: string }) {
    this.pattern = testNamePattern ? new RegExp(testNamePattern, 'i') : undefined;
    this.run.emit({
      event: 'session',
      framework: 'jest',
      selection: selection(restoreArguments(), FILTERS),
    });
  }

  onTestResult(
    _test: unknown,
    { testFilePath, testResults, testExecError, failureMessage }: FileResult,
  ): void {
    const file = this.run.projectPath(testFilePath);
    this.run.emit({ event: 'collected', file });
    if (testExecError) {
      this.run.emit({
        event: 'result',
        file,
        name: '',
        outcome: 'failed',
        failure: failure(failureMessage ?? '', file, false),
      });
    }
    const lines = fs.existsSync(testFilePath) ? fs.readFileSync(testFilePath, 'utf8').split('\n') : [];
    for (const test of testResults) {
      const titles = [...test.ancestorTitles, test.title];
      const name = titles.join(' > ');
      if (this.pattern?.test(titles.join(' ')) === false) {
        const by = `the name pattern \`${this.pattern.source}\``;
        this.run.emit({ event: 'left-out', tests: [{ file, name, markers: [], by }] });
      } else this.run.emit({ event: 'result', file, name, ...outcomeOf(test, file, lines) });
    }
  }
}

function outcomeOf(test: Assertion, file: string, lines: string[]): Omit<TestResult, 'file' | 'name'> {
  if (test.status === 'failed') {
    const output = test.failureMessages.join('\n');
    const matched = test.failureDetails?.some((detail) => 'matcherResult' in Object(detail)) ?? false;
    return {
      outcome: 'failed',
      failure: failure(
        output,
        file,
        matched || /Assertion|\bassert\b|expect\b/.test(output.split('\n', 1)[0] ?? ''),
      ),
    };
  }
  if (test.status !== 'passed') return { outcome: 'skipped' };
  // Before version 30, jest reports a `test.failing` as an ordinary pass.
  const failing = test.failing ?? /\.failing\b/.test(lines[(test.location?.line ?? 0) - 1] ?? '');
  return failing
    ? { outcome: 'expected-failure' }
    : { outcome: 'passed', retried: (test.invocations ?? 1) > 1 };
}
