// The steps that run tests, cheapest first. Each can only lower the verdict.
import { findingsOf } from '../model/finding';
import type { Gate } from '../model/report';
import { failuresOf, isGreen, withoutTests } from '../model/run';
import { testLabel } from '../model/test';
import type { Request, SuiteSummary } from '../model/verification';
import { listOf } from '../model/words';
import type { Detection } from '../runners/detect';
import type { Context } from './context';
import type { Sites } from './coverage';
import { Evidence } from './evidence';
import { testFindings } from './failures';
import type { Ledger } from './ledger';
import { mutate } from './mutants';
import { checkRemovals } from './removals';
import { scopeOf } from './scope';
import { testEdits, unattested } from './test-edits';
import { findFlaky, runSuite, type SuiteOutcome } from './tests';
import { findWeakened } from './weakened';

interface Work {
  ledger: Ledger;
  sites: Sites;
  detection: Detection;
  request: Request;
  /** Shows what is known so far. */
  publish: () => void;
}

const SHOWN_FAILURES = 10;

function summaryOf({ suite, run }: SuiteOutcome): SuiteSummary {
  const frameworks: SuiteSummary['frameworks'] = {};
  for (const { language, framework } of suite.projects) if (framework) frameworks[language] = framework;
  for (const framework of run.frameworks)
    frameworks[framework === 'pytest' || framework === 'unittest' ? 'python' : 'javascript'] = framework;
  return { folder: suite.folder === '.' ? '' : suite.folder, command: suite.command, frameworks };
}

function testsGate({ suiteFaults, findings }: Ledger, started: number): Gate {
  const outputs = findingsOf(findings, 'test-failed')
    .slice(0, SHOWN_FAILURES)
    .map(({ test, output }) => `${testLabel(test)}\n${output}`);
  const blockingReason = [...suiteFaults.map(({ text }) => text), ...outputs].join('\n\n') || undefined;
  return {
    passed: suiteFaults.length === 0,
    durationMs: Math.round(performance.now() - started),
    blockingReason,
  };
}

export async function runTests(
  { ledger, sites, detection, request, publish }: Work,
  context: Context,
): Promise<void> {
  const { candidate } = context.change;
  const started = performance.now();
  const outcomes: SuiteOutcome[] = [];
  for (const suite of detection.suites) outcomes.push(await runSuite(suite, sites.all, context));

  ledger.suites = outcomes.map(summaryOf);
  ledger.suiteFaults = [
    ...detection.obstacles.map((text) => ({ code: 'no-runner' as const, text })),
    ...outcomes.flatMap(({ fault }) => fault ?? []),
  ];
  ledger.findings.push(
    ...(await testFindings(
      'test-failed',
      outcomes.flatMap(({ failed }) => failed),
      candidate,
    )),
  );
  ledger.findings.push(
    ...(await testFindings(
      'flaky-test',
      outcomes.flatMap(({ flaky }) => flaky),
      candidate,
    )),
  );
  ledger.gates.tests = testsGate(ledger, started);
  if (outcomes.length === 0 || outcomes.some(({ probed }) => !probed)) return;

  const results = outcomes.flatMap(({ run }) => run.results);
  const isObserved = outcomes.every(({ run }) => run.frameworks.size > 0 || run.nothingToRun);
  ledger.noTestRan =
    isObserved &&
    outcomes.every(({ run }) => isGreen(run)) &&
    !results.some(({ outcome }) => outcome === 'passed' || outcome === 'expected-failure');
  ledger.coverage = sites.measure(new Evidence(outcomes.map(({ probed, run }) => ({ probed, plain: run }))));
  const { scope, notes } = await scopeOf(outcomes, detection.testFiles, ledger.examined, context);
  ledger.scope = scope;
  const disturbed = outcomes.flatMap(({ probed, run }) =>
    probed ? withoutTests(failuresOf(probed), failuresOf(run)) : [],
  );
  ledger.notes.push(...notes);
  if (disturbed.length > 0)
    ledger.notes.push(
      `With probes in place ${listOf(disturbed.map(testLabel))} failed, and so proved nothing. A test that reads source code does that.`,
    );
  const edits = await testEdits(ledger.examined.filter(({ kind }) => kind === 'test'));
  if (ledger.isTestsAlone) {
    ledger.unattested = unattested(edits, ledger.files, ledger.examined, results, candidate);
    if (!isObserved)
      ledger.coverage.unknown.push(
        'Only tests changed, and whether they ran could not be seen. Give a command that starts a known runner on this machine.',
      );
  }
  publish();

  if (ledger.gates.tests.passed) {
    ledger.weakened = await findWeakened(
      { files: ledger.files, examined: ledger.examined, edits, outcomes, results },
      context,
    );
    ledger.findings.push(...(await checkRemovals(ledger.sources, detection.suites, context)));
  }
  if (request.flakyCheck && ledger.result().report.verdict === 'SAFE') {
    for (const outcome of outcomes) outcome.flaky = await findFlaky(outcome.suite, context);
    ledger.findings.push(
      ...(await testFindings(
        'flaky-test',
        outcomes.flatMap(({ flaky }) => flaky),
        candidate,
      )),
    );
  }
  if (request.mutate) {
    await mutate(ledger.coverage.covered, outcomes, context, (state) => {
      ledger.mutation = state;
      publish();
    });
  }
}
