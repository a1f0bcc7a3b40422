// Reads the environments that `tox` runs by default, from tox.ini, setup.cfg, pyproject.toml or tox.toml.
import path from 'node:path/posix';
import { parseIni } from '../../../../languages/python/project/ini';
import { splitShellWords } from '../../../process/shell-words';
import { createLoadStep } from '../../recipes/env-file';
import {
  asList,
  asTable,
  type Recipe,
  type RecipeContext,
  replaceBraces,
  resolveRecipePath,
  toAbsolutePath,
  UNKNOWN,
  type Variables,
} from '../../recipes/recipe';
import { readToml } from '../../../../languages/python/project/read-toml';
import { expandFactors, matchesFactors, selectEnvironments } from './tox-factors';

type Section = Partial<Record<string, unknown>>;

/** Both formats, with the section names of tox.ini. A value is text in INI, and may be a list or a table in TOML. */
interface ToxConfig {
  file: string;
  sections: Partial<Record<string, Section>>;
}

const FACTOR_CONDITION = /^([\w{}!.,-]+(?:,\s+[\w{}!.,-]+)*)\s*:(?:\s+(.*))?$/;
const MAX_DEPTH = 10;

/** tox 4 spells `envlist` as `env_list`, and so on. */
const normalizeKey = (key: string): string => key.replaceAll('_', '');
const readKey = (section: Section | undefined, key: string): unknown =>
  Object.entries(section ?? {}).find(([name]) => normalizeKey(name) === normalizeKey(key))?.[1];

function readConfig({ folder, project }: RecipeContext): ToxConfig | undefined {
  const fromIni = (file: string, text = project.readText(file) ?? ''): ToxConfig => {
    const sections = parseIni(text);
    return { file, sections: { ...sections, tox: sections['tox:tox'] ?? sections.tox } };
  };
  const fromToml = (file: string, tox: Section): ToxConfig => {
    if (typeof tox.legacy_tox_ini === 'string') return fromIni(file, tox.legacy_tox_ini);
    const named = Object.entries(asTable(tox.env)).map(
      ([name, table]) => [`testenv:${name}`, asTable(table)] as const,
    );
    const base = tox.env_run_base === undefined ? {} : { testenv: asTable(tox.env_run_base) };
    return { file, sections: { tox, ...base, ...Object.fromEntries(named) } };
  };
  const [pyproject, toxToml] = [path.join(folder, 'pyproject.toml'), path.join(folder, 'tox.toml')];
  return [
    fromIni(path.join(folder, 'tox.ini')),
    fromIni(path.join(folder, 'setup.cfg')),
    fromToml(pyproject, asTable(asTable(readToml(pyproject, project).tool).tox)),
    fromToml(toxToml, readToml(toxToml, project)),
  ].find(({ sections }) => Object.keys(sections).some((name) => name.startsWith('testenv')));
}

class ToxEnvironment {
  private readonly sections: (Section | undefined)[];
  /** The git-ignored files that `setenv` loads. They may hold secrets, which must not enter the command. */
  private readonly ignoredFiles = new Set<string>();

  constructor(
    private readonly name: string,
    private readonly config: ToxConfig,
    private readonly context: RecipeContext,
  ) {
    const own = Object.entries(config.sections).find(
      ([title]) =>
        title.startsWith('testenv:') && expandFactors(title.slice('testenv:'.length)).includes(name),
    )?.[1];
    const bases = this.readLines(own?.base ?? 'testenv').flatMap((line) => line.split(/\s*,\s*/));
    this.sections = [own, ...bases.map((base) => config.sections[base])];
  }

  get runsOnThisSystem(): boolean {
    const platforms = this.readLines(this.read('platform')).flatMap((line) => line.match(/[a-z]+/g) ?? []);
    return platforms.length === 0 || platforms.some((platform) => process.platform.startsWith(platform));
  }

