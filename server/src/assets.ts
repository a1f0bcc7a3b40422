import { fileURLToPath } from 'node:url';

/** A file of the build. This module is two folders deep both as source and in the bundle. */
export function asset(name: string): string {
  return fileURLToPath(new URL(`../../dist/${name}`, import.meta.url));
}
