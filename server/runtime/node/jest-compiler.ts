// Stands between jest and what compiles its files.
import Module from 'node:module';

type Transform = (file: string, options: { collectCoverage?: boolean }, source?: string) => unknown;
type Transformer = Record<'transform' | 'transformAsync', Transform>;

interface Config {
  transform: [pattern: string, compiler: string, options?: { useESM?: boolean; astTransformers?: unknown }][];
}

interface Transforming {
  createScriptTransformer?: (config: Config, ...rest: unknown[]) => Promise<Transformer>;
}

export function onTransformer(
  make: (config: Config, create: () => Promise<Transformer>) => Promise<Transformer>,
): void {
  const loader = Module as unknown as { _load: (request: string, ...rest: unknown[]) => Transforming };
  const load = loader._load.bind(loader);
  loader._load = (request, ...rest) => {
    const loaded = load(request, ...rest);
    const create = request === '@jest/transform' && loaded.createScriptTransformer;
    if (!create) return loaded;
    const value: typeof create = (config, ...more) => make(config, () => create(config, ...more));
    return Object.create(loaded, { createScriptTransformer: { value } }) as Transforming;
  };
}

/** ts-jest spends most of its start on types, of which a run with probes or a mutant needs none. */
export function skipTypes(): void {
  onTransformer((config, create) => {
    for (const [, compiler, options] of config.transform) {
      if (/[\\/]ts-jest[\\/]/.test(compiler) && !options?.useESM && !options?.astTransformers)
        Object.assign(options ?? {}, { isolatedModules: true, diagnostics: false });
    }
    return create();
  });
}
