// Parses an input that the user typed, such as `("team", 3)`, into a call of a function.
import { querySyntax } from '../../../languages/registry';
import { getField, getNamedChildren } from '../../../languages/shared/syntax/nodes';
import { parseArguments, parseValue } from '../../../languages/shared/test-writing/parse-value';
import {
  getCallParameters,
  type PublicFunction,
  type TestInput,
} from '../../../languages/shared/test-writing/test-input';
import { InputError } from '../../../model/errors';
import type { CallValue, Value, ValueArgument } from '../../../model/runtime/value';
import { getTestWriting } from '../../function-analysis/get-test-writing';
import type { SeedPool } from './values/seed-pool';

interface ParsedCall {
  args: ValueArgument[];
  receiver: CallValue | undefined;
}

/** Shows the user what to type, as in `(plan: str, seats)`. */
export function formatParameterList(callable: PublicFunction): string {
  const { restPrefix } = getTestWriting(callable.file).values;
  const parameters = getCallParameters(callable).map(({ name, kind, type, optional }) =>
    [kind === 'rest' ? restPrefix : '', name, optional ? '?' : '', type ? `: ${type}` : ''].join(''),
  );
  return `(${parameters.join(', ').replace(/\s+/g, ' ')})`;
}

/** `text` is `(arguments)`, or a whole call such as `Receiver(…).method(arguments)`. */
async function parseCallText(
  file: string,
  text: string,
  resolveName?: (name: string) => Value | undefined,
): Promise<ParsedCall> {
  const input = text.trim().replace(/^await /, '');
  const isArgumentList = input.startsWith('(');
  // With a made-up callee, an argument list parses as a call.
  const code = isArgumentList ? `f${input}` : input;
  const parsed = await querySyntax(file, code, (_language, root) => {
    const statements = getNamedChildren(root);
    if (statements.length !== 1 || root.hasError) return undefined;
    const [call] = getNamedChildren(statements[0]);
    if (!call || !/^call(_expression)?$/.test(call.type) || call.endIndex < code.length) return undefined;
    const callee = getField(call, 'function');
    const receiverNode = getField(callee, 'object');
    const receiver = receiverNode && parseValue(receiverNode, resolveName);
    const hasExpectedForm =
      (isArgumentList ? callee?.text === 'f' : callee?.type === 'identifier') || receiver !== undefined;
    if (!hasExpectedForm) return undefined;
    return {
      args: parseArguments(call, resolveName),
      receiver: receiver?.kind === 'call' ? receiver : undefined,
    };
  });
  if (!parsed) {
    throw new InputError(
      `${input || 'Nothing'} is not an input. Give the arguments in brackets, or a whole call.`,
    );
  }
  return parsed;
}

/** Throws an `InputError` if `text` cannot be parsed in the language of `file`. */
export async function validateInputSyntax(file: string, text: string): Promise<void> {
  await parseCallText(file, text);
}

/** Names in the input are looked up in the function's own module, whose text is `sourceText`. */
export async function parseUserInput(
  text: string,
  callable: PublicFunction,
  sourceText: string,
  seedPool: SeedPool,
): Promise<TestInput> {
  const { file } = callable;
  const scope = { file, text: sourceText, findPublicName: (name: string) => seedPool.findPublicName(name) };
  const { args, receiver } = await parseCallText(file, text, (name) =>
    getTestWriting(file).resolveInputName(name, scope),
  );
  return seedPool.createInput(callable, args, callable.subject.member ? receiver : undefined);
}
