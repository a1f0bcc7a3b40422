// The only code that writes into a project: what is kept in .verdict/, and the edits that a user has asked for.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { InputError, messageOf } from '../model/errors';
import { upwards } from '../model/files';

function change(root: string, file: string, act: (absolute: string) => void): void {
  try {
    // A link that came with the project could lead to any of the user's files.
    const link = [file, ...upwards(file).slice(0, -1)].findLast((each) =>
      fs.lstatSync(path.join(root, each), { throwIfNoEntry: false })?.isSymbolicLink(),
    );
    if (link) throw new Error(`${link} is a link, and Verdict writes through none.`);
    act(path.join(root, file));
  } catch (error) {
    throw new InputError(`Cannot write ${file}: ${messageOf(error)}`);
  }
}

/** Whatever happens, the file holds its old text or all of the new one. */
export function writeStored(root: string, file: string, content: string | Buffer): void {
  change(root, file, (absolute) => {
    const draft = `${absolute}.${randomUUID()}.tmp`;
    fs.mkdirSync(path.dirname(absolute), { recursive: true });
    try {
      const mode = fs.statSync(absolute, { throwIfNoEntry: false })?.mode;
      fs.writeFileSync(draft, content, { flag: 'wx', flush: true, mode });
      fs.renameSync(draft, absolute);
    } finally {
      fs.rmSync(draft, { force: true });
    }
  });
}

export function removeStored(root: string, file: string): void {
  change(root, file, (absolute) => fs.rmSync(absolute, { force: true }));
}
