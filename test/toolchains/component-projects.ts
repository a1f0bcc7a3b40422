// Components that use much of Vue's and Svelte's syntax, with tests that store snapshots of what they render.

const BOX_VUE = `<template>
  <section><slot name="head" :n="1">fallback</slot><slot /><slot v-if="false" name="never" /></section>
</template>
`;

const PLAIN_SVELTE = `<hr class="x" /> plain
`;

const LEGACY_SVELTE = `<script context="module">
  export const LIMIT = 3;
</script>
<script>
  import { writable } from 'svelte/store';
  export let start = 1;
  export let given = 5;
  const list = writable([{ v: 'a' }]);
  let sum = 0;
  $: doubled = start * 2;
  $: for (const x of [start]) sum += x;
  $: if (start > LIMIT) console.log('big');
  function bump() { start++; }
</script>
<div>
  <button id="old" on:click|preventDefault={bump}>{doubled} {sum} {given}</button>
  {#each $list as row}
    <input bind:value={row.v} />
  {:else}
    none
  {/each}
  {#if start > 1}
    more <b class:on={start > 1}>than</b> one
  {:else}
    one
  {/if}
  <slot name="a">fall <i>back</i></slot>
  <slot name="b" />
  <slot>unused</slot>
</div>
<style>b { color: red }</style>
`;

const VUE_TEST = `import { mount, shallowMount } from '@vue/test-utils'
import Page from './Page.vue'
test('the page', async () => {
  const w = mount(Page)
  expect(w.element.outerHTML).toMatchSnapshot()
  for (const id of ['up', 'in', 'fn']) await w.get('#' + id).trigger('click')
  expect(w.element).toMatchSnapshot()
  expect(w.emitted('saved')).toHaveLength(2)
  await w.get('input').setValue('b')
  expect(shallowMount(Page).html()).toMatchSnapshot()
})
`;

export const VUE_3 = {
  'src/Box.vue': BOX_VUE,
  'src/Page.vue': `<script setup lang="ts">
import { computed, ref } from 'vue'
import Box from './Box.vue'
const START = 2
const { size = 3, label } = defineProps<{ size?: number; label?: string }>()
const emit = defineEmits(['saved'])
const model = defineModel({ default: START })
const n = ref(0)
const text = ref('a')
const items = computed(() => Array.from({ length: size }, (_, i) => ({ id: i })))
function up() {
  n.value++
}
if (size > 1) n.value = 0
</script>

<template>
  <div class="root" :class="{ big: n > 1 }">
    <!-- a comment -->
    <button id="up" @click="up">
      ×
    </button>
    <button id="in" @click="n += 2; emit('saved')">more {{ n }} {{ label ?? 'none' }}</button>
    <button id="fn" @click.stop="() => emit('saved', n)">fn</button>
    <button id="no" @click="emit('saved')">never</button>
    <input v-model="text" :disabled="n > 9" />
    <p v-if="n > 100" title='x'>huge</p>
    <p v-else-if="n > 0">some &amp; more</p>
    <template v-else>zero <b>!</b></template>
    <ul>
      <li v-for="item in items" :key="item.id">{{ item.id }}</li>
    </ul>
    <template v-for="i of 2" :key="i"><i>{{ i }}</i></template>
    <Box>
      <template #head="{ n: m }"> head {{ m }} </template>
      body
      <template #never>hidden</template>
    </Box>
    <Box />
    <pre v-pre>{{ raw }}</pre>
    <span>{{ (model as number) + 1 }}</span>
  </div>
</template>

<style scoped>
.root { color: red; }
</style>
`,
  'src/vue.test.js': VUE_TEST,
};

export const VUE_2 = {
  'src/Box.vue': BOX_VUE,
  'src/Page.vue': `<template>
  <div class="root" :class="{ big: n > 1 }">
    <!-- a comment -->
    <button id="up" @click="up">
      ×
    </button>
    <button id="in" @click="n += 2; $emit('saved')">more {{ n }} {{ label ?? 'none' }}</button>
    <button id="fn" @click.stop="() => $emit('saved', n)">fn</button>
    <button id="no" @click="$emit('saved')">never</button>
    <input v-model="text" :type="kind" :disabled="n > 9" />
    <p v-if="n > 100" title='x'>huge</p>
    <p v-else-if="n > 0">some &amp; more</p>
    <template v-else>zero <b>!</b></template>
    <ul>
      <li v-for="item in items" :key="item.id">{{ item.id }}</li>
    </ul>
    <template v-for="i of 2"><i>{{ i }}</i></template>
    <Box>
      <template #head="{ n: m }"> head {{ m }} </template>
      body
      <template #never>hidden</template>
    </Box>
    <Box />
    <pre v-pre>{{ raw }}</pre>
    <span>{{ n | twice }}</span>
  </div>
</template>

<style scoped>
.root { color: red; }
</style>
<script>
import Box from './Box.vue'
export default {
  components: { Box },
  filters: { twice: (v) => v * 2 },
  props: { label: String },
  data: () => ({ n: 0, text: 'a', kind: 'text', items: [{ id: 1 }] }),
  methods: {
    up() {
      this.n++
    },
  },
}
</script>
`,
  'src/vue.test.js': VUE_TEST,
};

