import type { Language } from '../language';
import { imports, resolve } from './imports';
import { mutations } from './mutations';
import { freeNames } from './names';
import { outline } from './outline';
import { tests } from './tests';

export const python: Language = {
  outline,
  imports,
  resolve,
  tests,
  freeNames,
  mutations,
  // The runtime does both, in Python's own syntax tree.
  switchFor: (_root, { span, replacement }) => ({ kind: 'switch', span, replacement }),
  loopGuards: () => [],
};
