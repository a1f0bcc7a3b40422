// Rewrites the imports of a test file, so that it loads on a version of the code that lacks some of the names.
import type { Node } from 'web-tree-sitter';
import type { Span } from '../../../model/positions';
import type { LanguageId } from '../../../model/test';
import type { Language } from '../../language';
import type { ImportedName } from '../imports/imported-name';
import { findDescendants, getNodeSpan } from '../syntax/nodes';

export interface ImportStatement {
  span: Span;
  text: string;
  names: ImportedName[];
}

interface ImportSyntax {
  /** A value that can be listed and inherited from, and that fails when it is used in any other way. */
  placeholder: string;
  /** `original` is the text of the statement that is replaced. */
  renderImport(name: ImportedName, original: string): string;
  renderPlaceholder(name: ImportedName): string;
  /** `import a.b` binds `a`, and so gives the module that a local name stands for. */
  getBoundModule(name: ImportedName): string;
}

const getPackage = ({ specifier }: ImportedName): string => specifier.split('.')[0] ?? '';
const bindsPackage = (name: ImportedName): boolean =>
  !name.name && name.specifier.includes('.') && getPackage(name) === name.local;

const IMPORT_SYNTAX: Record<LanguageId, ImportSyntax> = {
  python: {
    placeholder: 'object',
    renderImport(imported) {
      const { specifier, name, local = '' } = imported;
      if (local === '*') return `from ${specifier} import *`;
      if (name) return `from ${specifier} import ${name} as ${local}`;
      return bindsPackage(imported) ? `import ${specifier}` : `import ${specifier} as ${local}`;
    },
    renderPlaceholder(imported) {
      if (imported.local === '*') return 'pass';
      return bindsPackage(imported) ? `import ${getPackage(imported)}` : `${imported.local ?? '_'} = object`;
    },
    getBoundModule: (imported) => (bindsPackage(imported) ? getPackage(imported) : imported.specifier),
  },
  javascript: {
    placeholder: 'null',
    renderImport({ specifier, name, local }, original) {
      const source = JSON.stringify(specifier);
      if (!original.startsWith('import')) {
        const load = original.includes('require') ? `require(${source})` : `(await import(${source}))`;
        return `const ${local ?? '{}'} = ${load}${name ? `.${name}` : ''}`;
      }
      if (!local) return `import ${source}`;
      if (name) return `import { ${name} as ${local} } from ${source}`;
      return `import ${original.includes(`* as ${local}`) ? '* as ' : ''}${local} from ${source}`;
    },
    renderPlaceholder: ({ local }) => (local ? `const ${local} = null` : ''),
    getBoundModule: ({ specifier }) => specifier,
  },
};

export const getPlaceholder = ({ id }: Language): string => IMPORT_SYNTAX[id].placeholder;

export const getBoundModule = ({ id }: Language, name: ImportedName): string =>
  IMPORT_SYNTAX[id].getBoundModule(name);

export function findImportStatementNames(language: Language, root: Node): ImportStatement[] {
  const declarations = findDescendants(root, ['lexical_declaration', 'variable_declaration']).filter(
    (node) =>
      node.namedChildCount === 1 && /^[^=]+= *(require|await import)\([^()]+\)(\.\w+)?;?$/.test(node.text),
  );
  return [...findDescendants(root, ['import_statement', 'import_from_statement']), ...declarations].map(
    (node) => ({
      span: getNodeSpan(node),
      text: node.text,
      names: language.imports.findImportedNames(node),
    }),
  );
}

/** One line that replaces `statement`. A name for which `resolve` returns nothing is bound to the placeholder. */
export function rewriteImport(
  { id }: Language,
  statement: ImportStatement,
  resolve: (name: ImportedName) => ImportedName | undefined,
): string {
  const syntax = IMPORT_SYNTAX[id];
  const parts = statement.names.map((name) => {
    const resolved = resolve(name);
    return resolved ? syntax.renderImport(resolved, statement.text) : syntax.renderPlaceholder(name);
  });
  return `${parts.join('; ')};`;
}
