// Runs the checks that need no test run, syntax and imports, and records their results.
import path from 'node:path/posix';
import type { ImportToCheck } from '../../../languages/shared/imports/import-checking';
import type { InterpreterLookup } from '../../../languages/shared/interpreter-lookup';
import type { Finding } from '../../../model/results/finding';
import { hasTestName } from '../../../workspace/files/path-patterns';
import { createGlobMatcher } from '../../../workspace/settings/globs';
import type { VerificationInput } from '../verification-input';
import type { VerificationState } from '../verification-state';
import { checkImports } from './check-imports';
import { checkSyntax } from './check-syntax';

type CheckName = 'syntax' | 'imports';

export class StaticChecks {
  private readonly deferred = new Map<CheckName, Finding[]>();

  constructor(
    private readonly input: VerificationInput,
    private readonly state: VerificationState,
  ) {}

  /** Returns whether the tests are worth running. */
  async run(addedImports: ImportToCheck[], findInterpreter: InterpreterLookup): Promise<boolean> {
    const { change, config, files, location, unreadable } = this.input;
    for (const entry of this.state.unmeasured) entry.cause ??= unreadable?.get(entry.file);
    const isIgnored = createGlobMatcher(config.ignore);
    const findSyntaxErrors = async (): Promise<Finding[]> => {
      const result = await checkSyntax(
        files.filter((file) => !isIgnored(file.path)),
        change,
        findInterpreter,
      );
      this.state.unmeasured.push(...result.unmeasured);
      return result.findings;
    };
    return (
      (await this.runCheck('syntax', findSyntaxErrors)) &&
      (await this.runCheck('imports', () =>
        checkImports(change, addedImports, findInterpreter, location.git),
      ))
    );
  }

  /** Call this after the tests. If they passed, no runner loaded the files whose errors were held back. */
  settleDeferredFindings(): void {
    if (this.state.checks.tests.passed) return;
    for (const [name, findings] of this.deferred)
      this.record(name, findings, this.state.checks[name].durationMs);
  }

  private async runCheck(name: CheckName, check: () => Promise<Finding[]>): Promise<boolean> {
    const started = performance.now();
    const findings = await check();
    const isInDoubt = findings.every(({ file }) => this.mayBeFixture(file));
    if (isInDoubt && findings.length > 0) this.deferred.set(name, findings);
    this.record(name, isInDoubt ? [] : findings, Math.round(performance.now() - started));
    return isInDoubt;
  }

  /** A file that is named like a test may be a test's input, and invalid on purpose, unless it joins other tests. */
  private mayBeFixture(file: string): boolean {
    const { change, files } = this.input;
    const isTestBeside = (other: string): boolean =>
      path.dirname(other) === path.dirname(file) && hasTestName(other);
    return (
      files.some((changed) => changed.path === file && changed.kind === 'test') &&
      !change.base.paths.some(isTestBeside)
    );
  }

  private record(name: CheckName, findings: Finding[], durationMs: number): void {
    this.state.findings.push(...findings);
    const errors = findings.map(({ file, range, message }) => `${file}:${range.start.line}: ${message}`);
    this.state.checks[name] = {
      passed: errors.length === 0,
      durationMs,
      blockingReason: errors.join('\n') || undefined,
    };
  }
}
