// Reads the INI files of Python's tools, such as setup.cfg and tox.ini. Unlike other dialects, which are all that the
// npm libraries read, theirs continues a value on indented lines.

/** The values by section and key. A value of several lines has each trimmed, and no blank or comment lines. */
export type IniSections = Partial<Record<string, Partial<Record<string, string>>>>;

export function parseIni(text: string): IniSections {
  const sections = Object.create(null) as Record<string, Record<string, string>>;
  let values: Record<string, string> = {};
  let key: string | undefined;
  let keyIndent = 0;
  for (const line of text.split('\n')) {
    const content = line.trim();
    if (/^([#;]|$)/.test(content)) continue;
    const indent = line.length - line.trimStart().length;
    const section = /^\[(.+)\]/.exec(content)?.[1];
    if (key !== undefined && indent > keyIndent) {
      values[key] = `${values[key] ?? ''}\n${content}`.trim();
    } else if (section !== undefined) {
      values = sections[section] ??= {};
      key = undefined;
    } else {
      const [, name = '', value = ''] = /^(.*?)\s*(?:[=:]\s*(.*))?$/s.exec(content) ?? [];
      [key, keyIndent] = [name, indent];
      values[key] = value;
    }
  }
  return sections;
}
