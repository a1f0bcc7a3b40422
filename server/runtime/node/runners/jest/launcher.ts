// Rewrites jest's command line, so that it runs once and loads our reporter.
import { getRuntime } from '../../runtime';
import { replaceArguments } from '../arguments';
import { findRuntimeFile, type Launcher, chooseBailOptions, listFileFilters } from '../launcher';
import { prependReporter, skipTestFiles } from './package-hooks';

export const jestLauncher: Launcher = {
  runner: 'jest',
  matches: ({ name, script }) =>
    /^(jest|jest-cli)\/bin\/jest\.js$|^react-scripts\/scripts\/test\.js$/.test(`${name}/${script}`),
  launch(run) {
    getRuntime().isLoadingSettings = true;
    const { warm, testsOnly, unobserved } = run.plan;
    const reporter = findRuntimeFile('jest.cjs');
    // The project's reporters can fail its command, so they run whenever the whole command is judged.
    if (!testsOnly && !unobserved) prependReporter(reporter);
    const skipped = new Set(run.plan.inputs?.skip);
    if (skipped.size > 0) skipTestFiles((file) => skipped.has(run.projectPath(file)));
    const bail = chooseBailOptions(run);
    replaceArguments({
      // These would wait for edits, or accept whatever a snapshot now says.
      remove: ['watch', 'watchAll', 'updateSnapshot', '-u', 'ci', ...bail.remove],
      placeholder: '--ci',
      add: [
        '--ci',
        '--watchAll=false',
        '--testLocationInResults',
        '--watchman=false',
        ...(warm ? [`--runner=${findRuntimeFile('jest-warm-runner.cjs')}`] : []),
        ...(testsOnly ? ['--coverage=false'] : []),
        ...(warm?.live ? [] : listFileFilters(run)),
        ...(testsOnly ? ['--reporters=default', `--reporters=${reporter}`] : []),
        ...bail.add,
      ],
    });
  },
};
