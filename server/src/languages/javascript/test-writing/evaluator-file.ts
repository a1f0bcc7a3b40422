// Renders the test file that makes a JavaScript test runner serve the call evaluator's requests.
// The runner compiles the modules that it loads, as it does for any test.
import type { NameValue } from '../../../model/runtime/value';
import type { TestFileContext } from '../../shared/test-writing/test-draft';
import type { EvaluatorDialect } from '../../shared/test-writing/test-writing-support';
import { isTypeScript } from '../definition';
import { createDialect } from './dialect';

const MAX_TIMEOUT_MS = 2 ** 31 - 1;

const renderServeFunction = (load: string, clearModuleCache: string): string => `
let age = 0;
const serve = () => process[Symbol.for('verdict')].serveCallEvaluator({
  realm: globalThis,
  load: (specifier) => ${load},
  resetModules() { ${clearModuleCache} },
});`;

const NATIVE_SERVE_FUNCTION = renderServeFunction(
  "typeof require === 'function' ? require(specifier) : import(specifier + (age ? '?' + age : ''))",
  `age++;
    if (typeof jest === 'object') jest.resetModules();
    else if (typeof require === 'function')
      for (const file in require.cache) if (!file.includes('node_modules')) delete require.cache[file];`,
);

function renderEvaluatorBody({ runner, file }: TestFileContext): string {
  switch (runner) {
    case 'vitest':
      return `import { test, vi } from 'vitest';${renderServeFunction('import(/* @vite-ignore */ specifier)', 'vi.resetModules();')}
test('call evaluator', serve, ${MAX_TIMEOUT_MS});`;
    case 'jest':
      // With `isolatedModules`, ts-jest refuses a file that is no module.
      return `${NATIVE_SERVE_FUNCTION}\ntest('call evaluator', serve, ${MAX_TIMEOUT_MS});${isTypeScript(file) ? '\nexport {};' : ''}`;
    case 'mocha':
      return `${NATIVE_SERVE_FUNCTION}\n(globalThis.it ?? globalThis.test).only('call evaluator', serve).timeout(0);`;
    default:
      return `${NATIVE_SERVE_FUNCTION}\nserve();`;
  }
}

export function renderEvaluatorFile(context: TestFileContext): string {
  const environment = /@(vitest|jest)-environment +[\w-]+/.exec(context.exampleTest?.text ?? '')?.[0] ?? '';
  return `/** ${environment} */\n// @ts-nocheck\n${renderEvaluatorBody(context)}\n`;
}

export function createEvaluatorDialect(): EvaluatorDialect {
  const quote = (text: string | undefined): string => JSON.stringify(text);
  const reference = ({ file, exported, name }: NameValue): string =>
    `(_ref(${quote(file)}, ${quote(exported)}))${name.replace(/^[^.]*/, '')}`;
  return { ...createDialect(quote, reference), getModule: ({ file = '' }) => file };
}
