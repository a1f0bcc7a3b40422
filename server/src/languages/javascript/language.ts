import type { Language } from '../language';
import { imports, resolve } from './imports';
import { mutations } from './mutations';
import { freeNames } from './names';
import { outline } from './outline';
import { tests } from './tests';

export const javascript: Language = { outline, imports, resolve, tests, freeNames, mutations };
