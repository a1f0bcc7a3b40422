// Finds the gaps that are closed by tests which were added since the verification, saved or not, by running those tests.
import { selectFiles } from '../../execution/scenario';
import { detectLanguage } from '../../languages/detect-language';
import { querySyntax } from '../../languages/registry';
import type { VerifiedProject } from '../../model/verification';
import { withFileText } from '../../workspace/files/edit-tree';
import { getTestWriting } from '../function-analysis/get-test-writing';
import { ProbedRegion } from '../function-analysis/probed-region';
import type { ProjectSession } from '../function-analysis/project-session';
import type { TestGap } from '../function-analysis/test-gap';
import { testMutants } from '../mutation/test-mutants';
import { outlineText } from '../verify/analyze-files';
import { ProbeEvidence } from '../verify/coverage/probe-evidence';
import { analyzeGap } from './gap-context';
import { type OpenBufferReader, readCurrentText } from './test-file/current-text';
import { createPlacementQuery } from './test-file/placement-query';
import { chooseTestFile } from './test-file/test-placement';

/** Whether `text` has a test that runs, and that `verifiedText` lacks. */
function hasNewTest(file: string, text: string, verifiedText: string): Promise<boolean> {
  return querySyntax(file, text, (language, root) =>
    language
      .analyzeTestCode(root)
      .tests.some(
        ({ span, isSkipped }) => !isSkipped && !verifiedText.includes(text.slice(span.start, span.end)),
      ),
  );
}

/** The current text of the files with new tests, among the open test files and those where the gaps' tests would go. */
async function readFilesWithNewTests(
  sourceFile: string,
  gaps: TestGap[],
  verification: VerifiedProject,
  openText: OpenBufferReader,
): Promise<Map<string, string>> {
  const { root, project } = verification;
  const files = new Set(
    project.paths.filter(
      (file) =>
        openText(file) !== undefined &&
        detectLanguage(file) === detectLanguage(sourceFile) &&
        getTestWriting(sourceFile).testFiles.isTestFile(file, project),
    ),
  );
  for (const gap of gaps) {
    const query = createPlacementQuery(
      gap,
      await analyzeGap(gap, project.readText(sourceFile) ?? ''),
      verification,
    );
    if (query) files.add(chooseTestFile(query).file);
  }
  const texts = new Map<string, string>();
  for (const file of files) {
    const text = await readCurrentText(root, file, openText);
    if (text && (await hasNewTest(file, text, project.readText(file) ?? ''))) texts.set(file, text);
  }
  return texts;
}

/** `gaps` are those of `file`. Nothing is run if no test is new. */
export async function findGapsClosedByNewTests(
  file: string,
  gaps: TestGap[],
  { verification, openText }: { verification: VerifiedProject; openText: OpenBufferReader },
  session: ProjectSession,
): Promise<TestGap[]> {
  const texts = await readFilesWithNewTests(file, gaps, verification, openText);
  if (texts.size === 0) return [];
  const { executor, config, progress } = session;
  const tree = [...texts].reduce((edited, [name, text]) => withFileText(edited, name, text), session.tree);
  const { lines, outline } = await outlineText(file, tree.readText(file) ?? '', tree);
  const region = new ProbedRegion({ file, lines, statements: outline.statements }, [
    { start: 0, end: lines.text.length },
  ]);
  const probeIds = new Map(gaps.map((gap) => [gap, region.findProbeId(gap)]));
  const probes = region.probes.filter(({ id }) => [...probeIds.values()].includes(id));

  progress('Running the tests that are new since the last run');
  const suite = await session.findSuite(file);
  const run = await executor.run(suite, tree, selectFiles([...texts.keys()], probes));
  const evidence = new ProbeEvidence([{ probed: run, plain: undefined }]);
  const reached = gaps.filter((gap) =>
    probes.some((probe) => probe.id === probeIds.get(gap) && evidence.read(probe).status === 'covered'),
  );

  const mutants = reached.flatMap((gap) =>
    gap.code === 'surviving-mutant'
      ? { ...gap.mutant, site: { probe: probeIds.get(gap) ?? 0, isExact: true, names: [] } }
      : [],
  );
  const isKilled = new Map<string, boolean>();
  const greenRun = {
    ...run,
    exitCode: 0,
    results: run.results.filter(({ outcome }) => outcome !== 'failed'),
  };
  if (mutants.length > 0) {
    await testMutants(
      {
        tree,
        progress,
        mutants,
        jobs: config.jobs,
        plain: false,
        cacheName: 'new-tests',
        baselines: [{ suite, run: greenRun, probed: greenRun, isPartial: true }],
        onTested: ({ id, status }) => isKilled.set(id, status === 'killed'),
      },
      executor,
    );
  }
  return reached.filter((gap) => gap.code !== 'surviving-mutant' || isKilled.get(gap.mutant.id));
}
