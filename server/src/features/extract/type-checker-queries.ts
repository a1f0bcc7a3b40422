// Asks a project's own type checker for the types that an extraction needs, and for the errors that it
// causes. Most runners check no types, so a passing suite would not show those errors.
import path from 'node:path';
import MagicString from 'magic-string';
import { getLanguage } from '../../languages/registry';
import type { TypeChecker } from '../../languages/shared/extraction/extractor';
import type { Extraction, VariableTypesByOffset } from '../../languages/shared/extraction/find-extractions';
import type { CompilerResponse, FileText } from '../../model/runtime/tool-protocol';
import { toSingleLine } from '../../model/strings';
import { runRuntimeScript } from '../../execution/process/run-program';
import type { CommandTarget } from '../function-analysis/resolve-target';

function findTypeChecker({ file }: CommandTarget): TypeChecker | undefined {
  return getLanguage(file).extractor?.findTypeChecker?.(file);
}

/** Checks `text` in place of the target's file. Undefined if the project has no such checker. */
function runTypeChecker(
  checker: TypeChecker,
  { file, tree }: CommandTarget,
  text: string,
  signal: AbortSignal,
): Promise<CompilerResponse | undefined> {
  const request: FileText = { file: path.join(tree.root, file), text };
  return runRuntimeScript<CompilerResponse>(checker.runtimeScript, request, { cwd: tree.root, signal });
}

/** `extractions` must be in source order, as the checker's answers are. */
export async function inferExtractionTypes(
  target: CommandTarget,
  extractions: Extraction[],
  signal: AbortSignal,
): Promise<VariableTypesByOffset | undefined> {
  const checker = findTypeChecker(target);
  if (!checker) return undefined;
  const source = new MagicString(target.lines.text);
  for (const { span, parameters, assigned } of extractions) {
    source.appendLeft(span.start, checker.renderTypeQuery([...parameters, ...assigned]));
  }
  const response = await runTypeChecker(checker, target, source.toString(), signal);
  if (!response) return undefined;
  return new Map(
    extractions.map(({ span, assigned }, index) => {
      // A variable that the block assigns needs its declared type, which may be wider than the narrowed one.
      const types = (response.types[index] ?? []).map(
        ({ name, declared, flowing }) => [name, assigned.includes(name) ? declared : flowing] as const,
      );
      return [span.start, new Map(types.filter(([, type]) => checker.canWriteType(type)))];
    }),
  );
}

/** Describes the first type error that the target's file has with `text` and did not have before. */
export async function describeNewTypeError(
  target: CommandTarget,
  text: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const checker = findTypeChecker(target);
  if (!checker) return undefined;
  const listErrors = async (source: string): Promise<string[]> =>
    (await runTypeChecker(checker, target, source, signal))?.errors.map(({ message }) => message) ?? [];
  const after = await listErrors(text);
  if (after.length === 0) return undefined;
  const before = await listErrors(target.lines.text);
  const count = (errors: string[], error: string): number => errors.filter((other) => other === error).length;
  const newError = after.find((error) => count(after, error) > count(before, error));
  return newError && `${checker.name} finds a new error with it: ${toSingleLine(newError, 400)}`;
}
