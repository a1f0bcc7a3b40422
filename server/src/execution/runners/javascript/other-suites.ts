// Tells which test files belong to another runner, such as Playwright, or to a second configuration of the suite's own.
import path from 'node:path/posix';
import picomatch from 'picomatch';
import type { Node } from 'web-tree-sitter';
import { detectLanguage } from '../../../languages/detect-language';
import { findPackageFolder, readPackageJson } from '../../../languages/javascript/project/package-json';
import { querySyntax } from '../../../languages/registry';
import { findDescendants, getField, getNamedChildren } from '../../../languages/shared/syntax/nodes';
import { withSyntaxTree } from '../../../languages/shared/syntax/parser';
import { groupBy } from '../../../model/group-by';
import { memoizeByKey } from '../../../model/memoize';
import { isInsideFolder, listParentFolders, type ProjectFiles } from '../../../model/project-files';
import { hasTestName } from '../../../workspace/files/path-patterns';
import { ImportGraph } from '../../../workspace/imports/import-graph';
import { splitShellWords } from '../../process/shell-words';
import { splitScript, startsRunner } from './scripts';

/** The modules from which the tests of other runners import. */
const OTHER_RUNNERS: [name: string, module: RegExp][] = [
  [
    'Playwright',
    /^(@playwright\/(test|experimental-ct-\w+)|playwright\/test|@nuxt\/test-utils\/playwright)$/,
  ],
  ['WebdriverIO', /^@wdio\/globals$/],
  ['TestCafe', /^testcafe$/],
];
const OWN_RUNNER_MODULE = /^(vitest|@jest\/globals|node:test|mocha)$/;
const CYPRESS_CONFIG = /^cypress\.(config\.\w+|json)$/;
const SECOND_CONFIG =
  /^((jest|vitest)[.-][\w.-]*\w+[.-]config|(jest|vitest)\.config[.-][\w.-]+|jest-\w+)\.([cm]?[jt]s|json)$/;
const CONFIG_OPTION = /^(-c|--config)$/;

/** The values of a configuration's keys, as far as they are literal. */
type LiteralSettings = Map<string, string[]>;

interface SecondConfiguration {
  name: string;
  matches: (file: string) => boolean;
}

