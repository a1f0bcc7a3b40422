// Reads a target of a Makefile. make itself is not asked: even a dry run executes `$(shell …)` and remakes includes.
import path from 'node:path/posix';
import { createLoadStep } from './env-file';
import {
  type Recipe,
  type RecipeContext,
  type RecipeStep,
  toAbsolutePath,
  UNKNOWN,
  type Variables,
} from './recipe';
import { readShellSteps } from './shell-steps';

const FILE_NAMES = ['GNUmakefile', 'makefile', 'Makefile'];
const TEST_TARGETS = ['test', 'tests', 'pytest', 'unittest', 'unittests', 'unit-test', 'test-unit', 'check'];

const VARIABLE = /^(?:override\s+)?(export\s+)?([\w.-]+)\s*(:{0,3}|[?+!])=\s*(.*)$/;
const RULE = /^([^:=]+?)\s*::?\s*([^;]*)(?:;(.*))?$/;
const CONDITION = /^(else\s+)?if(n?)(eq|def)\s*(.*)$/;
const REFERENCE = /\$(?:\(((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)\)|\{([^{}]*)\}|(.))/g;
const MAX_DEPTH = 20;

interface MakeRule {
  prerequisites: string[];
  lines: string[];
  /** The assignments that hold for this target and its prerequisites. */
  assignments: string[];
}

class MakeVariables {
  constructor(
    private readonly context: RecipeContext,
    readonly values: Variables = {},
    readonly exported = new Set<string>(),
  ) {}

  /** Returns whether `line` is an assignment. */
  assign(line: string): boolean {
    const [, isExported, name, operator, value = ''] = VARIABLE.exec(line) ?? [];
    if (name === undefined) return false;
    const old = this.values[name] ?? this.context.environment[name];
    if (isExported) this.exported.add(name);
    if (operator === '?') this.values[name] = old ?? value;
    else if (operator === '+') this.values[name] = `${old ?? ''} ${value}`.trim();
    else if (operator === '!') this.values[name] = UNKNOWN;
    else this.values[name] = operator ? this.expand(value).replaceAll('$', '$$$$') : value;
    return true;
  }

  with(assignments: string[]): MakeVariables {
    const copy = new MakeVariables(this.context, { ...this.values }, new Set(this.exported));
    for (const line of assignments) copy.assign(line);
    return copy;
  }

  expand(text: string, depth = 0): string {
    return text.replace(REFERENCE, (_, round?: string, curly?: string, single?: string) => {
      if (single) return single === '$' ? '$' : UNKNOWN;
      if (depth > MAX_DEPTH) return UNKNOWN;
      const name = this.expand(round ?? curly ?? '', depth + 1);
      if (/^(CURDIR|PWD|shell pwd)$/.test(name)) return toAbsolutePath(this.context.folder);
      if (name === 'MAKE') return 'make';
      // These functions give their argument when no goal or variable is passed on the command line.
      const argument = /^(?:strip |shell (?:which|command -v) |or ,\s*)([^,|]*)$/.exec(name)?.[1];
      if (argument !== undefined) return argument.trim();
      if (/^(info |warning |if ,[^,]*,?$|filter-out .*,\s*$)/.test(name)) return '';
      const [, existing] = /^wildcard ([\w./-]*\.env[\w.-]*)$/.exec(name) ?? [];
      if (existing)
        return this.context.project.exists(path.join(this.context.folder, existing)) ? existing : '';
      if (/[\s:]/.test(name)) return UNKNOWN;
      return this.expand(this.values[name] ?? this.context.environment[name] ?? '', depth + 1);
    });
  }

  listExported(): Variables {
    const names = Object.keys(this.values).filter(
      (name) => this.exported.has(name) || this.exported.has('*') || name in this.context.environment,
    );
    return Object.fromEntries(names.map((name) => [name, this.expand(`$(${name})`).trim()]));
  }
}

class Makefile {
  private readonly rules = new Map<string, MakeRule>();
  private readonly variables: MakeVariables;
  private readonly files = new Set<string>();
  private readonly ignoredIncludes: string[] = [];

  constructor(
    private readonly context: RecipeContext,
    readonly file: string,
  ) {
    this.variables = new MakeVariables(context);
    this.read(file);
  }

  has(target: string): boolean {
    return this.rules.has(target);
  }

  /** Its prerequisites' steps come first. */
  listSteps(target: string, overrides: string[], outer = this.variables, done = new Set()): RecipeStep[] {
    const rule = this.rules.get(target);
    if (!rule || done.has(target)) return [];
    done.add(target);
    const variables = outer.with([...rule.assignments, ...overrides]);
    const lines = rule.lines.map((line) =>
      variables.expand(line.replaceAll('$@', target)).replace(/^[\s@+-]+/, ''),
    );
    const { folder } = this.context;
    const state = { folder, variables: variables.listExported() };
    const loaded = done.size === 1 && variables.exported.has('*') ? this.ignoredIncludes : [];
    return [
      ...loaded.map((name) => createLoadStep(name, { folder, variables: {} })),
      ...rule.prerequisites.flatMap((other) => this.listSteps(other, overrides, variables, done)),
      ...(this.has('.ONESHELL') ? [lines.join('\n')] : lines).flatMap((text) =>
        readShellSteps(text, state, this.context),
      ),
    ];
  }

  private include(name: string): void {
    const { folder, project } = this.context;
    const file = path.join(folder, name);
    // A file that git ignores, such as .env, may hold secrets, which must not enter the command.
    if (project.isListed(file)) this.read(file);
    else if (project.exists(file)) this.ignoredIncludes.push(name);
  }

  private read(file: string): void {
    const { project } = this.context;
    if (this.files.has(file) || !project.isListed(file)) return;
    this.files.add(file);
    const text = (project.readText(file) ?? '')
      .replace(/\s*\\\r?\n\s*/g, ' ')
      .replace(/^define\s+(\S+)[^]*?^endef/gm, `$1 = ${UNKNOWN}`);
    const branches: ('taken' | 'pending' | 'past')[] = [];
    let current: MakeRule[] = [];
    for (const raw of text.split(/\r?\n/)) {
      const line = raw.replace(/(?<!\\)#.*/, '').trim();
      const isActive = branches.every((branch) => branch === 'taken');
      const condition = CONDITION.exec(line);
      if (raw.startsWith('\t') && current.length > 0) {
        if (isActive) for (const rule of current) rule.lines.push(raw);
      } else if (line === 'endif') {
        branches.pop();
      } else if (condition || line === 'else') {
        const isOpen = !line.startsWith('else') || branches.pop() === 'pending';
        branches.push(!isOpen ? 'past' : !condition || this.holds(condition) ? 'taken' : 'pending');
      } else if (isActive && line) {
        current = this.readStatement(line);
      }
    }
  }

  private holds([, , negated, kind, operands = '']: RegExpExecArray): boolean {
    if (kind === 'def') return (this.variables.expand(`$(${operands})`) !== '') !== Boolean(negated);
    const [left, right] = this.variables
      .expand(operands)
      .slice(1, -1)
      .split(/\s*,\s*|["']\s+["']/);
    return (left === right) !== Boolean(negated);
  }

  /** Returns the rules that the lines after it belong to. */
  private readStatement(line: string): MakeRule[] {
    const { variables } = this;
    if (variables.assign(line)) return [];
    const [keyword = '', ...names] = variables.expand(line).split(/\s+/);
    if (/^[-s]?include$/.test(keyword)) for (const name of names) this.include(name);
    // A computed list, as in `export $(shell sed 's/=.*//' .env)`, may hold any name.
    if (keyword === 'export' || keyword.startsWith('.EXPORT_ALL_VARIABLES'))
      for (const name of names.length > 0 ? names : ['*'])
        variables.exported.add(name === UNKNOWN ? '*' : name);

    const [, targets, rest = '', inline] = RULE.exec(line) ?? [];
    const splitNames = (text = ''): string[] => variables.expand(text).match(/[^\s|]+/g) ?? [];
    return splitNames(targets).map((target) => {
      const rule = this.rules.get(target) ?? { prerequisites: [], lines: [], assignments: [] };
      this.rules.set(target, rule);
      if (VARIABLE.test(rest)) rule.assignments.push(rest);
      else rule.prerequisites.push(...splitNames(rest));
      if (inline) rule.lines.push(inline);
      return rule;
    });
  }
}

function openMakefile(context: RecipeContext): Makefile | undefined {
  const files = FILE_NAMES.map((name) => path.join(context.folder, name));
  const file = files.find((each) => context.project.isListed(each));
  return file === undefined ? undefined : new Makefile(context, file);
}

/** The steps of `make ARGUMENTS`. Undefined if a target or an option is not known. */
export function readMakeCall(args: string[], context: RecipeContext): RecipeStep[] | undefined {
  const folderAt = args.indexOf('-C');
  const folder = path.join(context.folder, folderAt < 0 ? '.' : (args[folderAt + 1] ?? ''));
  const words = args
    .toSpliced(Math.max(folderAt, 0), folderAt < 0 ? 0 : 2)
    .filter((word) => !/^(-[sk]|-j\d*|--(silent|no-print-directory))$/.test(word));
  const overrides = words.filter((word) => VARIABLE.test(word)).map((word) => `export ${word}`);
  const targets = words.filter((word) => !VARIABLE.test(word));
  const makefile = openMakefile({ ...context, folder });
  return makefile && targets.length > 0 && targets.every((target) => makefile.has(target))
    ? targets.flatMap((target) => makefile.listSteps(target, overrides))
    : undefined;
}

export function readMakefile(context: RecipeContext): Recipe[] {
  const makefile = openMakefile(context);
  const name = TEST_TARGETS.find((target) => makefile?.has(target));
  return makefile && name ? [{ file: makefile.file, name, steps: makefile.listSteps(name, []) }] : [];
}
