// Starts VS Code in a browser: code-server on a loopback port, driven through Chromium.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Page } from 'playwright-core';
import { launchBrowser } from './browser';

export interface Workbench {
  page: Page;
  /** `host:port`, which is also the authority of a `vscode-remote` URI. */
  host: string;
  open(query: Record<string, string>): Promise<void>;
  close(): Promise<void>;
}

const SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.colorTheme': 'Default Dark Modern',
  'workbench.tips.enabled': false,
  'workbench.reduceMotion': 'on',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'chat.disableAIFeatures': true,
  'editor.minimap.enabled': false,
  'files.autoSave': 'off',
  'git.openRepositoryInParentFolders': 'never',
  'extensions.ignoreRecommendations': true,
  'security.workspace.trust.startupPrompt': 'never',
};

const SERVER_FLAGS = [
  '--bind-addr=127.0.0.1:0',
  '--auth=none',
  '--disable-telemetry',
  '--disable-update-check',
  '--disable-getting-started-override',
  '--disable-proxy',
];

interface WorkbenchOptions {
  vsix?: string;
  /** The folder of an extension to have installed. */
  unpacked?: string;
  askForTrust?: boolean;
}

export async function startWorkbench(options: WorkbenchOptions): Promise<Workbench> {
  const executable = process.env.CODE_SERVER;
  if (!executable) throw new Error('Set CODE_SERVER to the path of code-server.');

  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'verdict-workbench-'));
  fs.mkdirSync(path.join(home, 'data/User'), { recursive: true });
  fs.writeFileSync(path.join(home, 'data/User/settings.json'), JSON.stringify(SETTINGS));
  const folderFlags = [
    '--config',
    path.join(home, 'config.yaml'),
    '--user-data-dir',
    path.join(home, 'data'),
    '--extensions-dir',
    path.join(home, 'extensions'),
  ];
  // npm puts this checkout's own jest and vitest on PATH.
  const userPath = (process.env.PATH ?? '')
    .split(path.delimiter)
    .filter((folder) => !folder.endsWith('.bin'));
  const env = {
    ...process.env,
    HOME: home,
    VERDICT_CACHE_DIR: path.join(home, 'cache'),
    EXTENSIONS_GALLERY: '{}',
    // code-server needs the Node that is installed beside it.
    PATH: [path.dirname(executable), ...userPath].join(path.delimiter),
    // VS Code's terminals set this, and it would send the command to that window.
    VSCODE_IPC_HOOK_CLI: undefined,
  };
  if (options.unpacked) {
    fs.cpSync(options.unpacked, path.join(home, 'extensions/unpacked'), { recursive: true });
  }
  if (options.vsix) execFileSync(executable, [...folderFlags, '--install-extension', options.vsix], { env });

  const browser = await launchBrowser();
  const trust = options.askForTrust ? [] : ['--disable-workspace-trust'];
  const server = spawn(executable, [...folderFlags, ...SERVER_FLAGS, ...trust], { env, detached: true });
  const ended = once(server, 'exit');
  const close = async () => {
    await browser.close();
    if (server.pid && server.exitCode === null) process.kill(-server.pid, 'SIGKILL');
    await ended;
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  };

  try {
    const host = await new Promise<string>((resolve, reject) => {
      let output = '';
      const read = (chunk: Buffer) => {
        output += chunk.toString();
        const address = /listening on http:\/\/([\d.:]+)\//.exec(output)?.[1];
        if (address) resolve(address);
      };
      server.stdout.on('data', read);
      server.stderr.on('data', read);
      ended.then(() => reject(new Error(`code-server ended:\n${output}`)), reject);
    });
    const page = await browser.newPage({ viewport: { width: 1200, height: 700 } });
    page.setDefaultTimeout(90_000);
    const open = async (query: Record<string, string>) => {
      await page.goto(`http://${host}/?${new URLSearchParams(query)}`);
      await page.locator('.monaco-workbench .statusbar').waitFor();
    };
    return { page, host, open, close };
  } catch (error) {
    await close();
    throw error;
  }
}