export const SVELTE_5 = {
  'src/Plain.svelte': PLAIN_SVELTE,
  'src/Legacy.svelte': LEGACY_SVELTE,
  'src/Card.svelte': `<script>
  let { title, children, footer, value = $bindable(1), onsave } = $props();
</script>
<h2 {title}>{title}</h2>
{@render children?.()}
{@render footer?.(value + 1)}
<button id="save" onclick={onsave}>save</button>
`,
  'src/Page.svelte': `<script lang="ts">
  import Card from './Card.svelte';
  import Legacy from './Legacy.svelte';
  import Plain from './Plain.svelte';
  let { size = 2 }: { size?: number } = $props();
  let n = $state(0);
  let text = $state('a');
  const doubled = $derived(n * 2);
  const unread = $derived(n * 3);
  const items = $derived.by(() => Array.from({ length: size }, (_, id) => ({ id })));
  $effect(() => { if (n > 50) n = 0; });
  function up() { n++; }
  const onclick = () => (n += 5);
  const p = Promise.resolve(1);
</script>

<div class="root {n > 1 ? 'big' : ''}" style:color={n ? 'red' : null}>
  <button id="up" onclick={up}>
    ×
  </button>
  <button id="fn" onclick={() => (n += 2)}>{n}{doubled} {text as string}</button>
  <button id="short" {onclick}>short</button>
  <button id="no" onclick={() => n--}>never</button>
  <input bind:value={text} />
  {#if n > 100}
    <p>huge</p>
  {:else if n > 0}
    some &amp; more
  {:else}
    <Plain />
  {/if}
  {#each items as item (item.id)}
    {@const next = item.id + 1}
    <li>{next}</li>
  {/each}
  {#await p}wait{:then v}got {v}{:catch}failed{/await}
  {#key n}<i>key</i>{/key}
  <Card title="t {n}" onsave={up}>
    body
    {#snippet footer(v: number)}<small>{v}</small>{/snippet}
  </Card>
  <Legacy given={7}><p slot="b">named</p>default</Legacy>
  <svelte:element this={n ? 'b' : 'i'} id="e">dyn</svelte:element>
  {@html '<u>x</u>'}
</div>
`,
  'src/svelte.test.js': `import { expect, test } from 'vitest'
import { mount, tick } from 'svelte'
import Page from './Page.svelte'
test('the page', async () => {
  mount(Page, { target: document.body })
  expect(document.body.innerHTML).toMatchSnapshot()
  for (const id of ['up', 'fn', 'short', 'save', 'old']) { document.getElementById(id).click(); await tick() }
  expect(document.body.innerHTML).toMatchSnapshot()
  expect(document.body).toMatchSnapshot()
})
`,
};

export const SVELTE_4 = {
  'src/Plain.svelte': PLAIN_SVELTE,
  'src/Legacy.svelte': LEGACY_SVELTE,
  'src/Page.svelte': `<script>
  import Legacy from './Legacy.svelte';
  import Plain from './Plain.svelte';
  let n = 0;
  const p = Promise.resolve(1);
</script>
<button id="fn" on:click={() => (n += 2)}>{n}{n + 1}</button>
{#if n}<Plain />{/if}
{#await p}wait{:then v}got {v}{/await}
<Legacy given={7}>
  <p slot="b">named</p>
  default
</Legacy>
<Legacy><svelte:fragment slot="a">frag</svelte:fragment></Legacy>
`,
  'src/svelte.test.js': `import { expect, test } from 'vitest'
import { tick } from 'svelte'
import Page from './Page.svelte'
test('the page', async () => {
  new Page({ target: document.body })
  expect(document.body.innerHTML).toMatchSnapshot()
  for (const id of ['fn', 'old']) { document.getElementById(id).click(); await tick() }
  expect(document.body.innerHTML).toMatchSnapshot()
  expect(document.body).toMatchSnapshot()
})
`,
};
