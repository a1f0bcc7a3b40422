// Steps that check the findings of a run, and the actions on each.
import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import {
  configure,
  diagnostics,
  eventually,
  expectUnderlined,
  replace,
  report,
  expectReport,
  show,
  toUri,
  write,
  type Steps,
} from './host';

const { commands, window, workspace } = vscode;

const TESTS_PAGE_PATH = '/tests.verdict-report';

/** Finds a quick fix of the file's first finding with that code. */
async function quickFix(file: string, code: string, title: string): Promise<vscode.CodeAction> {
  const range = diagnostics(file, code)[0]?.range;
  const actions = await commands.executeCommand<vscode.CodeAction[]>(
    'vscode.executeCodeActionProvider',
    toUri(file),
    range,
  );
  return actions.find((action) => action.title.startsWith(title)) ?? assert.fail(`${title} must be offered.`);
}

/**
 * Applies the quick fix of the file's first uncovered statement as the menu would, and returns the editor
 * that it opens.
 */
async function addSkeleton(file: string): Promise<vscode.TextEditor> {
  await show(file);
  const fix = await quickFix(file, 'uncovered-statement', 'Add a test skeleton that runs this statement');
  assert.ok(fix.edit && fix.command);
  assert.ok(await workspace.applyEdit(fix.edit));
  await commands.executeCommand(fix.command.command, ...(fix.command.arguments ?? []));
  assert.ok(window.activeTextEditor);
  return window.activeTextEditor;
}

