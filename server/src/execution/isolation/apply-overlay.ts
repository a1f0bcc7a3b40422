// Applies a change's edits to the listing of the user's folder, which gives what an isolated copy must hold.
import fs from 'node:fs';
import path from 'node:path';
import type { Overlay } from '../../model/change';
import { findEquivalentName } from '../../workspace/files/disk-spelling';
import { createLinkItem, type DiskItem } from './list-disk';

/** An unchanged file keeps its modification time, so that incremental builds skip it. */
function getTimeIfUnchanged(original: DiskItem | undefined, bytes: Buffer): Date | undefined {
  try {
    return original?.kind === 'copy' && fs.readFileSync(original.source).equals(bytes)
      ? original.modified
      : undefined;
  } catch {
    return undefined;
  }
}

/** On a disk that ignores case or Unicode form, `items` may list `name` in another spelling. The copy cannot hold both. */
function findListedName(items: Map<string, DiskItem>, location: string, name: string): string {
  if (items.has(name) || !fs.existsSync(path.join(location, name))) return name;
  const listed = findEquivalentName(items.keys(), name);
  if (listed === undefined) return name;
  const stored = fs.readdirSync(location);
  // A case-sensitive disk may hold both names, or the overlay may have added the other one.
  return stored.includes(listed) && !stored.includes(name) ? listed : name;
}

/** Leaves `items` unchanged: the folders on the path to an edit are cloned. */
export function applyOverlay(
  items: Map<string, DiskItem>,
  overlay: Overlay,
  root: string,
): Map<string, DiskItem> {
  const top = new Map(items);
  const cloned = new Set([top]);
  const amongPackages = new Set<Map<string, DiskItem>>();
  // git takes a link to installed packages for a file. Every version needs them, whether or not it has that link.
  const isPackageFolder = (folder: Map<string, DiskItem>, name: string): boolean =>
    folder.get(name)?.kind === 'packages' && !amongPackages.has(folder);
  const descend = (folder: Map<string, DiskItem>, name: string): Map<string, DiskItem> => {
    const item = folder.get(name);
    const listed = item && 'items' in item ? item.items : undefined;
    if (listed && cloned.has(listed)) return listed;
    const inner = new Map(listed);
    const kind = item?.kind === 'packages' || amongPackages.has(folder) ? 'packages' : 'folder';
    cloned.add(inner);
    if (kind === 'packages') amongPackages.add(inner);
    folder.set(name, { kind, items: inner });
    return inner;
  };
  const remove = (folder: Map<string, DiskItem>, [name = '', ...rest]: string[]): void => {
    const item = folder.get(name);
    const mayBeFolder = amongPackages.has(folder) || (item && 'items' in item);
    if (rest.length > 0 ? !mayBeFolder : isPackageFolder(folder, name)) return;
    const inner = rest.length > 0 ? descend(folder, name) : undefined;
    if (inner) remove(inner, rest);
    // An emptied folder would still be a package to Python.
    if (inner?.size) return;
    if (amongPackages.has(folder)) folder.set(name, { kind: 'deleted' });
    else folder.delete(name);
  };

  for (const [file, entry] of overlay) if (!entry) remove(top, file.split('/'));
  for (const [file, entry] of overlay) {
    if (!entry || entry.kind === 'opaque') continue;
    let folder = top;
    let location = root;
    for (const part of file.split('/').slice(0, -1)) {
      folder = descend(folder, findListedName(folder, location, part));
      location = path.join(location, part);
    }
    const name = path.posix.basename(file);
    if (entry.kind === 'link' && isPackageFolder(folder, name)) continue;
    const listedName = findListedName(folder, location, name);
    const item: DiskItem =
      entry.kind === 'link'
        ? createLinkItem(path.join(root, file), entry.target, root)
        : { ...entry, kind: 'content', modified: getTimeIfUnchanged(folder.get(name), entry.bytes) };
    if (listedName !== name) folder.delete(listedName);
    folder.set(name, item);
  }
  return top;
}
