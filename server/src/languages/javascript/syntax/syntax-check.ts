// Checks the syntax of JavaScript and TypeScript files with Babel's parser.
import { parse, type ParserPlugin } from '@babel/parser';
import { LineIndex, type Position } from '../../../model/positions';
import type { SyntaxProblem } from '../../shared/syntax/syntax-checking';
import { blank, detectFramework, getScriptExtension } from '../components/blocks';
import { findCompilerAnswer } from '../components/compiler-answers';
import { Component } from '../components/component';
import { hasFlowPragma, isTypeScript } from '../definition';

const PROPOSAL_PLUGINS: ParserPlugin[] = [
  'decoratorAutoAccessors',
  'deferredImportEvaluation',
  'deprecatedImportAssert',
  'explicitResourceManagement',
  'exportDefaultFrom',
  'sourcePhaseImports',
];

const DECORATOR_PLUGINS = ['decorators-legacy', 'decorators'] as const;

/** Lists every dialect that the file may be written in, likeliest first. */
function listDialects(file: string, mayUseFlow: boolean): ParserPlugin[][] {
  if (isTypeScript(file)) return [file.endsWith('x') ? ['typescript', 'jsx'] : ['typescript']];
  return mayUseFlow ? [['jsx'], ['jsx', ['flow', { all: true }]]] : [['jsx']];
}

/** The project's compiler has checked the markup, if it was asked. Each script is checked alone, at its own place. */
function findComponentSyntaxError(file: string, text: string): SyntaxProblem | undefined {
  const answer = findCompilerAnswer(file, text);
  if (answer?.kind === 'invalid') {
    const [message = ''] = answer.message.split('\n', 1);
    return { position: new LineIndex(text).toPosition(answer.offset), message };
  }
  return new Component(file, text).scripts
    .map((script) => {
      const code = blank(text.slice(0, script.start)) + text.slice(script.start, script.end);
      return findJavaScriptSyntaxError(file + getScriptExtension(script), code);
    })
    .find(Boolean);
}

/** Returns the error in the likeliest dialect, if the text parses in no dialect. */
export function findJavaScriptSyntaxError(
  file: string,
  text: string,
  mayUseFlow = hasFlowPragma(text),
): SyntaxProblem | undefined {
  if (detectFramework(file)) return findComponentSyntaxError(file, text);
  const pluginSets = listDialects(file, mayUseFlow).flatMap((dialect) =>
    DECORATOR_PLUGINS.map((decorators) => [...dialect, decorators, ...PROPOSAL_PLUGINS]),
  );
  let first: SyntaxProblem | undefined;
  for (const plugins of pluginSets) {
    try {
      parse(text, {
        plugins,
        sourceType: 'unambiguous',
        allowReturnOutsideFunction: true,
        allowAwaitOutsideFunction: true,
        allowUndeclaredExports: true,
        attachComment: false,
      });
      return undefined;
    } catch (error) {
      // A parser that ran out of stack has not found a syntax error.
      if (!(error instanceof SyntaxError) || !('loc' in error)) return undefined;
      const { line, column } = error.loc as Position;
      first ??= { position: { line, column }, message: error.message.replace(/\.? \(\d+:\d+\)$/, '') };
    }
  }
  return first;
}
