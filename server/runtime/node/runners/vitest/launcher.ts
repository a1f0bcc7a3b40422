// Rewrites vitest's command line, so that it runs once and loads our reporter.
import { pathToFileURL } from 'node:url';
import { getRuntime } from '../../runtime';
import { replaceArguments } from '../arguments';
import { findRuntimeFile, type Launcher, chooseBailOptions, listFileFilters } from '../launcher';

/** Vite refuses to load a file from outside the project, but leaves a `data:` URL to Node. */
function createReporterUrl(): string {
  const file = JSON.stringify(pathToFileURL(findRuntimeFile('vitest.cjs')).href);
  const source = `import reporter from ${file}; export default reporter.default;`;
  return `data:text/javascript,${encodeURIComponent(source)}`;
}

export const vitestLauncher: Launcher = {
  runner: 'vitest',
  matches: ({ name, script }) =>
    name === 'vitest' &&
    script === 'vitest.mjs' &&
    !/^(list|bench|init|doctor|complete)$/.test(process.argv[2] ?? ''),
  launch(run) {
    getRuntime().isLoadingSettings = true;
    if (process.argv[2] === 'watch' || process.argv[2] === 'dev') process.argv[2] = 'run';
    const filters = listFileFilters(run);
    const bail = chooseBailOptions(run);
    replaceArguments({
      // These would wait for edits, or accept whatever a snapshot now says.
      remove: ['watch', '-w', 'update', '-u', 'run', ...bail.remove],
      add: [
        '--run',
        // One warm worker serves all the files.
        ...(run.plan.warm ? filters.slice(0, 1) : filters),
        ...(run.plan.unobserved ? [] : ['--reporter=default', `--reporter=${createReporterUrl()}`]),
        ...bail.add,
      ],
    });
  },
};
