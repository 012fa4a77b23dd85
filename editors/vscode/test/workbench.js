// A real VS Code (code-server, shown in Chromium) with the packaged extension, driven as a user would drive it.
// editors/check sets the environment.

import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { chromium } from 'playwright-core';

const EXTENSION = path.join(import.meta.dirname, '..');
// Only reached by a failure.
const PATIENCE_MS = Number(process.env.TEST_PATIENCE_MS ?? 90_000);
const ATTEMPT = { timeout: 10_000 };

const SETTINGS = {
  'chat.disableAIFeatures': true,
  'editor.autoClosingBrackets': 'never',
  'editor.autoClosingQuotes': 'never',
  'editor.autoIndent': 'none',
  'editor.minimap.enabled': false,
  'editor.quickSuggestions': { other: 'off' },
  'editor.suggestOnTriggerCharacters': false,
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'files.autoSave': 'off',
  'git.enabled': false,
  'security.workspace.trust.banner': 'never',
  'security.workspace.trust.startupPrompt': 'never',
  'telemetry.telemetryLevel': 'off',
  'workbench.colorTheme': 'Dark Modern',
  'workbench.editor.enablePreview': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
};

/** Tries `check` until it stops throwing. */
export async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await setTimeout(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** Waits until what `read` gives matches the pattern, or equals the value. */
export function sees(read, expected) {
  return eventually(async () => (expected instanceof RegExp ? assert.match : assert.deepEqual)(await read(), expected));
}

const plain = texts => texts.join('\n').replaceAll('\u00a0', ' ').replaceAll('\u200b', '');

/** One text editor on the screen. It has only the lines that are in sight. */
class Editor {
  constructor(locator) {
    this.locator = locator;
  }

  /** Each line, with whether something that matches `selector` is drawn behind it. */
  async rows(selector) {
    const rows = await this.locator.evaluate((editor, selector) => {
      const marked = [...editor.querySelectorAll(`.view-overlays > div:has(${selector})`)].map(row => row.style.top);
      return [...editor.querySelectorAll('.lines-content > .view-lines > .view-line')]
        .sort((a, b) => parseFloat(a.style.top) - parseFloat(b.style.top))
        .map(row => ({ text: row.textContent, marked: marked.includes(row.style.top) }));
    }, selector);
    return rows.map(({ text, marked }) => ({ text: plain([text]).trim(), marked }));
  }

  text = async () => (await this.rows('*')).map(row => row.text).join('\n');
  marked = async selector => (await this.rows(selector)).filter(row => row.marked).map(row => row.text);
  linked = () => this.marked('[class*="TextEditorDecorationType"]');
  line = text => this.locator.locator('.lines-content > .view-lines > .view-line', { hasText: text }).first();
}

export class Workbench {
  home = fs.mkdtempSync(path.join(os.tmpdir(), 'ptxlens-vscode-'));
  project = path.join(this.home, 'mes données');

  constructor() {
    fs.cpSync(path.join(EXTENSION, '../fixtures'), this.project, { recursive: true });
  }

  write(name, text) {
    const file = path.resolve(this.project, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
    return file;
  }

  read = name => fs.readFileSync(path.join(this.project, name), 'utf8');

  configureMachine(settings) {
    this.write('../data/Machine/settings.json', JSON.stringify({ 'ptxlens.cudaHome': process.env.TEST_CUDA_HOME, ...settings }));
  }

  async start({ settings, viewport = { width: 1500, height: 800 }, deviceScaleFactor } = {}) {
    this.write('../data/User/settings.json', JSON.stringify({ ...SETTINGS, ...settings }));
    this.configureMachine({});
    const address = await this.startServer();
    const executablePath = process.env.PATH.split(path.delimiter).map(folder => path.join(folder, 'chromium')).find(fs.existsSync);
    assert.ok(executablePath, 'chromium is not on PATH');
    this.browser = await chromium.launch({
      executablePath,
      args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
    });
    this.page = await this.browser.newPage({ viewport, deviceScaleFactor });
    this.page.setDefaultTimeout(PATIENCE_MS);
    this.source = new Editor(this.page.locator('.editor-instance .monaco-editor[data-uri]:not([data-uri^="ptxlens"])').first());
    this.pane = new Editor(this.page.locator('.editor-instance .monaco-editor[data-uri^="ptxlens:/PTX"]'));
    await this.page.goto(`${address}?folder=${encodeURIComponent(this.project)}`);
    await this.page.locator('.explorer-folders-view .monaco-list-row').first().waitFor();
  }

  async startServer() {
    const vsix = path.join(this.home, 'ptxlens.vsix');
    execFileSync('npm', ['run', 'package', '--', '--binary', process.env.TEST_SERVER, '--out', vsix], { cwd: EXTENSION });
    const env = { ...process.env, EXTENSIONS_GALLERY: '{}', XDG_CONFIG_HOME: this.home, XDG_DATA_HOME: this.home, XDG_CACHE_HOME: this.home };
    // These would tie it to a VS Code whose terminal runs the tests.
    for (const name of Object.keys(env).filter(name => /^(VSCODE_|CODE_SERVER_|PORT$)/.test(name))) delete env[name];
    const program = [
      path.join(process.env.TEST_CODE_SERVER, 'out/node/entry.js'),
      '--user-data-dir', path.join(this.home, 'data'), '--extensions-dir', path.join(this.home, 'extensions'),
    ];
    execFileSync(process.execPath, [...program, '--install-extension', vsix], { env });
    const flags = ['--auth', 'none', '--bind-addr', '127.0.0.1:0', '--disable-telemetry', '--disable-update-check', '--disable-proxy'];
    // In a process group of its own, which takes the extension host with it.
    this.server = spawn(process.execPath, [...program, ...flags], { env, detached: true, stdio: ['ignore', 'pipe', 'ignore'] });
    process.once('exit', () => this.killServer());
    for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));
    let address;
    createInterface(this.server.stdout).on('line', line => (address ??= /listening on (http:\S+)/.exec(line)?.[1]));
    return eventually(() => address ?? assert.fail('code-server did not start'));
  }

  killServer() {
    if (this.server?.exitCode === null && !this.server.signalCode) process.kill(-this.server.pid, 'SIGKILL');
  }

  async stop() {
    await this.browser?.close();
    const exited = this.server?.exitCode === null && once(this.server, 'exit');
    this.killServer();
    await exited;
    fs.rmSync(this.home, { recursive: true, maxRetries: 5 });
  }

  texts = async selector => plain(await this.page.locator(selector).allTextContents());
  notifications = () => this.texts('.notification-list-item-message');
  targetItem = () => this.texts('[id="ptxlens.ptxlens.target"]');
  targetTooltip = () => this.page.locator('[id="ptxlens.ptxlens.target"]').getAttribute('aria-label');
  previewItem = () => this.texts('[id="ptxlens.ptxlens.preview"]');
  problems = () => this.page.locator('[id="status.problems"]').getAttribute('aria-label');
  press = keys => this.page.keyboard.press(keys);
  type = text => this.page.keyboard.type(text);

  choice = label => this.page.locator('.quick-input-widget .monaco-list-row .label-name').getByText(label, { exact: true }).first();

  /** It is opened until it offers `row`: it lists only what applies as it opens, and closes if an editor takes the focus. */
  async useQuickInput(text, row) {
    await eventually(async () => {
      try {
        await this.press('F1');
        await this.page.locator('.quick-input-widget input:focus').fill(text, ATTEMPT);
        await row.click(ATTEMPT);
      } catch (error) {
        await this.press('Escape');
        throw error;
      }
    });
  }

  run = title => this.useQuickInput(`>${title}`, this.choice(title));

  async open(name) {
    await this.page.locator('.explorer-folders-view .monaco-list-row').getByText(name, { exact: true }).dblclick();
    await this.page.locator(`.monaco-editor.focused[data-uri$="/${name}"]`).waitFor();
  }

  async goTo(line, column = 1) {
    await this.useQuickInput(`:${line}:${column}`, this.page.locator('.quick-input-widget .monaco-list-row', { hasText: `line ${line}` }));
    await sees(() => this.texts('[id="status.editor.selection"]'), new RegExp(`Ln ${line},`));
  }

  async replaceLine(line, text) {
    await this.goTo(line);
    await this.press('Shift+End');
    await this.page.keyboard.insertText(text);
  }

  async save() {
    await this.press('Control+S');
    await this.page.locator('.editor-group-container.active .tab.active:not(.dirty)').waitFor();
  }

  clickButton = label => this.page.locator(`.editor-actions .action-label[aria-label^="${label}"]`).click();

  async closeAll() {
    await this.press('Escape');
    while (await this.page.locator('.tab.dirty').count()) {
      const tabs = await this.page.locator('.tab').count();
      await this.page.locator('.tab.dirty').first().click();
      await this.page.locator('.editor-group-container:has(.tab.dirty.active) .monaco-editor.focused').waitFor();
      await this.run('View: Revert and Close Editor');
      await sees(() => this.page.locator('.tab').count(), tabs - 1);
    }
    await this.run('View: Close All Editor Groups');
    await sees(() => this.page.locator('.tab').count(), 0);
  }
}
