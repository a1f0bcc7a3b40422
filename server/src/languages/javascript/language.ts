import type { Language } from '../language';
import { imports, resolve } from './imports';
import { mutations } from './mutations';
import { freeNames } from './names';
import { outline } from './outline';
import { loopGuards, switchFor } from './switches';
import { tests } from './tests';

export const javascript: Language = {
  outline,
  imports,
  resolve,
  tests,
  freeNames,
  mutations,
  switchFor,
  loopGuards,
};
