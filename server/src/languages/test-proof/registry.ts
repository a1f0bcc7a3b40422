// Finds the syntax with which a proposed test is proven, for the language of a file.
import type { LanguageId } from '../../model/test';
import { detectLanguage } from '../detect-language';
import { javascriptProofSyntax } from './javascript';
import type { ProofSyntax } from './proof-syntax';
import { pythonProofSyntax } from './python';

const BY_LANGUAGE: Record<LanguageId, ProofSyntax> = {
  python: pythonProofSyntax,
  javascript: javascriptProofSyntax,
};

/** Undefined for a template or a data file. */
export function findProofSyntax(file: string): ProofSyntax | undefined {
  const language = detectLanguage(file);
  return language && BY_LANGUAGE[language];
}
