// Every guess from a path that bears on a verdict: which files are tests, examples, documents, tooling, build output or
// local settings. docs/file-names.md lists them. Callers check a guess against the parsed source and the run before it
// excuses anything, and name what it excused. The patterns of one language come from its definition.
import path from 'node:path/posix';
import { findLanguageDefinition, LANGUAGE_DEFINITIONS } from '../../languages/detect-language';

const TEST_FOLDER =
  /(^|\/)(tests?|specs?|testing|e2e|cypress|test[-_]?(data|utils|helpers)|__(tests?|mocks|snapshots|fixtures)__)\//;
/** A source folder can have one of these names too. */
const AMBIGUOUS_TEST_FOLDER = /(^|\/)(test|testing|specs?)$/;
const PLAINLY_NAMED_TEST = /\.(test|spec)\.\w+$|(^|\/)tests?\//;

const AUXILIARY_FOLDER = /(^|\/)_*(examples?|docs?|docs_src|fixtures?|test[-_]?data|bench(marks?)?)_*\//i;
/** Inside a folder of tests, these names are as likely to say what is tested. */
const SAMPLE_OR_VENDOR_FOLDER =
  /(^|\/)_*(samples?|demos?|templates?|playgrounds?|vendor(ed)?|third[-_]party)_*\//i;