  toRecipe(): Recipe {
    const { folder: root } = this.context;
    const [changeDir = '.'] = this.readLines(this.read('changedir')).map((line) => this.substitute(line));
    // A temporary folder only keeps the tests from importing the source in place of the installed package.
    const folder = resolveRecipePath(root, changeDir) ?? root;
    const variables = Object.fromEntries(
      Object.entries(this.readVariables()).map(([name, value = '']) => [
        name,
        // Such a variable labels the environment, and would make each one seem to differ.
        /\{env_?name\}/.test(value) ? UNKNOWN : this.substitute(value, [name]),
      ]),
    );
    const commands = ['commands_pre', 'commands', 'commands_post'].flatMap((key) =>
      this.readCommands(this.read(key)),
    );
    return {
      file: this.config.file,
      name: this.name,
      steps: [
        ...[...this.ignoredFiles].map((file) =>
          createLoadStep(toAbsolutePath(file), { folder, variables: {} }),
        ),
        ...commands.map((words) => ({ words, folder, variables })),
      ],
    };
  }

  private read(key: string): unknown {
    return this.sections.map((section) => readKey(section, key)).find((value) => value !== undefined);
  }

  /** The lines whose factors match, with each `{[section]key}` filled in. */
  private readLines(value: unknown, depth = 0): string[] {
    const lines = asList(value).flatMap((item) => (typeof item === 'string' ? item.split('\n') : []));
    const matching = lines.flatMap((line) => {
      const [, condition, rest = ''] = FACTOR_CONDITION.exec(line) ?? [];
      return condition === undefined ? line : matchesFactors(condition, this.name) ? rest : [];
    });
    return matching
      .join('\n')
      .replace(/\\\n/g, '')
      .replace(/\{\[([^\]]+)\]([\w-]+)\}/g, (_, section: string, key: string) => {
        const { sections } = this.config;
        const referenced = readKey(sections[section], key) ?? readKey(sections.testenv, key);
        return depth < MAX_DEPTH ? this.readLines(referenced, depth + 1).join('\n') : UNKNOWN;
      })
      .split('\n')
      .map((line) => line.replace(/\s+#.*/, '').trim())
      .filter(Boolean);
  }

  /** Resolves the `{ replace = … }` tables of TOML. */
  private resolve(value: unknown, depth = 0): unknown {
    if (depth > MAX_DEPTH) return UNKNOWN;
    if (Array.isArray(value))
      return value.flatMap((item) =>
        asTable(item).extend ? this.resolve(item, depth) : [this.resolve(item, depth)],
      );
    const { replace, default: fallback, name, env, key, of } = asTable(value);
    if (replace === undefined) return value;
    if (replace === 'posargs') return this.resolve(fallback ?? [], depth + 1);
    if (replace === 'env') return `{env:${String(name)}:${typeof fallback === 'string' ? fallback : ''}}`;
    if (replace !== 'ref') return UNKNOWN;
    const keys = (of === undefined ? ['env', env, key] : asList(of)).map(String);
    const table = keys
      .slice(keys[0] === 'tool' ? 2 : 0)
      .reduce<unknown>((outer, inner) => asTable(outer)[inner], this.config.sections.tox);
    return this.resolve(table ?? readKey(this.config.sections.testenv, keys.at(-1) ?? ''), depth + 1);
  }

  private readCommands(value: unknown): string[][] {
    const commands =
      typeof value === 'string'
        ? this.readLines(value).map((line) => splitShellWords(this.substitute(line)))
        : asList(this.resolve(value)).map((words) =>
            asList(words)
              .flat()
              .flatMap((word) => {
                const text = typeof word === 'string' ? word : UNKNOWN;
                return text.startsWith('{posargs')
                  ? splitShellWords(this.substitute(text))
                  : this.substitute(text);
              }),
          );
    // A leading `-` ignores the exit code.
    return commands.map(([first = '', ...rest]) =>
      [first.replace(/^-/, ''), ...rest].filter((word, index) => word || index > 0),
    );
  }

  private readVariables(value = this.resolve(this.read('setenv'))): Variables {
    if (Array.isArray(value))
      return Object.assign({}, ...value.map((item) => this.readVariables(item))) as Variables;
    const { folder, project } = this.context;
    const readFile = (name: string): string[] => {
      const file = resolveRecipePath(folder, this.substitute(name, ['*']));
      if (file === undefined || !project.exists(file)) return [];
      if (project.isListed(file)) return (project.readText(file) ?? '').split('\n');
      this.ignoredFiles.add(file);
      return [];
    };
    const fromTable = Object.entries(asTable(value)).map(([name, item]) => {
      const text = this.resolve(item);
      return `${name}${name === 'file' ? '|' : '='}${typeof text === 'string' ? text : UNKNOWN}`;
    });
    const lines = [...this.readLines(value), ...fromTable].flatMap((line) =>
      line.startsWith('file|') ? readFile(line.slice(5)) : line,
    );
    return Object.fromEntries(
      lines.flatMap((line) => {
        const [, name, text] = /^(\w+)\s*=\s*(.*?)\s*$/.exec(line) ?? [];
        return name ? [[name, text]] : [];
      }),
    );
  }

  /** `defining` holds the variables whose values are being worked out, with `*` for all. They come from outside. */
  private substitute(text: string, defining: string[] = []): string {
    const { folder, project, environment } = this.context;
    return replaceBraces(text, (content) => {
      if (content === ':') return process.platform === 'win32' ? ';' : ':';
      const [key = '', ...args] = content.split(':');
      const rest = (from: number): string => this.substitute(args.slice(from).join(':'), defining);
      switch (normalizeKey(key)) {
        case 'posargs':
          return rest(0);
        case 'env': {
          const [name = ''] = args;
          const own =
            defining.includes(name) || defining.includes('*') ? undefined : this.readVariables()[name];
          return own === undefined
            ? (environment[name] ?? rest(1))
            : this.substitute(own, [...defining, name]);
        }
        case 'tty':
          return rest(1);
        case '/':
          return '/';
        case 'toxinidir':
        case 'toxroot':
          return toAbsolutePath(folder);
        case 'envsitepackagesdir': {
          const source = path.join(folder, 'src');
          return toAbsolutePath(
            project.paths.some((file) => file.startsWith(`${source}/`)) ? source : folder,
          );
        }
        case 'envpython':
        case 'basepython':
          return 'python';
        case 'envname':
          return this.name;
        default:
          return /^\w+$/.test(key) ? UNKNOWN : `{${content}}`;
      }
    });
  }
}

function listDefaultEnvironments(value: unknown): string[] {
  return asList(value).flatMap((item) => {
    if (typeof item === 'string') return expandFactors(item.replace(/\s+#.*/g, ''));
    const groups = asList(asTable(item).product).filter(Array.isArray);
    return expandFactors(groups.map((group) => `{${group.join()}}`).join('-'));
  });
}

/** `pythonVersion` is that of the interpreter that is there, which stands in for those that the project lists. */
export function readTox(context: RecipeContext, pythonVersion: string): Recipe[] {
  const config = readConfig(context);
  if (!config) return [];
  const listed = listDefaultEnvironments(readKey(config.sections.tox, 'envlist'));
  const unlisted = ['test', 'tests', 'unit', 'pytest'].filter((name) => `testenv:${name}` in config.sections);
  const hasBaseCommands = readKey(config.sections.testenv, 'commands') !== undefined;
  const names = [...listed, ...(hasBaseCommands ? [] : unlisted)];
  return selectEnvironments(names.length > 0 ? names : ['py'], pythonVersion)
    .map((name) => new ToxEnvironment(name, config, context))
    .filter((environment) => environment.runsOnThisSystem)
    .map((environment) => environment.toRecipe());
}
