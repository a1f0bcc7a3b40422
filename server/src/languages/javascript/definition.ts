// Defines the names, grammars and conventions for files of JavaScript and TypeScript, which count as one language.
// Vue and Svelte components belong to it.
import type { LanguageDefinition } from '../shared/language-definition';
import { COMPONENT_FILE } from './components/blocks';
import { Component } from './components/component';

export const javascriptDefinition: LanguageDefinition = {
  id: 'javascript',
  displayNames: ['JavaScript', 'TypeScript'],
  grammars: [
    { name: 'javascript', files: /\.([cm]?js|jsx)$/ },
    { name: 'typescript', files: /\.[cm]?ts$/ },
    { name: 'tsx', files: /\.tsx$/ },
  ],
  embedding: { files: COMPONENT_FILE, read: (file, text) => new Component(file, text) },
  sourceExtension: /\.[cm]?[jt]sx?$/,
  // A string may contain a NUL. `.ts` and `.mts` are also the extensions of video files.
  textDespiteNul: /\.([cm]?js|[jt]sx)$/,
  manifests: ['package.json'],
  indexFile: { stem: 'index', pattern: /(^|\/)index\.\w+$/ },
  importsAssets: true,
  typeStubs: /\.d\.[cm]?ts$/,
  startsProcess: /\b(child_process|execa|tinyexec|cross-spawn|shelljs|zx|python-shell)\b/,
  loadsModuleByName:
    /\b(require|import)(\.\w|Actual|\(\s*[^'"\s])|createRequire|\b(presets?|plugins|alias)\b/,
  requiredVersion: { inManifest: /"engines"\s*:\s*\{[^}]*"node"\s*:\s*"[>=~^v ]*(\d+(?:\.\d+)?)/ },
  toolFiles: [
    /(^|\/)(biome\.jsonc?|tslint\.json|typedoc\.(ya?ml|json5?|toml))$/,
    /(^|\/)\.(eslint|prettier|stylelint|jshint|oxlint|oxfmt|commitlint|lintstaged|syncpack)(rc|ignore)?(\.\w+)?$/,
    /\/(eslint|prettier|stylelint)-config[\w-]*\/(?!package\.json)/,
    /(^|\/)\.?(eslint|prettier|stylelint|commitlint|lint-staged|xo)\.config\.\w+$/,
  ],
  testFiles: {
    name: /(^|[/.-])(test|spec|cy)\.[cm]?[jt]sx?$|_(test|spec)\.[cm]?[jt]sx?$|(^|\/)test-[^/]*\.[cm]?js$/,
    support: /(^|\/)((jest|vitest)[.-]setup|setupTests)\.\w+$|\.snap$|\.(test|spec)-d\.ts$/,
    runnerConfig: /(^|\/)((vite|vitest|jest)\.([\w.-]+\.)?(config|workspace)|\.mocharc)\.\w+$/,
    inSourceMarker: 'import.meta.vitest',
    code: /\b(it|test|describe|expect|assert)(\.\w+)*\(/,
    libraries:
      /^((node:)?assert|node:test|vitest|@jest|mocha|chai|expect|sinon|nock|supertest|@testing-library)(\/|$)/,
    generatesTests: /^(await |new )?[\w$.]+\(|^for ?\(/m,
    inspectsInterpreter: /\b(NODE_OPTIONS|moduleLoadList)\b|Object\.keys\(require\.cache\)/,
    collectedByFolder: {
      path: /(^|\/)(tests?|__tests__)\/(?!.*\.d\.ts$)/s,
      declaration: /\b(it|test)\(['"`]/,
    },
    globalAssignment: /\b(?:global|globalThis|window)\.(\w+) = /g,
  },
};

export function isTypeScript(file: string): boolean {
  return /\.([cm]?ts|tsx)$/.test(file);
}

export const hasFlowPragma = (text: string): boolean => text.includes('@flow');
