import type { Editor } from './editor';
import type { Engine } from './engine';
import type { Workspace } from './workspace';

/** What the server stands between. */
export interface Ends {
  editor: Editor;
  workspace: Workspace;
  engine: Engine;
}
