import type { Language } from '../language';
import { borrowed, mayLoad } from './borrowed';
import { callables } from './callables';
import { extractor } from './extractor';
import { imports, resolve } from './imports';
import { labDialect, labText } from './lab-text';
import { mutations } from './mutations';
import { freeNames } from './names';
import { outline } from './outline';
import { loopGuards, switchFor } from './switches';
import { subjectAt } from './subject';
import { testCode } from './test-code';
import { writeTest } from './test-text';
import { tests } from './tests';

export const javascript: Language = {
  outline,
  imports,
  resolve,
  tests,
  testCode,
  borrowed,
  mayLoad,
  freeNames,
  mutations,
  callables,
  subjectAt,
  writeTest,
  labText,
  labDialect,
  extractor,
  switchFor,
  loopGuards,
};
