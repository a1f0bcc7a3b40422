import fs from 'node:fs';
import path from 'node:path';

export function findOnPath(
  name: string,
  folders = process.env.PATH?.split(path.delimiter) ?? [],
): string | undefined {
  const endings = process.platform === 'win32' ? ['.exe', '.cmd', '.bat'] : [''];
  return folders
    .filter(Boolean)
    .flatMap((folder) => endings.map((ending) => path.join(folder, name + ending)))
    .find((file) => fs.existsSync(file));
}
