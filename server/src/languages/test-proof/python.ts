// The Python syntax that the proof of a proposed test needs.
import { applyMutation, type ProofSyntax } from './proof-syntax';

const SOURCE_INSPECTION =
  /\b(getsource(lines)?|findsource|get_source|__code__|(f|gi|cr)_code|co_(code|consts|names)|dis\.(dis|Bytecode|get_instructions)|(import|from) dis)\b/;

export const pythonProofSyntax: ProofSyntax = {
  findSourceInspection: (testCode) => SOURCE_INSPECTION.exec(testCode)?.[0],
  patchesAtImport:
    /^((\w+\.)+\w+ *=(?!=)|sys\.modules\[|setattr\(|pytest_plugins\b|\w.*\bpatch\b.*\.start\(\)).*/m,
  usesHashOrder: /(?<!\.)\b(frozen)?set\(|\bhash\(|\{[^{}:]*(,|\bfor\b)[^{}:]*\}/,

  emptyStatement: 'pass',
  returnStatement: 'return',
  emptyValue: 'None',
  forceCondition: (condition, value) => `(${condition}) ${value ? 'or True' : 'and False'}`,

  writeBothVersions(_root, text, mutation, isMutantOn) {
    const mutated = applyMutation(text, mutation);
    const [active, other] = isMutantOn ? [mutated, text] : [text, mutated];
    const activeLines = new Set(active.split('\n'));
    const comments = other.split('\n').flatMap((line) => (activeLines.has(line) ? [] : `#${line}\n`));
    return `${active}\n${comments.join('')}`;
  },
};
