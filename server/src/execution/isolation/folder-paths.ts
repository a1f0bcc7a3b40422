// Finds a folder's path in commands and output, in each way that it can be written.
import { pathToFileURL } from 'node:url';
import { escapeRegExp } from '../../model/strings';

/** Windows takes either slash, and a string literal doubles the backslash. */
const WINDOWS_SEPARATOR = String.raw`(?:\\{1,2}|/)`;

function toPattern(folder: string, platform: NodeJS.Platform): string {
  if (platform !== 'win32') return escapeRegExp(folder);
  return folder.split('\\').map(escapeRegExp).join(WINDOWS_SEPARATOR);
}

/** Tools differ in which characters of a URL they percent-encode, so each may stand either way. */
function toUrlPattern(folder: string, platform: NodeJS.Platform): string {
  const { host, pathname } = pathToFileURL(folder, { windows: platform === 'win32' });
  const encoded = decodeURIComponent(pathname).replace(/[^\w/]/gu, (character) => {
    const bytes = Buffer.from(character).toString('hex').toUpperCase();
    return `(?:${escapeRegExp(character)}|${bytes.replace(/../g, '%$&')})`;
  });
  return `file://${escapeRegExp(host)}${encoded}`;
}

function getFlags(platform: NodeJS.Platform): string {
  return platform === 'win32' ? 'gi' : 'g';
}

/** Makes each path or file URL in `text` that leads into `folder` relative to it, or start with `replacement`. */
export function stripFolder(
  text: string,
  folder: string,
  platform = process.platform,
  replacement = '',
): string {
  const separator = platform === 'win32' ? WINDOWS_SEPARATOR : '/';
  const prefix = `${toUrlPattern(folder, platform)}/|${toPattern(folder, platform)}${separator}`;
  return text.replace(new RegExp(prefix, getFlags(platform)), replacement);
}

/** Makes each path in `text` that leads into `from` lead into `to`, with the separator that it had. */
export function replaceFolder(text: string, from: string, to: string, platform = process.platform): string {
  // The second form of the start is that of a file URL on Windows.
  const start = platform === 'win32' ? String.raw`(?:(?<![\w./-])|(?<=file:///))` : String.raw`(?<![\w./-])`;
  const pattern = new RegExp(`${start}${toPattern(from, platform)}(?![\\w.-])`, getFlags(platform));
  return text.replace(pattern, (found) => {
    if (platform !== 'win32') return to;
    const separator = /(\\{1,2}|\/)[^\\/]*$/.exec(found)?.[1] ?? '\\';
    return to.replaceAll('\\', separator);
  });
}
