// Reads the sessions that `nox` runs by default. A noxfile is a program, so this follows only its literals, variables
// and calls of its own functions. Any other value is unknown.
import path from 'node:path/posix';
import type { Node } from 'web-tree-sitter';
import { getNamedChildren } from '../../../../languages/shared/syntax/nodes';
import { withSyntaxTree } from '../../../../languages/shared/syntax/parser';
import {
  type Recipe,
  type RecipeContext,
  type RecipeStep,
  resolveRecipePath,
  toAbsolutePath,
  UNKNOWN,
  type Variables,
} from '../../recipes/recipe';

/** `False` and `None` are the empty string. */
type NoxValue = string | string[] | Map<string, string>;
type NoxScope = Map<string, NoxValue>;

const MAX_CALL_DEPTH = 5;

const toText = (value: NoxValue): string => (typeof value === 'string' ? value : UNKNOWN);
const toWords = (value: NoxValue): string[] => (Array.isArray(value) ? value : [toText(value)]);
const toVariables = (value: NoxValue | undefined): Variables =>
  value instanceof Map ? Object.fromEntries(value) : {};

/** Undefined for an unknown value. */
function isTruthy(value: NoxValue): boolean | undefined {
  if (typeof value === 'string' && value.includes(UNKNOWN)) return undefined;
  return (value instanceof Map ? value.size : value.length) > 0;
}

class SessionReader {
  readonly steps: RecipeStep[] = [];
  private readonly variables = new Map<string, string>();
  private folder: string;
  private callDepth = 0;
  /** Inside a branch or a loop that may or may not run. */
  private isUncertain = false;

  constructor(
    private readonly functions: Map<string, Node>,
    private readonly context: RecipeContext,
    readonly globals: NoxScope,
  ) {
    this.folder = context.folder;
  }

  runStatements(block: Node | null, scope: NoxScope): void {
    for (const statement of getNamedChildren(block)) {
      if (statement.type === 'if_statement') {
        this.runBranches([statement, ...statement.childrenForFieldName('alternative')], scope);
      } else if (/^(for|while)_statement$/.test(statement.type)) {
        this.runUncertainly(() => this.runStatements(statement.childForFieldName('body'), scope));
      } else if (statement.type === 'with_statement') {
        const { folder } = this;
        this.runStatements(statement, scope);
        this.folder = folder;
      } else if (/assignment$/.test(statement.type)) {
        this.assign(statement, scope);
      } else if (statement.type === 'call') {
        this.runCall(statement, scope);
      } else if (!/_definition$|^except_clause$/.test(statement.type)) {
        this.runStatements(statement, scope);
      }
    }
  }

  private runUncertainly(run: () => void): void {
    const { isUncertain } = this;
    this.isUncertain = true;
    run();
    this.isUncertain = isUncertain;
  }

  private runBranches([clause, ...rest]: (Node | null)[], scope: NoxScope): void {
    if (!clause) return;
    const condition = clause.childForFieldName('condition');
    const holds = condition ? isTruthy(this.evaluate(condition, scope)) : true;
    const run = (): void => {
      const body = clause.childForFieldName('consequence') ?? clause.childForFieldName('body');
      if (holds !== false) this.runStatements(body, scope);
      if (holds !== true) this.runBranches(rest, scope);
    };
    if (holds === undefined) this.runUncertainly(run);
    else run();
  }

  /** An unknown value keeps its text, which the report shows. */
  private weaken(value: NoxValue): NoxValue {
    return this.isUncertain ? UNKNOWN + toWords(value).join(' ') : value;
  }

  private assign(node: Node, scope: NoxScope): void {
    const target = node.childForFieldName('left');
    const value = this.weaken(this.evaluate(node.childForFieldName('right'), scope));
    if (target?.type === 'subscript') {
      const table = this.evaluate(target.childForFieldName('value'), scope);
      const key = this.evaluate(target.childForFieldName('subscript'), scope);
      if (table instanceof Map) table.set(toText(key), toText(value));
    } else if (target) {
      scope.set(target.text, node.type === 'assignment' ? value : add(this.evaluate(target, scope), value));
    }
  }

