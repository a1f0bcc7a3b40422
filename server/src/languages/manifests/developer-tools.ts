// Names the linters, formatters, type checkers and tools for docs and releases, which take no part in running a project.

/** As they are named in pyproject.toml and setup.cfg. */
export const PYTHON_TOOLS = [
  'ruff|black|blue|darker|isort|usort|ufmt|yapf|autopep8|autoflake|pycln|pyupgrade|docformatter',
  'flake8|flakeheaven|pyflakes|pycodestyle|pylint|pylama|refurb|bandit|vulture|radon|complexipy|slotscheck',
  'mypy|(based)?pyright|ty|pyrefly|pytype|pyre|zuban|django-stubs|pydantic-mypy',
  'pydocstyle|pydoclint|numpydoc_validation|interrogate|doc8|rstcheck|codespell|typos|mdformat|pymarkdown',
  'djlint|djade|curlylint|sqlfluff|yamllint|yamlfix|toml-?sort|pyproject-fmt',
  'deptry|fawltydeps|import-?linter|tach|check-manifest|check-wheel-contents|repo-review',
  'towncrier|scriv|git-cliff|bumpversion|tbump|commitizen|semantic_release|pre-commit|twine|sphinx\\w*|mkdocs\\w*',
].join('|');

/** As they are named in package.json. */
export const NODE_TOOLS = [
  'eslint(Config|Ignore)?|prettier|stylelint|xo|(semi|ts-)?standard|oxlint|biome(js)?|knip|publint|cspell',
  'markdownlint(-cli2?)?|remarkConfig|typeCoverage|size-limit|typedoc',
  'lint-staged|nano-staged|commitlint|husky|lefthook|simple-git-hooks|release-it|changesets',
].join('|');

const TOOL_PACKAGE = new RegExp(
  `^@?(types|typescript-eslint|${PYTHON_TOOLS}|${NODE_TOOLS})($|[-/])|-stubs$|/(eslint|prettier)-`,
);

/** A guess from a package's name. It takes in the plugins of those tools, and packages of types. */
export const isDeveloperTool = (name: string): boolean => TOOL_PACKAGE.test(name);
