// Reads the test script of hatch's environments, from hatch.toml or pyproject.toml.
import path from 'node:path/posix';
import {
  asList,
  asTable,
  type Recipe,
  type RecipeContext,
  replaceBraces,
  toAbsolutePath,
  UNKNOWN,
} from '../../recipes/recipe';
import { readShellSteps } from '../../recipes/shell-steps';
import { readToml } from '../../../../languages/python/project/read-toml';

type Table = ReturnType<typeof asTable>;

/** Each environment, with the scripts that may run its tests. */
const TEST_SCRIPTS: [environment: string, scripts: string[]][] = [
  ['hatch-test', ['run']],
  ['test', ['test', 'run', 'pytest', 'unit', 'no-cov', 'cov']],
  ['tests', ['test', 'run', 'pytest', 'unit', 'no-cov', 'cov']],
  ['default', ['test', 'tests', 'no-cov', 'test-cov', 'cov']],
  ['dev', ['test', 'tests']],
];
const MAX_DEPTH = 10;

function substitute(text: string, args: string, context: RecipeContext): string {
  return replaceBraces(text, (content) => {
    const [key, name = '', ...rest] = content.split(':');
    if (key === 'args') return args || substitute([name, ...rest].join(':'), args, context);
    if (key === 'env') return context.environment[name] ?? substitute(rest.join(':'), args, context);
    if (key === 'root' && name !== 'uri') return toAbsolutePath(context.folder);
    if (key === ';') return process.platform === 'win32' ? ';' : ':';
    return key === '/' ? '/' : UNKNOWN;
  });
}

/** A command may start with the name of another script. */
function expandScript(
  name: string,
  args: string,
  scripts: Table,
  context: RecipeContext,
  depth = 0,
): string[] {
  return asList(scripts[name]).flatMap((command) => {
    const line = substitute(String(command), args, context).replace(/^- /, '');
    const [first = '', ...rest] = line.split(' ');
    const isScript = first !== name && first in scripts && depth < MAX_DEPTH;
    return isScript ? expandScript(first, rest.join(' '), scripts, context, depth + 1) : line;
  });
}

export function readHatch(context: RecipeContext): Recipe[] {
  const { folder, project, environment } = context;
  const [own, pyproject] = [path.join(folder, 'hatch.toml'), path.join(folder, 'pyproject.toml')];
  const ownEnvironments = readToml(own, project).envs;
  const environments = asTable(
    ownEnvironments ?? asTable(asTable(readToml(pyproject, project).tool).hatch).envs,
  );

  for (const [name, candidates] of TEST_SCRIPTS.filter(([each]) => each in environments)) {
    const settings = asTable(environments[name]);
    const isBuiltIn = name === 'hatch-test';
    const { template = isBuiltIn || settings.detached ? name : 'default' } = settings;
    const inherit = (key: string): Table => ({
      ...asTable(asTable(environments[String(template)])[key]),
      ...asTable(settings[key]),
    });
    const scripts = { ...(isBuiltIn && { run: 'pytest {args}' }), ...inherit('scripts') };
    const script = candidates.find((each) => each in scripts);
    if (script === undefined) continue;

    const variables = Object.fromEntries(
      Object.entries(inherit('env-vars')).map(([key, value]) => [
        key,
        substitute(String(value), '', context),
      ]),
    );
    const args = [...asList(settings['extra-args']), ...asList(settings['default-args'])].map((word) =>
      JSON.stringify(word),
    );
    const inScripts = { ...context, environment: { ...environment, ...variables } };
    const steps = expandScript(script, args.join(' '), scripts, inScripts).flatMap((line) =>
      readShellSteps(line, { folder, variables }, context),
    );
    return [
      {
        file: ownEnvironments ? own : pyproject,
        name: isBuiltIn ? 'hatch test' : `hatch run ${name}:${script}`,
        steps,
      },
    ];
  }
  return [];
}
