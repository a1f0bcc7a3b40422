// A script that reads a `CompilerRequest` from standard input, checks it with the project's own TypeScript and prints a
// `CompilerResponse`. It fails if the project has no TypeScript.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
// eslint-disable-next-line import-x/no-restricted-paths -- Types are not bundled.
import type TypeScript from 'typescript';
import {
  type CompilerResponse,
  type CompilerRequest,
  TYPE_QUERY_MARKER,
} from '../../../src/model/runtime/tool-protocol';

const { file, text, otherFile } = JSON.parse(fs.readFileSync(0, 'utf8')) as CompilerRequest;
const ts = createRequire(file)('typescript') as typeof TypeScript;
const isCheckedFile = (name: string): boolean => path.resolve(name) === file;

/** Follows project references, since the nearest config may only refer to the config that includes the file. */
function readConfig(name: string | undefined): TypeScript.ParsedCommandLine | undefined {
  const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic: () => undefined };
  const config = name === undefined ? undefined : ts.getParsedCommandLineOfConfigFile(name, {}, host);
  if (!config || config.fileNames.some(isCheckedFile)) return config;
  const referenced = (config.projectReferences ?? []).map((reference) =>
    readConfig(ts.resolveProjectReferencePath(reference)),
  );
  return referenced.find((candidate) => candidate?.fileNames.some(isCheckedFile)) ?? config;
}

const config = readConfig(ts.findConfigFile(path.dirname(file), (name) => ts.sys.fileExists(name)));
const defaults = {
  strict: true,
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  jsx: ts.JsxEmit.Preserve,
};
const options = { ...(config?.options ?? defaults), noEmit: true };
const host = ts.createCompilerHost(options);
host.readFile = (name) => (isCheckedFile(name) ? text : ts.sys.readFile(name));
const declarationFiles = config?.fileNames.filter((name) => name.endsWith('.d.ts')) ?? [];
const program = ts.createProgram(
  [file, ...(otherFile ? [otherFile] : []), ...declarationFiles],
  options,
  host,
);
const checker = program.getTypeChecker();
const source = program.getSourceFile(file);
if (!source) throw new Error(`TypeScript did not read ${file}`);

function describeTypes(variable: TypeScript.Node): CompilerResponse['types'][number][number] {
  const { NoTruncation, UseSingleQuotesForStringLiteralType } = ts.TypeFormatFlags;
  const renderType = (type: TypeScript.Type): string =>
    checker.typeToString(
      type.isNumberLiteral() ? checker.getBaseTypeOfLiteralType(type) : type,
      variable,
      NoTruncation | UseSingleQuotesForStringLiteralType,
    );
  const symbol = checker.getSymbolAtLocation(variable);
  const narrowed = checker.getTypeAtLocation(variable);
  return {
    name: variable.getText(),
    declared: renderType(symbol ? checker.getTypeOfSymbol(symbol) : narrowed),
    flowing: renderType(narrowed),
  };
}

const types: CompilerResponse['types'] = [];
const collectTypeQueries = (node: TypeScript.Node): void => {
  const [first, ...variables] = ts.isArrayLiteralExpression(node) ? node.elements : [];
  const isQuery = first && ts.isStringLiteral(first) && first.text === TYPE_QUERY_MARKER;
  if (isQuery) types.push(variables.map(describeTypes));
  ts.forEachChild(node, collectTypeQueries);
};
collectTypeQueries(source);

const listErrors = (checked: TypeScript.SourceFile): CompilerResponse['errors'] =>
  [...program.getSyntacticDiagnostics(checked), ...program.getSemanticDiagnostics(checked)].map(
    ({ messageText, start = 0 }) => ({
      message: ts.flattenDiagnosticMessageText(messageText, ' '),
      line: checked === source ? checked.getLineAndCharacterOfPosition(start).line + 1 : undefined,
    }),
  );
const other = otherFile === undefined ? undefined : program.getSourceFile(otherFile);
const errors = [...listErrors(source), ...(other ? listErrors(other) : [])];
console.log(JSON.stringify({ errors, types } satisfies CompilerResponse));