function readLiteralSettings(root: Node): LiteralSettings {
  const readStrings = (node: Node | undefined): string[] => {
    if (node?.type === 'array') return getNamedChildren(node).flatMap(readStrings);
    return node?.type === 'string' ? [node.text.slice(1, -1).replace(/\\(.)/g, '$1')] : [];
  };
  const readKey = (pair: Node | null | undefined): string =>
    getField(pair, 'key')?.text.replace(/['"]/g, '') ?? '';
  // `coverage` and `optimizeDeps` have an `include` too.
  const pairs = findDescendants(root, ['pair']).filter((pair) =>
    /^(test)?$/.test(readKey(pair.parent?.parent)),
  );
  return new Map(
    [...groupBy(pairs, readKey)].map(([key, same]) => [
      key,
      same.flatMap((pair) => readStrings(getField(pair, 'value'))),
    ]),
  );
}

function matchesPattern(pattern: string, file: string): boolean {
  try {
    return new RegExp(pattern.replace('<rootDir>', '')).test(`/${file}`);
  } catch {
    return false;
  }
}

/** `folder` is where the settings' paths start. Settings that choose no files own none. */
function createMatcher(settings: LiteralSettings, folder: string): (file: string) => boolean {
  const read = (...keys: string[]): string[] => keys.flatMap((key) => settings.get(key) ?? []);
  const root = path.join(folder, ...read('rootDir', 'root', 'dir').slice(0, 1));
  const toGlobs = (...keys: string[]): string[] =>
    read(...keys).map((glob) => path.join(root, glob.replace('<rootDir>', '.')));
  const [globs, patterns, roots] = [
    toGlobs('testMatch', 'include', 'spec'),
    read('testRegex'),
    toGlobs('roots'),
  ];
  const isMatched = picomatch(globs, { dot: true });
  const isExcluded = picomatch(toGlobs('exclude'), { dot: true });
  const isSelected = (file: string): boolean =>
    globs.length + patterns.length > 0
      ? isMatched(file) || patterns.some((pattern) => matchesPattern(pattern, file))
      : read('rootDir', 'root', 'dir', 'roots').length > 0 && hasTestName(file);
  return (file) =>
    (roots.length > 0 ? roots : [root]).some((each) => isInsideFolder(file, each.replace(/\/$/, ''))) &&
    isSelected(file) &&
    !isExcluded(file) &&
    !read('testPathIgnorePatterns').some((pattern) => matchesPattern(pattern, file));
}

export class OtherSuiteFinder {
  private readonly graph: ImportGraph;

  /** `collected` are the files that the suite ran. A configuration that selects one of them is no other suite's. */
  constructor(
    private readonly project: ProjectFiles,
    private readonly collected: string[],
  ) {
    this.graph = new ImportGraph(project);
  }

  /** The name of the other suite that `file` belongs to, as a test or as its support. */
  async findOwner(file: string): Promise<string | undefined> {
    return (await this.findOtherRunner(file)) ?? this.findSecondConfiguration(file);
  }

  private async findSecondConfiguration(file: string): Promise<string | undefined> {
    if (detectLanguage(file) !== 'javascript') return undefined;
    for (const folder of new Set([findPackageFolder(file, this.project), '.'])) {
      const configuration = (await this.listConfigurations(folder)).find(({ matches }) => matches(file));
      if (configuration) return configuration.name;
    }
    return undefined;
  }

  /** The suite could never run such a file, whereas it may share one with a second configuration. */
  async findOtherRunner(file: string): Promise<string | undefined> {
    const text = detectLanguage(file) === 'javascript' ? this.project.readText(file) : undefined;
    if (text === undefined) return undefined;
    const imports = await this.graph.readImports(file);
    if (imports.some(({ specifier }) => OWN_RUNNER_MODULE.test(specifier))) return undefined;
    const isCypress =
      /(^|\/)cypress\/|\.cy\.\w+$/.test(file) || /\bcy\.(visit|get|mount|request)\(/.test(text);
    if (isCypress && /\b(cy|Cypress)\.|\.cy\./.test(`${file} ${text}`) && this.hasCypressAbove(file))
      return 'Cypress';
    return this.findImportedRunner(file, new Set());
  }

  private hasCypressAbove(file: string): boolean {
    const folders = listParentFolders(file);
    return this.project.paths.some(
      (other) => CYPRESS_CONFIG.test(path.basename(other)) && folders.includes(path.dirname(other)),
    );
  }

  /** A test may take `test` from a file of fixtures that extends the runner's. */
  private async findImportedRunner(file: string, seen: Set<string>): Promise<string | undefined> {
    const names = await querySyntax(file, this.project.readText(file) ?? '', (language, root) =>
      language.imports.findImportedNames(root),
    );
    // A test of the suite's own may borrow Playwright's browser or its `expect`.
    const declaring = names.filter(({ name, local }) =>
      /test$|^(it|\*|Selector|browser)$/i.test(name ?? local ?? ''),
    );
    for (const binding of declaring) {
      const runner = OTHER_RUNNERS.find(([, module]) => module.test(binding.specifier))?.[0];
      if (runner) return runner;
      for (const target of this.graph.resolveBinding(binding, file).filter((each) => !seen.has(each))) {
        const found = await this.findImportedRunner(target, seen.add(target));
        if (found) return found;
      }
    }
    return undefined;
  }

  private async readSettings(file: string): Promise<LiteralSettings> {
    const text = this.project.readText(file) ?? '';
    return detectLanguage(file)
      ? withSyntaxTree(file, text, readLiteralSettings)
      : withSyntaxTree('settings.js', `(${text})`, readLiteralSettings);
  }

  /** Those that a script of the package in `folder` names or spells out as options, and those that are named like one. */
  private readonly listConfigurations = memoizeByKey(async (folder): Promise<SecondConfiguration[]> => {
    const { project } = this;
    const calls = Object.entries(readPackageJson(folder, project).scripts ?? {})
      .filter(([name]) => name !== 'test')
      .flatMap(([name, script]) =>
        splitScript(script)
          .filter(startsRunner)
          .map((step) => ({ name, step })),
      );
    const found: SecondConfiguration[] = [];
    const add = async (
      name: string,
      file: string | undefined,
      options: LiteralSettings = new Map(),
    ): Promise<void> => {
      const settings = new Map([...(file ? await this.readSettings(file) : []), ...options]);
      // Only jest starts its paths at the configuration file.
      const isJest = !settings.has('include') && !settings.has('spec') && !file?.includes('vite');
      found.push({
        name,
        matches: createMatcher(
          settings,
          file && isJest && !options.has('rootDir') ? path.dirname(file) : folder,
        ),
      });
    };
    for (const { name, step } of calls) {
      const words = splitShellWords(step).flatMap((word) =>
        word.startsWith('--') ? word.split(/=(.*)/, 2) : word,
      );
      const config = words.find((_, index) => CONFIG_OPTION.test(words[index - 1] ?? ''));
      const options = words.flatMap((word, index) =>
        word.startsWith('--') ? [[word.slice(2), words.slice(index + 1, index + 2)] as const] : [],
      );
      await add(
        `\`${name}\` in ${path.join(folder, 'package.json')}`,
        config && path.join(folder, config),
        new Map(options),
      );
    }
    for (const file of project.paths) {
      if (SECOND_CONFIG.test(path.basename(file)) && findPackageFolder(file, project) === folder)
        await add(file, file);
    }
    return found.filter(({ matches }) => !this.collected.some(matches));
  });
}
