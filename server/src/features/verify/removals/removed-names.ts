// Finds the module-level names that a file bound on the base and no longer binds.
import type { Statement } from '../../../model/statement';
import type { AnalyzedFile } from '../analyze-files';

export type StatementsByName = Map<string, Statement>;

export interface DanglingReference {
  /** The statement of the base that defined the name. */
  statement: Statement;
  name: string;
  usedBy: string;
}

/** The top-level statements, and those nested in their conditionals that run when the module loads. */
export function listModuleLevelStatements(statements: Statement[]): Statement[] {
  return statements.flatMap((statement) => {
    const skipsChildren =
      statement.binding !== undefined || statement.category === 'body' || statement.isTypeOnly;
    return skipsChildren ? [statement] : [statement, ...listModuleLevelStatements(statement.children)];
  });
}

export function indexByBoundName(statements: Statement[], key: 'names' | 'exports'): StatementsByName {
  return new Map(
    statements.flatMap(
      (statement) => statement.binding?.[key].map((name) => [name, statement] as const) ?? [],
    ),
  );
}

export function subtractNames(before: StatementsByName, after: StatementsByName): StatementsByName {
  return new Map([...before].filter(([name]) => !after.has(name)));
}

export function findRemovedNames(
  { base, candidate }: AnalyzedFile,
  key: 'names' | 'exports',
): StatementsByName {
  const indexNames = (statements: Statement[]): StatementsByName =>
    indexByBoundName(listModuleLevelStatements(statements), key);
  return subtractNames(indexNames(base.outline.statements), indexNames(candidate.outline.statements));
}