  private readArguments(call: Node, scope: NoxScope): [positional: NoxValue[], keywords: NoxScope] {
    const keywords: NoxScope = new Map();
    const positional = getNamedChildren(call.childForFieldName('arguments')).flatMap((node): NoxValue[] => {
      if (node.type === 'list_splat') return toWords(this.evaluate(node, scope));
      if (node.type === 'dictionary_splat') return [];
      if (node.type !== 'keyword_argument') return [this.evaluate(node, scope)];
      keywords.set(
        node.childForFieldName('name')?.text ?? '',
        this.evaluate(node.childForFieldName('value'), scope),
      );
      return [];
    });
    return [positional, keywords];
  }

  private runCall(call: Node, scope: NoxScope): void {
    const callee = call.childForFieldName('function');
    const [args, keywords] = this.readArguments(call, scope);
    const [first = ''] = args;
    const method = callee?.childForFieldName('attribute')?.text;
    const receiver = this.evaluate(callee?.childForFieldName('object'), scope);
    const definition = this.functions.get(callee?.text ?? '');
    if (definition) {
      this.callFunction(definition, args, keywords);
    } else if (method === 'run') {
      const variables = { ...toVariables(this.variables), ...toVariables(keywords.get('env')) };
      // An unknown option makes a test unknown, and leaves a linter or an installer known for what it is.
      const words = [...args.flatMap(toWords), ...(this.isUncertain ? [UNKNOWN] : [])];
      this.steps.push({ words, folder: this.folder, variables });
    } else if (method === 'chdir' || method === 'cd') {
      this.folder = resolveRecipePath(this.folder, toText(first)) ?? this.folder;
    } else if (Array.isArray(receiver) && /^(append|extend|insert)$/.test(method ?? '')) {
      receiver.push(...toWords(this.weaken(args.at(-1) ?? '')));
    } else if (receiver instanceof Map && method === 'update' && !this.isUncertain) {
      for (const [key, value] of [...(first instanceof Map ? first : []), ...keywords])
        receiver.set(key, toText(value));
    }
  }

  callFunction(definition: Node, args: NoxValue[] = [], keywords: NoxScope = new Map()): void {
    if (this.callDepth >= MAX_CALL_DEPTH) return;
    const scope: NoxScope = new Map();
    getNamedChildren(definition.childForFieldName('parameters')).forEach((parameter, index) => {
      const name = /\w+/.exec(parameter.text)?.[0] ?? '';
      const given = parameter.text.startsWith('*') ? args.slice(index).flatMap(toWords) : args[index];
      scope.set(
        name,
        keywords.get(name) ?? given ?? this.evaluate(parameter.childForFieldName('value'), scope),
      );
    });
    this.callDepth++;
    this.runStatements(definition.childForFieldName('body'), scope);
    this.callDepth--;
  }

  private evaluate(node: Node | null | undefined, scope: NoxScope): NoxValue {
    if (!node) return UNKNOWN;
    const children = getNamedChildren(node);
    const valueAt = (index: number): NoxValue => this.evaluate(children[index], scope);
    const unknown = UNKNOWN + node.text;
    const choose = (condition: NoxValue, ifTrue: NoxValue, ifFalse: NoxValue): NoxValue => {
      const holds = isTruthy(condition);
      return holds === undefined ? unknown : holds ? ifTrue : ifFalse;
    };
    switch (node.type) {
      case 'string':
      case 'concatenated_string':
        return children.map((_, index) => toText(valueAt(index))).join('');
      case 'string_start':
      case 'string_end':
      case 'false':
      case 'none':
        return '';
      case 'string_content':
        return node.text.includes('\\') ? unknown : node.text;
      case 'integer':
      case 'true':
        return node.text;
      case 'interpolation':
      case 'list_splat':
      case 'dictionary_splat':
      case 'parenthesized_expression':
        return valueAt(0);
      case 'list':
      case 'tuple':
      case 'expression_list':
        return children.flatMap((_, index) => toWords(valueAt(index)));
      case 'dictionary':
        return new Map(
          children.flatMap((child, index): [string, string][] => {
            const [key = '', value = ''] = getNamedChildren(child).map((part) =>
              toText(this.evaluate(part, scope)),
            );
            const spread = valueAt(index);
            return spread instanceof Map ? [...spread] : [[key, value]];
          }),
        );
      case 'not_operator':
        return choose(valueAt(0), '', 'True');
      case 'conditional_expression':
        return choose(valueAt(1), valueAt(0), valueAt(2));
      case 'boolean_operator':
      case 'binary_operator': {
        const [left, right] = [valueAt(0), valueAt(1)];
        const operator = node.childForFieldName('operator')?.text;
        if (operator === '+') return add(left, right);
        if (operator === '/') return `${toText(left)}/${toText(right)}`;
        return operator === 'or'
          ? choose(left, left, right)
          : operator === 'and'
            ? choose(left, right, left)
            : unknown;
      }
      default:
        return (
          scope.get(node.text) ??
          this.globals.get(node.text) ??
          this.evaluateLibraryValue(node, scope) ??
          unknown
        );
    }
  }

