// Edits of components, each with the statements and branches that it must change. `«old|new»` marks an edit.
export type ComponentEdit = [name: string, marked: string, changed: string[]];

const template = (markup: string) => `<template>\n<main>${markup}</main>\n</template>\n`;

export const VUE_EDITS: ComponentEdit[] = [
  ['styles', `${template('a')}<style>p { color: «red|blue» }</style>`, []],
  [
    'formatting',
    template(`«<p id='a' :b="c+1">{{d}}</p>|<p\n  id="a"\n  :b="\n c + 1\n"\n>\n  {{ d }}\n</p>»`),
    [],
  ],
  ['a comment', template('<!-- «a|b» --><p>c</p>'), []],
  ['the order of blocks', `«<script>a()</script>\n|»${template('b')}«|<script>a()</script>\n»`, []],
  ['text', template('<p>«a|b»</p>'), ['b']],
  ['a space between expressions', template('{{ a }}«| »{{ b }}'), [' ']],
  [
    'a static attribute, not the handler',
    template('<p class="«a|b»" @click="c" />'),
    ['<p class="b" @click="c" />'],
  ],
  ['a binding', template('<p :a="b «&& c|? c : d»" />'), [':a="b ? c : d" <true, false>']],
  ['a modifier', template('<p @click«|.stop»="a" />'), ['@click.stop="a" <handler>']],
  [
    'a handler that moves',
    template('<a id="a"« @click="c"|» /><a id="b"«| @click="c"» />'),
    ['@click="c" <handler>', '- @click="c"'],
  ],
  ['a statement of a handler', template('<p @click="a(); «b|c»()" />'), ['c()']],
  ['a model', template('<input v-model="«a|b»">'), ['<input v-model="b">']],
  ['a condition', template('<p v-if="«a|b»">c</p>'), ['v-if="b" <element, false>']],
  ['a list', template('<p v-for="a in «b|c»">d</p>'), ['v-for="a in c" <loop body>']],
  ['an alias', template('<p v-for="«a|(a, i)» in b">d</p>'), ['v-for="(a, i) in b" <loop body>']],
  ['a closing tag that moves', template('<b>a«</b>{{ c }}|{{ c }}</b>»'), ['{{ c }}']],
  ['a removed element', template('<i>a</i>«<p v-if="b" />|»'), ['- v-if="b"', '- <p v-if="b" />']],
  ['an exclusion', template('\n<!-- v8 ignore next -->\n<p>a b «c|d»</p>\n'), ['a b d <excluded>']],
  ['a custom block', `${template('a')}<i18n>«1|2»</i18n>`, ['<i18n>2</i18n> <unmeasured>']],
  ['Pug', '<template lang="pug">p «a|b»</template>', ['<template lang="pug">p b</template> <unmeasured>']],
  ['a character reference in code', template('<p :a="b &lt; «1|2»" />'), [':a="b &lt; 2" <unmeasured>']],
  ['a script that becomes setup', '<script«| setup»>\na()\n</script>', ['a()']],
  [
    'the type of props',
    '<script setup lang="ts">\ndefineProps<{ a: «string|boolean» }>()\n</script>',
    ['defineProps<{ a: boolean }>()'],
  ],
  [
    'an import that only a tag uses',
    `<script setup lang="ts">\nimport UserCard from './«a|b».vue'\n</script>${template('<user-card />')}`,
    ["import UserCard from './b.vue'"],
  ],
  ['an import of a type', `<script setup lang="ts">\nimport { A } from './«a|b»'\nlet c: A\n</script>`, []],
];

export const SVELTE_EDITS: ComponentEdit[] = [
  ['styles', '<p>a</p><style lang="scss">$a: «1|2»;</style>', []],
  ['types', '<script lang="ts">\nlet a: «string|number» = b\n</script>', []],
  ['formatting', `«<p id='a' b={c+1}>{d}</p>|<p\n  id="a"\n  b={c + 1}\n>\n  { d }\n</p>»`, []],
  ['adjacent expressions', '{a}{«b|c ?? d»}{e}', ['{c ?? d} <right operand>']],
  ['the text of an attribute', '<p class="«a|b» {c}"></p>', ['class="b {c}"']],
  ['a handler', '<p on:click={«a|b»}></p>', ['on:click={b} <handler>']],
  ['a binding', '<input bind:value={«a|b»} />', ['<input bind:value={b} />']],
  ['a later condition', '{#if a}b{:else if «c|d»}e{:else}f{/if}', ['{:else if d} <element, false>']],
  ['text that moves to the other branch', '{#if a}<b></b>«c|»{:else}<i></i>«|c»{/if}', ['c', '- c']],
  ['a key', '{#each a as b («b|b.id»)}c{:else}d{/each}', ['{#each a as b (b.id)} <loop body, empty>']],
  ['the name of an awaited value', '{#await a}b{:then «c|d»}e{/await}', ['{:then d}']],
  ['a default value', '<script>\nexport let a = «1|2»\n</script>', ['export let a = 2 <default value>']],
  ['a script in a string', '{@html `<script>${«a|b»}</script>`}', ['{@html `<script>${b}</script>`}']],
];