export const FINDINGS: Steps = {
  async 'underlines each kind of finding'() {
    await show('parcels.py');
    await commands.executeCommand('verdict.verifyWorkingTree');
    await commands.executeCommand('verdict.showReport');
    await expectReport(/^\[UNPROVEN\]/);
    await expectUnderlined('parcels.py', 'uncovered-statement', 'raise ValueError("no weight")');
    await expectUnderlined('parcels.py', 'untaken-branch', 'not weight', '9');
    await expectUnderlined('parcels.py', 'surviving-mutant', '>');
  },

  async 'links the report to the source'() {
    const links = await commands.executeCommand<vscode.DocumentLink[]>(
      'vscode.executeLinkProvider',
      report().uri,
    );
    const link = links.find(({ range }) => report().getText(range) === 'parcels.py:4');
    assert.ok(link?.target);
    await commands.executeCommand(link.target.path, ...JSON.parse(decodeURIComponent(link.target.query)));
    assert.equal(window.activeTextEditor?.document.uri.path, toUri('parcels.py').path);
    assert.equal(window.activeTextEditor.selection.start.line, 3);
  },

  async 'names the tests that ran a line'() {
    const at = new vscode.Position(5, 10);
    const hovers = await commands.executeCommand<vscode.Hover[]>(
      'vscode.executeHoverProvider',
      toUri('parcels.py'),
      at,
    );
    const texts = hovers.flatMap(({ contents }) =>
      contents.map((content) => (content as vscode.MarkdownString).value),
    );
    assert.match(texts.join('\n'), /Run by 1 test.*test_heavy/s);
  },

  async 'shows a mutant as a diff, from its quick fix'() {
    const { document } = await show('parcels.py');
    const fix = await quickFix('parcels.py', 'surviving-mutant', 'Show mutant');
    assert.ok(fix.command);
    await commands.executeCommand(fix.command.command, ...(fix.command.arguments ?? []));
    const { input } = window.tabGroups.activeTabGroup.activeTab ?? {};
    assert.ok(input instanceof vscode.TabInputTextDiff);
    const readText = async (uri: vscode.Uri) => (await workspace.openTextDocument(uri)).getText();
    assert.equal(await readText(input.original), document.getText());
    assert.equal(await readText(input.modified), document.getText().replace('> 20', '>= 20'));
    await commands.executeCommand('workbench.action.closeActiveEditor');
  },

  async 'follows the setting for severities'() {
    await configure('severity', { 'uncovered-statement': 'error', 'untaken-branch': 'off' });
    await eventually(() => {
      assert.equal(
        diagnostics('parcels.py', 'uncovered-statement')[0]?.severity,
        vscode.DiagnosticSeverity.Error,
      );
      assert.deepEqual(diagnostics('parcels.py', 'untaken-branch'), []);
    });
    await configure('severity', undefined);
    await eventually(() => assert.equal(diagnostics('parcels.py', 'untaken-branch').length, 2));
  },

  async 'runs the tests of a function from its lens, and is quiet when they pass'() {
    const [lens] = await commands.executeCommand<vscode.CodeLens[]>(
      'vscode.executeCodeLensProvider',
      toUri('parcels.py'),
    );
    assert.equal(lens?.range.start.line, 0);
    assert.ok(lens.command);
    await commands.executeCommand(lens.command.command, ...(lens.command.arguments ?? []));
    assert.equal(window.visibleTextEditors.length, 2);
    const page = vscode.Uri.from({
      scheme: 'verdict-page',
      path: TESTS_PAGE_PATH,
      query: report().uri.query,
    });
    assert.match((await workspace.openTextDocument(page)).getText(), /test_heavy/);
  },

  async 'adds a skeleton and shows it'() {
    const editor = await addSkeleton('parcels.py');
    assert.equal(editor.document.uri.path, toUri('tests/test_parcels.py').path);
    const below = editor.document.getText().slice(editor.document.offsetAt(editor.selection.start));
    assert.match(below, /^(@.*\n)?def test_.*shipping\(/s);
    await expectReport(/^\[STALE\] tests\/test_parcels.py has unsaved changes/);
  },

  async 'verifies on save, and does not count the skeleton as evidence'() {
    await configure('mutation', false);
    await workspace.saveAll();
    await eventually(() => assert.deepEqual(diagnostics('parcels.py', 'surviving-mutant'), []));
    await expectReport(/^\[UNPROVEN\]/);
    assert.equal(diagnostics('parcels.py', 'uncovered-statement').length, 1);
  },

  async 'saves first, and shows a failing test at its assertion'() {
    await replace('parcels.py', 'return 12', 'return 13');
    await commands.executeCommand('verdict.verifyWorkingTree');
    await expectReport(/^\[UNSAFE\]/);
    await expectUnderlined('tests/test_parcels.py', 'test-failed', 'assert shipping(30) == 12');
  },

  async 'opens the output when a test of the line fails'() {
    const editor = await show('parcels.py');
    editor.selection = new vscode.Selection(5, 8, 5, 8);
    await commands.executeCommand('verdict.runCoveringTests');
    await eventually(() => {
      const page = window.visibleTextEditors.find(({ document }) => document.uri.path === TESTS_PAGE_PATH);
      assert.match(page?.document.getText() ?? '', /assert 13 == 12/);
    });
    await commands.executeCommand('verdict.showReport');
  },

  async 'verifies only the staged changes'() {
    await commands.executeCommand('verdict.verifyStaged');
    await expectReport(/^\[NO CHANGES\] Nothing is staged/);
    await eventually(() => assert.deepEqual(diagnostics('tests/test_parcels.py', 'test-failed'), []));
  },

  async 'creates the test file that a skeleton needs'() {
    write('rates.py', 'RATE = 1\n');
    await replace('parcels.py', 'return 13', 'return 12');
    await commands.executeCommand('verdict.verifyWorkingTree');
    await expectReport(/^\[UNPROVEN\].*rates.py:1/s);
    const { document } = await addSkeleton('rates.py');
    assert.equal(document.uri.path, toUri('tests/test_rates.py').path);
    assert.match(document.getText(), /def test_/);
  },

  async 'goes from finding to finding, across files, and wraps around'() {
    const go = async (command: string) => {
      await commands.executeCommand(command);
      const { document, selection } = window.activeTextEditor ?? assert.fail('An editor must be active.');
      return `${workspace.asRelativePath(document.uri)}:${selection.start.line + 1}`;
    };
    await workspace.saveAll();
    await expectReport(/^\[UNPROVEN\]/);
    (await show('parcels.py')).selection = new vscode.Selection(4, 0, 4, 0);
    assert.equal(await go('verdict.nextFinding'), 'parcels.py:7');
    assert.equal(await go('verdict.nextFinding'), 'rates.py:1');
    assert.equal(await go('verdict.nextFinding'), 'tests/test_parcels.py:10');
    assert.equal(await go('verdict.nextFinding'), 'parcels.py:3');
    assert.equal(await go('verdict.previousFinding'), 'tests/test_parcels.py:10');
  },
};
