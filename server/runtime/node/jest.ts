// A jest reporter.
import { type FileResult, reportFile } from './jest-results';
import { restoreArguments, Run, selection } from './run';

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

  onTestResult(_test: unknown, result: FileResult): void {
    reportFile(this.run, result, this.pattern);
  }
}