const TEMPLATE_PATH = /\{\{|(^|\/)_*(templates?|fixtures?)_*\//;
const TOOLING_CODE =
  /^(tools|bench(marks?)?|docs|examples)\/|(^|\/)(scripts|\.[^/]+)\/|\.(config|stories|bench)\.\w+$|(^|\/)(setup|noxfile|gulpfile|Gruntfile)\.\w+$|^tasks\.py$/;

const PROSE_FILE = /\.(md|mdx|markdown|rst|adoc|asciidoc|rdoc)$/i;
const MEDIA_FILE = /\.(png|jpe?g|gif|svg|webp|avif|ico|pdf|mp4|webm|drawio|excalidraw)$/i;
/** These files have the extension of a document, but a build or a program reads them. */
const MACHINE_READ_TEXT_FILE =
  /(^|\/)([\w.-]*(requirements|constraints)[\w.-]*|CMakeLists|runtime|version|robots)\.txt$|(^|\/)requirements\//i;
const DOCS_FOLDER = /(^|\/)(docs?|documentation)\//i;
const DOCS_TOOL_FILE =
  /(^|\/)docs?\/(source\/)?(Makefile|make\.bat|conf\.py|requirements\.(txt|in)|(_static|_templates|\.vitepress|\.vuepress)\/.*)$/i;
const CHANGELOG_FRAGMENT =
  /(^|\/)(\.changeset|\.?changes|(change(log|s)|news)\.d|changelogs?|news|releasenotes)\/.*\.(md|rst|txt|ya?ml|(bug)?fix|feature|doc|misc|removal)$/i;
const SOURCE_FOLDER = /(^|\/)(src|lib)(\/|$)/;

const STYLE_SHEET = /\.(css|s[ac]ss|less|styl|pcss)$/i;
const ASSET_KINDS: [why: string, pattern: RegExp][] = [
  ['a style sheet', STYLE_SHEET],
  ['a picture', /\.(png|jpe?g|gif|svg|webp|avif|ico|icns|bmp)$/i],
  ['a font', /\.(woff2?|[ot]tf|eot)$/i],
];
const BUNDLERS =
  'vite|vitest|jest|webpack|rollup|rolldown|rsbuild|rspack|esbuild|tsup|tsdown|babel(-plugin-[\\w-]+)?|postcss|tailwind|uno|svelte|vue|next|nuxt|astro|craco|metro|playwright|cypress|knip';
const BUNDLER_SETTINGS = new RegExp(
  `(^|/)((${BUNDLERS})\\.([\\w-]+\\.)?(config|workspace)(\\.[\\w-]+)+|[jt]sconfig[\\w.-]*\\.json|(typescript-config|tsconfig)/(?!package\\.)[\\w.-]+\\.json|\\.(babelrc|babel-plugin-[\\w-]+rc|swcrc|browserslistrc|postcssrc|mocharc(?=\\.c?js))(\\.\\w+)?)$`,
);
const DEPLOYMENT_CACHE =
  /(^|\/)\.(firebase|vercel|netlify|serverless|wrangler)\/.*(\.cache|(project|state)\.json)$/;
const IGNORE_LIST = /(^|\/)[\w.-]*\.(docker|container|gcloud|vercel|slug|helm|cf|eb)ignore$/;
const TYPE_TEST = /(^|\/)(type[-_]?tests?|test-d|__typetests__|dtslint)\/|\.(test|spec)-d\.tsx?$/;
const STORY = /\.stories\.\w+$|(^|\/)(\.storybook\/|stories\/.*\.mdx$)/;
const DOCS_SITE_FILE = /\.(py|[cm]?[jt]sx?|vue|svelte|astro|html)$/;

/** Without an extension, only capital letters distinguish a notice from a script. */
const NOTICE_FILES = [
  /(^|\/)(readme|change(s|log)|licen[sc]e|copying)([-_.]\w+)*\.(md|markdown|rst|txt|adoc)$/i,
  /(^|\/)(README|CHANGE(S|LOG)|ChangeLog|HISTORY|NEWS|AUTHORS|CONTRIBUT(ORS|ING)|LICEN[SC]E|COPYING|NOTICE|CODEOWNERS|CITATION)([-.][A-Z]\w*|\.cff)*$/,
  /(^|\/)licen[sc]e$/,
  /^(HISTORY|NEWS|AUTHORS|CONTRIBUT(ORS|ING)|CREDITS|THANKS|NOTICE|INSTALL|TODO)\.txt$/,
];
const TOOL_FILES = [
  /(^|\/)newsfragments\//,
  /(^|\/)\.(circleci|ci|gitlab|buildkite|woodpecker|vscode|idea|devcontainer|husky|verdict|claude|cursor|zed)\//,
  /(^|\/)(\.travis|\.gitlab-ci|\.?appveyor|azure-pipelines|\.?codecov|\.readthedocs|\.?mkdocs|\.pre-commit-config|\.?lefthook|\.?renovate(rc)?|\.?cspell|\.?netlify)\.(ya?ml|json5?|toml)$/,
  /(^|\/)(Jenkinsfile|verdict\.json|\.(editorconfig|git(ignore|attributes|keep|-blame-ignore-revs)|mailmap|all-contributorsrc)|[\w.-]+\.code-workspace)$/,
  /(^|\/)\.(markdownlint|yamllint)(rc|ignore)?(\.\w+)?$/,
  /(^|\/)\.(cursor|windsurf|cline)(rules|ignore)$/,
  // What editors and file managers leave behind.
  /(^|\/)(\.[^/]+\.sw[a-p]|[^/]+~|#[^/]+#|\.#[^/]+|\._[^/]+|Thumbs\.db|desktop\.ini)$/,
  ...LANGUAGE_DEFINITIONS.flatMap(({ toolFiles, typeStubs }) => [...toolFiles, typeStubs]),
];
const TOOL_FILE = new RegExp(TOOL_FILES.map(({ source }) => source).join('|'), 'i');
const GITHUB_FOLDER = /(^|\/)\.github\//i;

/** The folders, directly inside a project, into which a build writes. */
export const BUILD_OUTPUT_FOLDERS = ['dist', 'lib', 'build', 'out', 'esm', 'cjs', 'es'];
const GENERATED_FILE =
  /(^|\/)(\.(next|nuxt|output|svelte-kit|astro|turbo|cache)|_*generated_*|gen|staticfiles)\/|\.(gen|generated)\.\w+$|(^|\/)_*version_*\.py$|_pb2(_grpc)?\.py$|\.(so|pyd|dylib|dll|node|wasm|mo|map|tsbuildinfo)$/;
const LOCAL_SETTINGS_FILE =
  /(^|\/)(\.env[^/]*|[^/]*\.env|[^/]*[._-]local(\.\w+)?|(local[._-]?(settings|config)[^/]*|(settings|config)\/local\.\w+))$/;

/** Verdict's settings and flags cannot affect the tests, but they do affect the verdict. */
export function isVerdictRulesFile(file: string): boolean {
  return /(^|\/)verdict\.json$|^\.verdict\/flags\//.test(file);
}

/** Finds the outermost folder of tests that holds `file`. */
export function findTestFolder(file: string): string | undefined {
  const match = TEST_FOLDER.exec(file);
  return match ? file.slice(0, match.index + match[0].length - 1) : undefined;
}

export function isInTestFolder(file: string): boolean {
  return TEST_FOLDER.test(file);
}

export function isAmbiguousTestFolder(folder: string): boolean {
  return AMBIGUOUS_TEST_FOLDER.test(folder);
}

export function hasTestName(file: string): boolean {
  return findLanguageDefinition(file)?.testFiles.name.test(file) ?? false;
}

/** Unlike `tests.py` in a package, such a name is not given to source that merely deals with tests. */
export function hasPlainTestName(file: string): boolean {
  return hasTestName(file) && PLAINLY_NAMED_TEST.test(file);
}

/** Whether `file` is a set-up file or a snapshot. */
export function isTestSupportFile(file: string): boolean {
  return LANGUAGE_DEFINITIONS.some(({ testFiles }) => testFiles.support.test(file));
}

export function looksLikeTest(file: string): boolean {
  return isInTestFolder(file) || hasTestName(file) || isTestSupportFile(file);
}

/** Among examples, docs, fixtures or benchmarks, tests are not expected to run and code need not be valid. */
export function isAuxiliaryPath(file: string): boolean {
  const pathAboveTests = file.slice(0, TEST_FOLDER.exec(file)?.index);
  return AUXILIARY_FOLDER.test(file) || SAMPLE_OR_VENDOR_FOLDER.test(pathAboveTests);
}

/** Whether `file` is the input of a test. */
export function isFixture(file: string): boolean {
  return isInTestFolder(file) && isAuxiliaryPath(file);
}

/** Whether `file` may be a template from which code is made, and so need not parse. */
export function mayBeTemplate(file: string): boolean {
  return TEMPLATE_PATH.test(file);
}

/** Whether code serves the project's developers, and is no part of what it ships. */
export function isToolingCode(file: string): boolean {
  return TOOLING_CODE.test(file);
}

/** Such as setup.py. */
export function isBuildScript(file: string): boolean {
  return findLanguageDefinition(file)?.buildScript === path.basename(file);
}

/** Such as vitest.config.ts. */
export function isToolConfig(file: string): boolean {
  return /\.config\.\w+$/.test(file);
}

export function isRunnerConfig(file: string): boolean {
  return findLanguageDefinition(file)?.testFiles.runnerConfig?.test(file) ?? false;
}

/** Whether a runner may collect `file`, by its name or by its folder. The name of its `project` does not count. */
export function mayContainTests(file: string, project = '.'): boolean {
  if (isAuxiliaryPath(path.relative(project, file)) || isTestSupportFile(file)) return false;
  const byFolder = findLanguageDefinition(file)?.testFiles.collectedByFolder;
  return hasTestName(file) || (byFolder?.path.test(file) ?? false);
}

export function isTypeStub(file: string): boolean {
  return LANGUAGE_DEFINITIONS.some(({ typeStubs }) => typeStubs.test(file));
}

/** Whether `file` is a README, a changelog or a license, or belongs to CI, an editor or a linter. */
export function isNoticeOrToolFile(file: string): boolean {
  // Scripts in .github can have tests.
  const isGitHubSetting = GITHUB_FOLDER.test(file) && !findLanguageDefinition(file);
  return isGitHubSetting || TOOL_FILE.test(file) || NOTICE_FILES.some((pattern) => pattern.test(file));
}

/** For a style sheet, a picture or a font, says which it is. */
export function describeAsset(file: string): string | undefined {
  return ASSET_KINDS.find(([, pattern]) => pattern.test(file))?.[0];
}

/** Whether `file` is a style sheet or a page, which names other files by their paths. */
export function isStyleOrMarkup(file: string): boolean {
  return STYLE_SHEET.test(file) || /\.(html?|astro|jinja2?|j2|njk|hbs|ejs|pug|webmanifest)$/i.test(file);
}

/** Unlike other tooling, these settings take part in a run of the tests. */
export function isBundlerSettings(file: string): boolean {
  return BUNDLER_SETTINGS.test(file);
}

/** For a Makefile or a noxfile, the program that reads it. */
export function findRecipeTool(file: string): string | undefined {
  const name = path.basename(file);
  return name === 'noxfile.py' ? 'nox' : /^(GNUm|m|M)akefile$/.test(name) ? 'make' : undefined;
}

/** For a file that serves the project's developers, says how. */
export function describeTooling(file: string): string | undefined {
  if (isBundlerSettings(file)) return "a bundler's or a runner's settings";
  if (LANGUAGE_DEFINITIONS.some(({ toolFiles }) => toolFiles.some((pattern) => pattern.test(file))))
    return "a linter's settings";
  if (TYPE_TEST.test(file) && !hasPlainTestName(file)) return 'a type test';
  if (IGNORE_LIST.test(file)) return "a deployment tool's list of files to ignore";
  if (DEPLOYMENT_CACHE.test(file)) return "a deployment tool's cache";
  if (STORY.test(file)) return 'part of the docs site';
  if (/(^|\/)\.env\.(example|sample|template)$/.test(file)) return 'an example of local settings';
  const isScript = findLanguageDefinition(file) !== undefined || file.endsWith('.sh');
  const isInToolFolder = (TOOL_FILE.test(file) && !isTypeStub(file)) || GITHUB_FOLDER.test(file);
  return isScript && isInToolFolder ? 'a script of CI, an editor or an agent' : undefined;
}

/** If `file` is code in a folder of docs, returns that folder. */
export function findDocsSiteFolder(file: string): string | undefined {
  const match = DOCS_SITE_FILE.test(file) && !looksLikeTest(file) ? DOCS_FOLDER.exec(file) : null;
  return match ? file.slice(0, match.index + match[0].length - 1) : undefined;
}

export function isProse(file: string): boolean {
  return PROSE_FILE.test(file);
}

export function isProseOrMedia(file: string): boolean {
  return PROSE_FILE.test(file) || MEDIA_FILE.test(file);
}

/** If `file` belongs in a folder of docs or of change fragments, returns the folder that holds that one. */
export function findDocsParent(file: string): string | undefined {
  const isDocument = isProseOrMedia(file) || (/\.txt$/i.test(file) && !MACHINE_READ_TEXT_FILE.test(file));
  const match =
    CHANGELOG_FRAGMENT.exec(file) ??
    DOCS_TOOL_FILE.exec(file) ??
    (isDocument ? DOCS_FOLDER.exec(file) : null);
  return match ? file.slice(0, match.index) || '.' : undefined;
}

export function isInSourceFolder(folder: string): boolean {
  return SOURCE_FOLDER.test(folder);
}

/** For a file that git ignores: whether its name says that a tool makes it. */
export function looksGenerated(file: string): boolean {
  return GENERATED_FILE.test(file);
}

/** For a file that git ignores: whether its name says that each developer has their own. */
export function isLocalSettingsFile(file: string): boolean {
  return LOCAL_SETTINGS_FILE.test(file);
}

/** Whether an import of the file's folder loads the file. */
export function isIndexFile(file: string): boolean {
  return LANGUAGE_DEFINITIONS.some(({ indexFile }) => indexFile.pattern.test(file));
}

/** Returns the word by which an import names `file`: its name without the extension, or an index file's folder. */
export function getModuleName(file: string): string {
  const stem = path.basename(file).replace(/\.[^.]*$/, '');
  const isIndex = LANGUAGE_DEFINITIONS.some(({ indexFile }) => indexFile.stem === stem);
  return isIndex ? path.basename(path.dirname(file)) : stem;
}
