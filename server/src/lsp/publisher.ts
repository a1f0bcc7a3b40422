import { isDeepStrictEqual } from 'node:util';
import type { Diagnostic } from 'vscode-languageserver/node';
import { diagnosticOf } from './diagnostics';
import type { Editor } from './editor';
import { marksOf } from './marks';
import type { FileMarks, Status } from './protocol';
import type { Result } from './result';
import { fold } from './survivors';

interface Shown {
  diagnostics: Diagnostic[];
  marks: FileMarks['marks'];
}

/** Keeps the editor in step with one repository, and sends only what differs from the last time. */
export class Publisher {
  private status: Status | undefined;
  private result: Result | undefined;
  private shown = new Map<string, Shown>();

  constructor(private readonly editor: Editor) {}

  /** The status goes last: whoever waits for `done` then has the findings. */
  publish(status: Status, result: Result | undefined, stale: boolean, edited: ReadonlySet<string>): void {
    const next = new Map<string, Shown>();
    for (const file of result?.files ?? []) {
      const view = result?.view(file);
      if (!view) continue;
      const diagnostics = fold(view.findings).map((each) => diagnosticOf(each, stale));
      next.set(view.uri, { diagnostics, marks: marksOf(view, stale) });
    }
    // Clearing comes first, because two spellings of a URI may be one file to the editor.
    for (const uri of this.shown.keys()) {
      if (!next.has(uri)) this.send(uri, { diagnostics: [], marks: [] });
    }
    for (const [uri, shown] of next) {
      // An editor moves marks along as people type, even where the text comes back to what it was.
      if (edited.has(uri) || !isDeepStrictEqual(shown, this.shown.get(uri))) this.send(uri, shown);
    }
    this.shown = next;

    // A status is also the client's cue to fetch the report again, which a new result may alter alone.
    if (result !== this.result || !isDeepStrictEqual(status, this.status))
      this.editor.notify('verdict/status', status);
    this.status = status;
    this.result = result;
  }

  private send(uri: string, { diagnostics, marks }: Shown): void {
    this.editor.publish(uri, diagnostics);
    this.editor.notify('verdict/marks', { uri, marks });
  }
}
