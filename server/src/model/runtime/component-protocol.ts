// Defines the request to a project's own Vue or Svelte compiler, and what it answers about a component.
import type { Span } from '../positions';

export type Framework = 'vue' | 'svelte';

export interface ComponentRequest {
  framework: Framework;
  /** The absolute path from which the compiler is looked up. */
  file: string;
  text: string;
}

/** An element of a Vue template, from the start of its opening tag to the end of its closing tag. */
export interface VueElement extends Span {
  children: VueElement[];
}

/** A node of the syntax tree that Svelte 4 gives, and that Svelte 5 still gives by default. */
export interface SvelteNode extends Span {
  type: string;
  name?: string;
  children?: SvelteNode[];
  attributes?: SvelteNode[];
  /** The parts of an attribute's value. */
  value?: unknown;
  expression?: SvelteNode | null;
  /** The `this` of a `<svelte:element>`. */
  tag?: SvelteNode | string;
  right?: SvelteNode;
  arguments?: SvelteNode[];
  else?: SvelteNode | null;
  elseif?: boolean;
  pending?: SvelteNode;
  then?: SvelteNode;
  catch?: SvelteNode;
  /** This part of an `{#await}` is not written. */
  skip?: boolean;
}

/** Each span includes the tags of its block. */
interface ComponentBlocks {
  kind: 'parsed';
  scripts: Span[];
}

export interface VueSyntax extends ComponentBlocks {
  framework: 'vue';
  template?: VueElement;
  /** Vue 2 reads `a | b` as a filter. */
  hasFilters: boolean;
  /** Custom blocks, and blocks whose content is in another file or in another language than HTML. */
  otherBlocks: Span[];
}

export interface SvelteSyntax extends ComponentBlocks {
  framework: 'svelte';
  markup: SvelteNode[];
}

export type CompilerAnswer =
  | VueSyntax
  | SvelteSyntax
  | { kind: 'invalid'; message: string; offset: number }
  | { kind: 'failed'; cause: string };
