// Runs the project's own Vue and Svelte compilers on changed components, in one process, and records their answers.
import path from 'node:path';
import { detectFramework, hideSvelteBlocks } from '../../../languages/javascript/components/blocks';
import {
  findCompilerAnswer,
  recordCompilerAnswers,
} from '../../../languages/javascript/components/compiler-answers';
import type { Change } from '../../../model/change';
import type { CompilerAnswer, ComponentRequest } from '../../../model/runtime/component-protocol';
import { runRuntimeScript } from '../../process/run-program';

/** Returns the changed components that no compiler could read, each with the cause. */
export async function parseChangedComponents(
  { base, candidate, files }: Change,
  signal: AbortSignal,
): Promise<Map<string, string>> {
  const versions = files
    .filter(({ after }) => after)
    .flatMap(({ path: changedPath, basePath, before }) =>
      [
        { file: changedPath, text: candidate.readText(changedPath) },
        { file: basePath, text: before && base.readText(basePath) },
      ].flatMap(({ file, text }) => {
        const framework = detectFramework(file);
        return framework && text ? { framework, file, text, changedPath } : [];
      }),
    );
  // A failure is not reused, since the user may have installed the compiler by now.
  const unknown = versions.filter(
    ({ file, text }) => (findCompilerAnswer(file, text)?.kind ?? 'failed') === 'failed',
  );
  const requests = unknown.map(({ framework, changedPath, text }): ComponentRequest => ({
    framework,
    file: path.join(candidate.root, changedPath),
    text: framework === 'svelte' ? hideSvelteBlocks(text) : text,
  }));
  const replies =
    requests.length > 0
      ? await runRuntimeScript<CompilerAnswer[]>('components', requests, { cwd: candidate.root, signal })
      : [];
  const answers = versions.map((version) => {
    const index = unknown.indexOf(version);
    const answer = index < 0 ? findCompilerAnswer(version.file, version.text) : replies?.[index];
    return {
      ...version,
      answer: answer ?? { kind: 'failed', cause: "the project's compiler crashed" },
    } as const;
  });
  recordCompilerAnswers(answers);
  return new Map(
    answers.flatMap(({ changedPath, answer }) =>
      answer.kind === 'failed' ? [[changedPath, answer.cause]] : [],
    ),
  );
}
