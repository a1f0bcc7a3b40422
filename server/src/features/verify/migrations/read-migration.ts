// Recognizes a Django or Alembic migration by its outline, and finds the code that only undoes it.
import { findGroupEnd, tokenizeStatement } from '../../../languages/shared/syntax/syntax-tokens';
import { MIGRATION_SITES } from '../../../model/runtime/framework-protocol';
import { flattenStatements, type ProbePlacement, type Statement } from '../../../model/statement';

export interface Migration {
  /** The `Migration` class or the `upgrade` function. */
  entry: Statement;
  /** The probe that shows that it ran. To import a migration is not to run it. */
  placement: ProbePlacement;
  /** The functions that run only when it is undone. */
  reverseFunctions: Statement[];
  /** A database records it under the name of its file. */
  isNamedByFile: boolean;
}

const getName = ({ binding }: Statement): string => binding?.names[0] ?? '';
const isFunction = ({ category }: Statement): boolean => category === 'function_definition';

/** The tokens without the second argument of each `RunPython` call, and those arguments' tokens. */
function splitReverseCode(tokens: string[]): { forward: string[]; reverse: string[] } {
  const isReverse = new Set<number>();
  for (const [index, token] of tokens.entries()) {
    const list = token === 'RunPython' ? tokens.indexOf('(argument_list', index) : -1;
    if (list < 0 || tokens.slice(index + 1, list).some((between) => between !== ')')) continue;
    for (let at = list + 1, position = 0; at < tokens.length && tokens[at] !== ')'; position++) {
      const end = findGroupEnd(tokens, at);
      const isReverseCode =
        tokens[at] === '(keyword_argument' ? tokens[at + 1] === 'reverse_code' : position === 1;
      for (; at < end; at++) if (isReverseCode) isReverse.add(at);
    }
  }
  return {
    forward: tokens.filter((_, index) => !isReverse.has(index)),
    reverse: tokens.filter((_, index) => isReverse.has(index)),
  };
}

const listTokens = (statements: Statement[]): string[] =>
  flattenStatements(statements).flatMap(tokenizeStatement);

/** The functions that `words` name, and those that they name in turn. */
function findReachable(words: string[], functions: Statement[]): Statement[] {
  const named = functions.filter((each) => words.includes(getName(each)));
  const others = functions.filter((each) => !named.includes(each));
  return named.length === 0 ? [] : [...named, ...findReachable(listTokens(named), others)];
}

function findReverseFunctions(statements: Statement[], reverseNames: string[]): Statement[] {
  const { reverse } = splitReverseCode(listTokens(statements));
  const reached = findReachable([...reverseNames, ...reverse], statements.filter(isFunction));
  const { forward } = splitReverseCode(listTokens(statements.filter((each) => !reached.includes(each))));
  const alsoForward = findReachable(forward, reached);
  return reached.filter((each) => !alsoForward.includes(each));
}

export function readMigration(statements: Statement[]): Migration | undefined {
  const find = (name: string, block = statements): Statement | undefined =>
    block.find((each) => each.binding?.names.includes(name));
  const upgrade = find('upgrade');
  if (upgrade?.placement && isFunction(upgrade) && find('revision') && find('down_revision')) {
    // With several databases, `downgrade` looks up `downgrade_<name>`.
    const names = statements.map(getName).filter((name) => /^downgrade(_|$)/.test(name));
    return {
      entry: upgrade,
      placement: upgrade.placement,
      reverseFunctions: findReverseFunctions(statements, names),
      isNamedByFile: false,
    };
  }
  const entry = find('Migration');
  const importsDjango = statements.some(
    (each) => each.binding?.kind === 'import' && tokenizeStatement(each).includes('django'),
  );
  if (!entry || !importsDjango || !find('operations', entry.children)) return undefined;
  const placement: ProbePlacement = { kind: 'hook', sites: [MIGRATION_SITES.applied] };
  return { entry, placement, reverseFunctions: findReverseFunctions(statements, []), isNamedByFile: true };
}
