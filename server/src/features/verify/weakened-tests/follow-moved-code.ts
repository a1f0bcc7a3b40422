// Points a reference to a module's name that is gone at the place where the other version of the test file finds it.
import { getLanguage } from '../../../languages/registry';
import type { CodeReference } from '../../../languages/shared/analysis/code-references';
import { getBoundModule, rewriteImport } from '../../../languages/shared/analysis/rewrite-imports';
import type { Span } from '../../../model/positions';
import type { MissingCode } from './missing-code';
import type { ParsedTestFile } from './test-code-index';

export interface MovedReference {
  edit: { span: Span; text: string };
  /** The statement that the edit needs. */
  importText?: string;
}

export async function followMovedCode(
  reference: CodeReference,
  file: ParsedTestFile,
  other: ParsedTestFile,
  code: MissingCode,
): Promise<MovedReference | undefined> {
  const name = code.renames.get(reference.name)?.name ?? reference.name;
  const ownPaths = new Set(file.references.map(({ path }) => path.join('.')));
  const targets = other.references.filter((target) => target.name === name);
  if (reference.kind === 'patched') return undefined;
  if (reference.kind === 'dotted-string') {
    const target = targets.find(
      ({ kind, path }) => kind === 'dotted-string' && !ownPaths.has(path.join('.')),
    );
    return target && { edit: { span: reference.span, text: JSON.stringify(target.path.join('.')) } };
  }

  const language = getLanguage(file.path);
  for (const { kind, path } of targets) {
    const [variable, ...members] = path;
    const statement = other.imports.find(({ names }) => names.some(({ local }) => local === variable));
    const imported = statement?.names.find(({ local }) => local === variable);
    if (!variable || !statement || !imported || (kind !== 'variable' && kind !== 'member')) continue;
    const specifier = getBoundModule(language, imported);
    const names = imported.name ? [imported.name, ...members] : members;
    // A name that both versions have there is another definition.
    if (await code.fromExports.hasPath(specifier, names, file.path)) continue;
    if (!(await code.toExports.hasPath(specifier, names, file.path))) continue;
    // The file may use the variable for something else.
    const local = specifier === imported.specifier ? `verdict_moved_${variable}` : variable;
    const text = statement.text.replace(`* as ${variable}`, () => `* as ${local}`);
    return {
      edit: {
        span: { start: reference.chain.start, end: reference.span.end },
        text: [local, ...members].join('.'),
      },
      importText: rewriteImport(
        language,
        { ...statement, text, names: [{ ...imported, local }] },
        (same) => same,
      ),
    };
  }
  return undefined;
}
