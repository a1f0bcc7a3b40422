// Runs inside VS Code's extension host, in a window that has the parcels project open.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';

const PATIENCE_MS = 120_000;

const { commands, languages, window, workspace } = vscode;

function uriOf(file: string): vscode.Uri {
  const folder = workspace.workspaceFolders?.[0];
  assert.ok(folder, 'A folder must be open.');
  return vscode.Uri.joinPath(folder.uri, file);
}

/** Asserts until it holds: the editor and the server answer in their own time. */
async function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(100);
    }
  }
}

function diagnostics(file: string, code: string): vscode.Diagnostic[] {
  return languages
    .getDiagnostics(uriOf(file))
    .filter((each) => each.source === 'verdict' && each.code === code);
}

async function marked(file: string, code: string): Promise<string[]> {
  const document = await workspace.openTextDocument(uriOf(file));
  return diagnostics(file, code).map(({ range }) => document.getText(range));
}

/** A hidden report may be dropped by VS Code, so it stays on screen beside the source. */
function report(): vscode.TextDocument {
  const editor = window.visibleTextEditors.find(({ document }) => document.languageId === 'verdict-report');
  assert.ok(editor, 'The report must be open.');
  return editor.document;
}

const reportSays = (pattern: RegExp) => eventually(() => assert.match(report().getText(), pattern));

const show = (file: string) => window.showTextDocument(uriOf(file), { viewColumn: vscode.ViewColumn.One });

async function replace(file: string, from: string, to: string): Promise<vscode.TextDocument> {
  const { document } = await show(file);
  const at = document.getText().indexOf(from);
  assert.ok(at >= 0, `${file} must hold ${from}.`);
  const edit = new vscode.WorkspaceEdit();
  edit.replace(
    document.uri,
    new vscode.Range(document.positionAt(at), document.positionAt(at + from.length)),
    to,
  );
  assert.ok(await workspace.applyEdit(edit));
  return document;
}

/** Applies the quick fix of the file's first uncovered statement as the menu would, and gives the editor then shown. */
async function scaffold(file: string): Promise<vscode.TextEditor> {
  const { document } = await show(file);
  const range = diagnostics(file, 'uncovered-statement')[0]?.range;
  const actions = await commands.executeCommand<vscode.CodeAction[]>(
    'vscode.executeCodeActionProvider',
    document.uri,
    range,
  );
  const fix = actions.find(({ title }) => title.startsWith('Add a test that runs this statement'));
  assert.ok(fix?.edit && fix.command);
  assert.ok(await workspace.applyEdit(fix.edit));
  await commands.executeCommand(fix.command.command, ...(fix.command.arguments ?? []));
  assert.ok(window.activeTextEditor);
  return window.activeTextEditor;
}

/** Each step starts where the last one ended. */
const STEPS: Record<string, () => Promise<void>> = {
  async 'marks each kind of finding where it stands'() {
    await show('parcels.py');
    await commands.executeCommand('verdict.verifyWorkingTree');
    await commands.executeCommand('verdict.showReport');
    await reportSays(/^\[UNPROVEN\]/);
    assert.deepEqual(await marked('parcels.py', 'uncovered-statement'), ['raise ValueError("no weight")']);
    assert.ok((await marked('parcels.py', 'untaken-branch')).includes('9'));
    assert.ok((await marked('parcels.py', 'surviving-mutant')).includes('>'));
  },

  async 'links the report to the source'() {
    const links = await commands.executeCommand<vscode.DocumentLink[]>(
      'vscode.executeLinkProvider',
      report().uri,
    );
    const link = links.find(({ range }) => report().getText(range) === 'parcels.py:4');
    assert.ok(link?.target);
    await commands.executeCommand(link.target.path, ...JSON.parse(decodeURIComponent(link.target.query)));
    assert.equal(window.activeTextEditor?.document.uri.path, uriOf('parcels.py').path);
    assert.equal(window.activeTextEditor.selection.start.line, 3);
  },

  async 'names the tests that ran a line'() {
    const at = new vscode.Position(5, 10);
    const hovers = await commands.executeCommand<vscode.Hover[]>(
      'vscode.executeHoverProvider',
      uriOf('parcels.py'),
      at,
    );
    const texts = hovers.flatMap(({ contents }) =>
      contents.map((each) => (each as vscode.MarkdownString).value),
    );
    assert.match(texts.join('\n'), /Run by 1 test.*test_heavy/s);
  },

  async 'scaffolds a test and shows it'() {
    const editor = await scaffold('parcels.py');
    assert.equal(editor.document.uri.path, uriOf('tests/test_parcels.py').path);
    const below = editor.document.getText().slice(editor.document.offsetAt(editor.selection.start));
    assert.match(below, /^(@.*\n)?def test_.*shipping\(/s);
    await reportSays(/^\[STALE\] tests\/test_parcels.py has unsaved changes/);
  },

  async 'verifies on save, and takes the scaffold for no evidence'() {
    await workspace.getConfiguration('verdict').update('mutation', false, vscode.ConfigurationTarget.Global);
    await workspace.saveAll();
    await reportSays(/^\[UNPROVEN\]/);
    assert.equal(diagnostics('parcels.py', 'uncovered-statement').length, 1);
    assert.deepEqual(diagnostics('parcels.py', 'surviving-mutant'), []);
  },

  async 'saves first, and shows a failing test at its assertion'() {
    await replace('parcels.py', 'return 12', 'return 13');
    await commands.executeCommand('verdict.verifyWorkingTree');
    await reportSays(/^\[UNSAFE\]/);
    assert.deepEqual(await marked('tests/test_parcels.py', 'test-failed'), ['assert shipping(30) == 12']);
  },

  async 'verifies the index alone'() {
    await commands.executeCommand('verdict.verifyStaged');
    await reportSays(/^\[UNPROVEN\]/);
    assert.deepEqual(diagnostics('tests/test_parcels.py', 'test-failed'), []);
  },

  async 'notices a file that another program writes'() {
    await workspace.fs.writeFile(uriOf('rates.py'), Buffer.from('RATE = 1\n'));
    await reportSays(/^\[STALE\] rates.py has changed/);
  },

  async 'creates the test file that a scaffold needs'() {
    await replace('parcels.py', 'return 13', 'return 12');
    await commands.executeCommand('verdict.verifyWorkingTree');
    await reportSays(/^\[UNPROVEN\].*rates.py:1/s);
    const { document } = await scaffold('rates.py');
    assert.equal(document.uri.path, uriOf('tests/test_rates.py').path);
    assert.match(document.getText(), /def test_/);
  },
};

export async function run(): Promise<void> {
  await vscode.extensions.getExtension('diff-verdict.diff-verdict')?.activate();
  for (const [name, step] of Object.entries(STEPS)) {
    try {
      await step();
      console.log(`ok: ${name}`);
    } catch (error) {
      console.error(`FAILED: ${name}\n${error instanceof Error ? error.stack : String(error)}`);
      throw error;
    }
  }
}