  private evaluateLibraryValue(node: Node, scope: NoxScope): NoxValue | undefined {
    const { text } = node;
    if (/^\w+\.posargs$/.test(text)) return [];
    if (/^\w+\.interactive$/.test(text)) return '';
    if (/^\w+\.env(iron)?$/.test(text)) return this.variables;
    if (
      /^(pathlib\.)?Path\(__file__\)(\.(resolve|absolute)\(\))?\.parent(\.(resolve|absolute)\(\))?$/.test(
        text,
      )
    )
      return toAbsolutePath(this.context.folder);
    if (node.type !== 'call') return undefined;
    const callee = node.childForFieldName('function')?.text ?? '';
    const [args, keywords] = this.readArguments(node, scope);
    const [first = '', second = ''] = args;
    if (/^(str|list|tuple|(pathlib\.)?Path)$/.test(callee)) return first;
    if (callee === 'os.path.join') return args.map(toText).join('/');
    if (callee === 'dict') return new Map([...keywords].map(([key, value]) => [key, toText(value)]));
    return /^os\.(getenv|environ\.get)$/.test(callee)
      ? (this.context.environment[toText(first)] ?? second)
      : undefined;
  }
}

function add(left: NoxValue, right: NoxValue): NoxValue {
  return Array.isArray(left) || Array.isArray(right)
    ? [...toWords(left), ...toWords(right)]
    : toText(left) + toText(right);
}

function readSessions(root: Node, file: string, context: RecipeContext): Recipe[] {
  const functions = new Map<string, Node>();
  const sessions: { name: string; definition: Node; isDefault: boolean }[] = [];
  for (const node of getNamedChildren(root)) {
    const definition = node.childForFieldName('definition') ?? node;
    if (definition.type !== 'function_definition') continue;
    const ownName = definition.childForFieldName('name')?.text ?? '';
    functions.set(ownName, definition);
    const decorator = getNamedChildren(node).find(({ text }) => /^@(\w+\.)?session\b/.test(text))?.text;
    if (decorator === undefined) continue;
    const name = /\bname\s*=\s*["'](.*?)["']/.exec(decorator)?.[1] ?? ownName;
    sessions.push({ name, definition, isDefault: !/\bdefault\s*=\s*False/.test(decorator) });
  }
  const readModule = (): SessionReader => {
    const reader = new SessionReader(functions, context, new Map());
    reader.runStatements(root, reader.globals);
    return reader;
  };
  const { globals } = readModule();
  const listed = globals.get('nox.options.sessions') ?? globals.get('options.sessions');
  const defaults = sessions.filter(({ name, isDefault }) =>
    Array.isArray(listed) ? listed.some((each) => each.replace(/-\d.*|\(.*/, '') === name) : isDefault,
  );
  const main = sessions.filter(({ name }) => /^tests?$/.test(name));
  return [...new Set([...main, ...defaults])].map(({ name, definition }) => {
    const reader = readModule();
    reader.callFunction(definition);
    return { file, name, steps: reader.steps };
  });
}

export async function readNox(context: RecipeContext): Promise<Recipe[]> {
  const file = path.join(context.folder, 'noxfile.py');
  const text = context.project.readText(file);
  return text === undefined ? [] : withSyntaxTree(file, text, (root) => readSessions(root, file, context));
}
