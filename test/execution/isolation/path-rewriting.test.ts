// Tests how paths are rewritten in output and in commands, in each system's notation.
import { describe, expect, test } from 'vitest';
import { formatCommand } from '../../../server/src/execution/process/format-command';
import { replaceFolder, stripFolder } from '../../../server/src/execution/isolation/folder-paths';

describe("the copy's folder is removed from output", () => {
  test.each([
    String.raw`C:\RUNNER~1\my shöp\a.js`,
    String.raw`c:\\RUNNER~1\\my shöp\\a.js`,
    'C:/RUNNER~1/my shöp/a.js',
    'file:///C:/RUNNER~1/my shöp/a.js',
    'file:///C:/RUNNER%7E1/my%20sh%C3%B6p/a.js',
    'file:///c%3A/RUNNER~1/my%20sh%c3%b6p/a.js',
  ])('on Windows: %s', (file) => {
    expect(stripFolder(`at (${file}:1:2)`, String.raw`C:\RUNNER~1\my shöp`, 'win32')).toBe('at (a.js:1:2)');
  });

  test('on other systems, where case matters', () => {
    const text = '/c/100% (a)/a.js file:///c/100%25%20(a)/b.js /C/100% (a)/c.js /c/100% (a)2/d.js';
    expect(stripFolder(text, '/c/100% (a)', 'darwin')).toBe('a.js b.js /C/100% (a)/c.js /c/100% (a)2/d.js');
  });
});

test.each([
  [String.raw`cd c:\work\shop && x`, String.raw`cd D:\copy\shop && x`],
  ['pytest C:/work/shop/tests', 'pytest D:/copy/shop/tests'],
  [String.raw`--require "C:\\work\\shop\\a.js"`, String.raw`--require "D:\\copy\\shop\\a.js"`],
  ['--import file:///C:/work/shop/a.js', '--import file:///D:/copy/shop/a.js'],
  [String.raw`C:\work\shop-tools\x`, String.raw`C:\work\shop-tools\x`],
])("on Windows, %s does not lead into the user's tree", (command, redirected) => {
  expect(replaceFolder(command, String.raw`C:\work\shop`, String.raw`D:\copy\shop`, 'win32')).toBe(
    redirected,
  );
});

test.each([
  ['win32', [String.raw`C:\venv\python.exe`, '-m', 'pip'], String.raw`C:\venv\python.exe -m pip`],
  ['win32', [String.raw`C:\Jo's $app\python.exe`, '-m'], String.raw`& 'C:\Jo''s $app\python.exe' -m`],
  ['win32', ['uv', String.raw`C:\my app\python.exe`], String.raw`uv 'C:\my app\python.exe'`],
  ['darwin', ['/my app/python', '-m'], "'/my app/python' -m"],
  ['linux', ['pip', 'install', 'flask>=3,<4'], "pip install 'flask>=3,<4'"],
] as const)('a command is quoted for pasting on %s: %j', (platform, argv, command) => {
  expect(formatCommand([...argv], platform)).toBe(command);
});
