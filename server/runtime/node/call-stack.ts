// Reads the call stack, whatever a test or a runner has made of `Error.prepareStackTrace`.
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const FS_FRAME = /^node:(internal\/)?fs|[\\/]graceful-fs[\\/]/;

export interface Caller {
  file: string;
  functionName: string | null;
}

/** Innermost first, without the frames of `fs` and of this runtime. */
export function listCallers(maxFrames: number): Caller[] {
  const saved = Object.getOwnPropertyDescriptor(Error, 'prepareStackTrace');
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = maxFrames;
  Object.defineProperty(Error, 'prepareStackTrace', {
    value: (_: unknown, sites: NodeJS.CallSite[]): Caller[] =>
      sites.map((site) => ({ file: site.getFileName() ?? '', functionName: site.getFunctionName() })),
    configurable: true,
  });
  try {
    return (new Error().stack as unknown as Caller[])
      .filter(({ file }) => file && !FS_FRAME.test(file) && !file.startsWith(__dirname))
      .map(({ file, functionName }) => ({
        file: file.startsWith('file:') ? fileURLToPath(file) : path.normalize(file),
        functionName,
      }));
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
    if (saved) Object.defineProperty(Error, 'prepareStackTrace', saved);
    else Reflect.deleteProperty(Error, 'prepareStackTrace');
  }
}
