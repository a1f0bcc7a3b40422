// Compiles a file with probes for ts-jest, whose own compiler must see only the untouched text to check its types.
import {
  type JestTransformConfig,
  type JestTransformer,
  type TransformOptions,
  type TransformResult,
  TS_JEST,
} from './package-hooks';

/** For a second compiler, which takes each file alone and reports no errors. */
export function withoutTypeChecks(config: JestTransformConfig): JestTransformConfig {
  const transform: JestTransformConfig['transform'] = config.transform.map(([pattern, compiler, options]) => [
    pattern,
    compiler,
    TS_JEST.test(compiler) ? { ...options, isolatedModules: true, diagnostics: false } : options,
  ]);
  return { ...config, transform };
}

const withoutSourceMap = (code: string): string => code.replace(/\/\/# sourceMappingURL=.*\s*$/, '');

/**
 * Undefined if the second compiler turns the untouched text into other code than the project's own does, as with a
 * `const enum`. The tests would then judge code that the project never runs.
 */
export function compileWithoutTypes(
  compilers: { own: JestTransformer; withoutTypes: JestTransformer },
  file: string,
  { plain, probed }: { plain: string; probed: string },
  options: TransformOptions,
): TransformResult | undefined {
  // jest removes a `#!` line before it calls this method.
  const compile = (compiler: JestTransformer, text: string): TransformResult =>
    compiler.transformSource(file, text.replace(/^#!.*/, ''), { ...options, instrument: false });
  try {
    const [expected, actual] = [compilers.own, compilers.withoutTypes].map((compiler) =>
      withoutSourceMap(compile(compiler, plain).code),
    );
    return actual === expected ? compile(compilers.withoutTypes, probed) : undefined;
  } catch {
    return undefined;
  }
}
