// Tells whether a runner's global set-up may depend on modules that no process is seen to read.
import fs from 'node:fs';
import { isBuiltin } from 'node:module';

const IMPORT = /\b(?:from|import|require)[\s(]*(['"`])(.+?)\1|\b(?:import|require)\s*\(/g;

/** A library may start a native bundler, as `build` of Vite does. The runner's own use of one would hide that. */
export function mayStartBundler(setupFile: string): boolean {
  if (!fs.existsSync(setupFile)) return true;
  const imports = [...fs.readFileSync(setupFile, 'utf8').matchAll(IMPORT)];
  return imports.some(([, , name = '']) => !isBuiltin(name) && !/^vitest(\/node)?$/.test(name));
}
