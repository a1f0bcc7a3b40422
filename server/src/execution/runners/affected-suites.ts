// Chooses the projects whose suites could notice a change: those that it touches, in any language, and their dependents.
import { detectLanguage } from '../../languages/detect-language';
import type { Change } from '../../model/change';
import { isInsideFolder } from '../../model/project-files';
import { DependentProjectFinder } from '../../workspace/files/dependent-projects';
import { isFixture } from '../../workspace/files/path-patterns';
import type { SubProject } from '../../workspace/files/project-layout';
import type { InterpreterFinder } from './python/interpreter';
import { TOOLCHAINS } from './registry';
import { filterTestFiles, type FoundProject, SuiteFinder } from './suite-finder';

export interface AffectedProject extends FoundProject {
  /** `own` is the nearest suite above a changed file. `other-language` has no changed file in its language. */
  relation: 'own' | 'dependent' | 'other-language';
}

export interface AffectedSuites {
  affected: AffectedProject[];
  /** The changed files of code that no suite in their language could run. */
  filesWithoutSuite: string[];
  /** The projects with tests that nothing leads to. */
  unaffected: SubProject[];
}

const RELATIONS: AffectedProject['relation'][] = ['own', 'dependent', 'other-language'];

/** With `fallsBackToRoot`, the root stands in for a missing suite, as it does when the user gives the command. */
export async function findAffectedSuites(
  change: Change,
  changedPaths: string[],
  interpreters: InterpreterFinder,
  fallsBackToRoot: boolean,
): Promise<AffectedSuites> {
  const finders = TOOLCHAINS.map(({ language }) => new SuiteFinder(language, change, interpreters));
  const projects = finders.flatMap((finder) =>
    [...finder.layout.filesByProject].map(([folder, files]) => ({
      language: finder.language,
      folder,
      files,
      finder,
    })),
  );
  type Project = (typeof projects)[number];
  const dependents = new DependentProjectFinder(projects, change.candidate);
  const relations = new Map<Project, AffectedProject['relation']>();
  const lookUp = (finder: SuiteFinder, folder: string | undefined): Project | undefined =>
    projects.find((project) => project.finder === finder && project.folder === folder);
  const findOwner = async ({ finder, folder }: Project): Promise<Project | undefined> =>
    lookUp(finder, await finder.findSuiteFolder(`${folder}/_`));
  const add = (owner: Project | undefined, relation: AffectedProject['relation']): void => {
    if (!owner) return;
    const known = relations.get(owner) ?? relation;
    relations.set(owner, RELATIONS.indexOf(known) < RELATIONS.indexOf(relation) ? known : relation);
  };

  const filesWithoutSuite: string[] = [];
  for (const file of changedPaths) {
    const nearest = finders.flatMap((finder) => lookUp(finder, finder.layout.findProjectFolder(file)) ?? []);
    // Any suite may read a file that is in no language.
    const changed = nearest.filter(({ language }) => (detectLanguage(file) ?? language) === language);
    for (const start of changed) {
      let hasSuite = false;
      for (const project of await dependents.addDependents(start)) {
        const owner = await findOwner(project);
        const isSameLanguage = project.language === start.language;
        add(owner, project === start ? 'own' : isSameLanguage ? 'dependent' : 'other-language');
        hasSuite ||= owner !== undefined && isSameLanguage;
      }
      if (hasSuite || !detectLanguage(file)) continue;
      filesWithoutSuite.push(file);
      if (fallsBackToRoot) add(lookUp(start.finder, '.'), 'own');
    }
    for (const project of nearest.filter((other) => !changed.includes(other))) {
      const isSameProject = changed.some(({ folder }) => isInsideFolder(`${project.folder}/`, folder));
      if (isSameProject && hasTests(project)) add(await findOwner(project), 'other-language');
    }
  }

  const affected: AffectedProject[] = [];
  for (const [{ finder, folder }, relation] of relations)
    affected.push({ ...(await finder.describe(folder)), relation });
  const expectedTests = new Set(affected.flatMap(({ testFiles }) => testFiles));
  const unaffected = projects.filter(
    (project) =>
      hasTests(project) &&
      !isFixture(`${project.folder}/`) &&
      !project.files.some((file) => expectedTests.has(file)),
  );
  return { affected, filesWithoutSuite, unaffected };
}

function hasTests({ files, folder }: SubProject): boolean {
  return filterTestFiles(files, folder).length > 0;
}
