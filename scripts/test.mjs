// `npm test`: installs what the tests need, builds, and passes its arguments on to vitest.
import { node, run, testEnvironment } from './tools.mjs';

// The tests start pytest thousands of times, and a sixth of each start would go to collecting garbage.
const GC_SETTINGS = 'import atexit, gc; gc.set_threshold(200_000); atexit.register(gc.freeze)';
const WRITE_PTH_FILE =
  'import pathlib, sys, sysconfig; pathlib.Path(sysconfig.get_path("purelib"), "less_gc.pth").write_text(sys.argv[1])';

run(testEnvironment(), ['-c', WRITE_PTH_FILE, GC_SETTINGS]);
node('scripts/build.mjs');
node('node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2));
