import { quote } from 'shell-quote';

/** A word that PowerShell and cmd.exe both take as it is. */
const PLAIN_WORD = /^[\w.:\\/-]+$/;

/** A command for the user to paste into a terminal: sh, or on Windows PowerShell. */
export function formatCommand(argv: string[], platform = process.platform): string {
  // shell-quote would put a backslash before each sign of `name>=1.0`.
  const quoteForSh = (word: string): string =>
    /^[\w.,[\]!~<>=-]*[<>=][\w.,*<>=!~-]*$/.test(word) ? `'${word}'` : quote([word]);
  if (platform !== 'win32') return argv.map(quoteForSh).join(' ');
  const words = argv.map((word) => (PLAIN_WORD.test(word) ? word : `'${word.replaceAll("'", "''")}'`));
  const command = words.join(' ');
  // Without the call operator, PowerShell takes a quoted program for a string.
  return command.startsWith("'") ? `& ${command}` : command;
}
