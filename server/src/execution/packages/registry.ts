// Lists each language's package manager.
import type { LanguageId } from '../../model/test';
import { nodePackages } from './node-packages';
import type { PackageManager } from './package-manager';
import { pythonPackages } from './python-packages';

export const PACKAGE_MANAGERS: Readonly<Record<LanguageId, PackageManager>> = {
  javascript: nodePackages,
  python: pythonPackages,
};
