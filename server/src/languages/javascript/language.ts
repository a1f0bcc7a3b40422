import type { Language } from '../language';
import { callables } from './callables';
import { imports, resolve } from './imports';
import { labDialect, labText } from './lab-text';
import { mutations } from './mutations';
import { freeNames } from './names';
import { outline } from './outline';
import { loopGuards, switchFor } from './switches';
import { subjectAt } from './subject';
import { writeTest } from './test-text';
import { tests } from './tests';

export const javascript: Language = {
  outline,
  imports,
  resolve,
  tests,
  freeNames,
  mutations,
  callables,
  subjectAt,
  writeTest,
  labText,
  labDialect,
  switchFor,
  loopGuards,
};
