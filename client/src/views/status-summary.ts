// Reduces a repository's status to a word, an icon and a colour, for the status bar and the Verdict view.
import type { RepositoryStatus } from '../../../server/src/hosts/lsp/protocol';
import type { SetupProblem } from '../../../server/src/model/setup-problem';
import { toSingleLine, pluralize } from '../../../server/src/model/strings';

/** Each status has its own word and icon, so the colour (`tone`) is not needed to tell them apart. */
export interface StatusSummary {
  icon: string;
  word: string;
  /** Details that follow the word: `staged`, `provisional`, `2 unsaved`. */
  qualifiers: string[];
  tone?: 'good' | 'warning' | 'error';
}

const MAX_BASE_LENGTH = 24;

const VERDICT_STYLES = {
  SAFE: { icon: 'pass-filled', tone: 'good' },
  UNPROVEN: { icon: 'question', tone: 'warning' },
  UNSAFE: { icon: 'error', tone: 'error' },
} as const;

export function getSetupProblem(status: RepositoryStatus | undefined): SetupProblem | undefined {
  return status?.state === 'error' || status?.state === 'done' ? status.obstacle : undefined;
}

/** `showsRevision`: the staged version of a file, or a commit's, is in view. A verdict on the working tree then says so. */
export function summarizeStatus(status: RepositoryStatus, showsRevision: boolean): StatusSummary {
  const summary = summarizeState(status);
  if (showsRevision && status.state === 'done' && !status.staged) summary.qualifiers.unshift('working tree');
  if (status.unsaved?.length) summary.qualifiers.push(`${status.unsaved.length} unsaved`);
  return summary;
}

function summarizeState(status: RepositoryStatus): StatusSummary {
  switch (status.state) {
    case 'idle':
      return { icon: 'law', word: 'not verified', qualifiers: [] };
    case 'stale':
      return { icon: 'history', word: 'stale', qualifiers: [] };
    case 'error':
      return { icon: 'warning', word: 'error', qualifiers: [] };
    case 'running': {
      // The step is left out: it changes many times a second, and its width with it.
      const running = { icon: 'loading~spin', word: 'running', qualifiers: [] };
      if (!status.soFar) return running;
      const { provisional, failures, findings } = status.soFar;
      const found = failures > 0 ? pluralize(failures, 'failure') : pluralize(findings, 'finding');
      return {
        ...running,
        word: provisional ? found : `${found} so far`,
        qualifiers: provisional ? ['provisional'] : [],
        tone: failures > 0 ? 'error' : undefined,
      };
    }
    case 'done': {
      const { verdict, reasonCode, staged, base } = status;
      const againstBase = base ? [`against ${toSingleLine(base, MAX_BASE_LENGTH)}`] : [];
      const qualifiers = staged ? ['staged'] : againstBase;
      // The tree is clean after every commit, so that is not shown as a warning.
      if (reasonCode === 'no-changes') return { icon: 'law', word: 'no changes', qualifiers };
      if (status.couldNotRunTests) qualifiers.push('could not run the tests');
      if (status.hasNoCommit) qualifiers.push('no commit yet');
      return { ...VERDICT_STYLES[verdict], word: verdict, qualifiers };
    }
  }
}
