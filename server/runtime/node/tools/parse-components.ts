// A script that reads a list of `ComponentRequest` from standard input, and prints what the project's own compilers
// answer for each.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import type {
  CompilerAnswer,
  ComponentRequest,
  SvelteNode,
} from '../../../src/model/runtime/component-protocol';
import { parseVue, type VueCompiler } from './parse-vue';

interface SvelteCompiler {
  parse(text: string): { html: SvelteNode; instance?: SvelteNode; module?: SvelteNode };
}

const COMPILERS = { vue: ['vue/compiler-sfc', '@vue/compiler-sfc'], svelte: ['svelte/compiler'] };

function parseSvelte(compiler: SvelteCompiler, text: string): CompilerAnswer {
  try {
    const { html, instance, module } = compiler.parse(text);
    const scripts = [module, instance].flatMap((script) =>
      script ? { start: script.start, end: script.end } : [],
    );
    return { kind: 'parsed', framework: 'svelte', scripts, markup: html.children ?? [] };
  } catch (error) {
    const { message, start } = error as Error & { start?: { character: number } };
    // Markup in another language is valid only after the project's preprocessor has run.
    if (!start || /<template\s[^>]*\blang=/.test(text)) throw error;
    return { kind: 'invalid', message, offset: start.character };
  }
}

/** Under Yarn Plug'n'Play, packages are found only through the project's own loader. */
function enablePlugAndPlay(folder: string): void {
  const loader = path.join(folder, '.pnp.cjs');
  if (fs.existsSync(loader)) (createRequire(loader)(loader) as { setup(): void }).setup();
  else if (path.dirname(folder) !== folder) enablePlugAndPlay(path.dirname(folder));
}

function resolveCompiler({ framework, file }: ComponentRequest): string | undefined {
  if (!process.versions.pnp) enablePlugAndPlay(path.dirname(file));
  for (const name of COMPILERS[framework]) {
    try {
      return createRequire(file).resolve(name);
    } catch {
      continue;
    }
  }
  return undefined;
}

function parseComponent(request: ComponentRequest): CompilerAnswer {
  const { framework, file, text } = request;
  const name = `\`${COMPILERS[framework][0] ?? ''}\``;
  try {
    const location = resolveCompiler(request);
    if (!location)
      return { kind: 'failed', cause: `${name} is not installed: install the project's packages` };
    const compiler: unknown = createRequire(file)(location);
    return framework === 'vue'
      ? parseVue(compiler as VueCompiler, text)
      : parseSvelte(compiler as SvelteCompiler, text);
  } catch (error) {
    return { kind: 'failed', cause: `${name} failed: ${String(error).split('\n', 1).join('')}` };
  }
}

// In production mode, Vue 2 reports neither positions nor errors.
process.env.NODE_ENV = 'development';
const answers = (JSON.parse(fs.readFileSync(0, 'utf8')) as ComponentRequest[]).map(parseComponent);
console.log(
  JSON.stringify(answers, (key, value: unknown) =>
    key === 'loc' || typeof value === 'bigint' ? undefined : value,
  ),
);
