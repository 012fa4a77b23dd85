// The cases share one window, which is slow to start. The first one trusts the workspace.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { after, afterEach, before, test } from 'node:test';
import { eventually, sees, Workbench } from './workbench.js';

const vscode = new Workbench();
const KERNELS = vscode.read('kernels.cu');
const POPC = 'popc.b32 %r3, %r2;';

// Each case that edits a file has its own.
vscode.write('links.cu', KERNELS.replaceAll('\n', '\r\n'));
for (const name of ['stale.cu', 'diff.cu', 'typing.cu']) vscode.write(name, KERNELS);
vscode.write('ptxlens.toml', 'arch = "sm_86"\n');
const planted = vscode.write('bin/ptxlens', '#!/bin/sh\ntouch "$0.ran"\n');
fs.chmodSync(planted, 0o755);
const workspaceSettings = settings => vscode.write('.vscode/settings.json', JSON.stringify(settings));
workspaceSettings({ 'ptxlens.path': planted, 'ptxlens.cudaHome': vscode.project });

before(() => vscode.start());
afterEach(async context => {
  if (context.error && process.env.TEST_SCREENSHOTS) {
    await vscode.page.screenshot({ path: path.join(process.env.TEST_SCREENSHOTS, `${context.name.slice(0, 20)}.png`) });
  }
  await vscode.closeAll();
});
after(() => vscode.stop());

const pinnedHeading = () => vscode.texts('.sticky-widget');

async function preview(name) {
  await vscode.open(name);
  await vscode.clickButton('Open PTX Preview');
  await sees(vscode.pane.text, new RegExp(`^// ptxlens [\\d.]+ · sm_86 · ${name}`));
}

test('vendor tools wait for trust, and the workspace never chooses a program', async () => {
  await vscode.open('kernels.cu');
  await sees(vscode.targetItem, /sm_86/);
  await vscode.run('ptxlens: Preview SASS');
  await sees(vscode.pane.text, /^\/\/ No SASS/);

  await vscode.run('Workspaces: Manage Workspace Trust');
  await vscode.page.getByRole('button', { name: /^Trust/ }).first().click();
  await vscode.page.locator('.workspace-trust-editor.trusted').waitFor();
  await vscode.press('Escape');
  await vscode.closeAll();
  await vscode.open('kernels.cu');
  await vscode.run('ptxlens: Restart Server');
  await eventually(async () => assert.ok((await vscode.targetTooltip()).includes(`${process.env.TEST_CUDA_HOME}/bin/ptxas`)));
  assert.ok(!fs.existsSync(`${planted}.ran`));
});

test('a kernel with faults is mended, hovered, previewed and emitted', async () => {
  await vscode.open('faulty.cu');
  await sees(vscode.problems, /Errors: 1, Warnings: 1$/);
  await sees(() => vscode.source.marked('.squiggly-error'), ['gain = v;']);
  await vscode.source.line('asm volatile').getByText('.shared', { exact: true }).waitFor();
  await vscode.goTo(10, 4);
  await vscode.run('Show or Focus Hover');
  await sees(() => vscode.texts('.monaco-hover'), /space-constant-write/);
  await vscode.press('Escape');
  await vscode.press('Control+Shift+K');
  await sees(vscode.problems, /^Warnings: 1$/);

  await vscode.goTo(9, 52);
  await vscode.press('Control+.');
  await vscode.page.locator('.action-widget .monaco-list-row.focused', { hasText: 'offset in shared memory' }).waitFor();
  await vscode.press('Enter');
  await sees(vscode.problems, /No Problems/);

  await vscode.goTo(3, 30);
  await vscode.run('Show or Focus Hover');
  await sees(() => vscode.texts('.monaco-hover'), /\.visible \.entry rotate\(/);
  // Unhighlighted code would be one span to a line.
  await vscode.page.locator('.monaco-hover .monaco-tokenized-source span').getByText('%tid.x', { exact: true }).waitFor();
  await vscode.press('Escape');

  await vscode.clickButton('Open PTX Preview');
  await sees(vscode.pane.text, /0f40200000/);
  await vscode.replaceLine(10, 'out[threadIdx.x] = v * 7.0f;');
  await vscode.save();
  await sees(vscode.pane.text, /0f40E00000/);
  assert.match(vscode.read('faulty.cu'), /"l"\(__cvta_generic_to_shared\(&ring\[next\]\)\)/);

  await vscode.run('ptxlens: Emit PTX File');
  await sees(vscode.notifications, /faulty\.ptx/);
  assert.match(vscode.read('faulty.ptx'), /0f40E00000/);
  const ptxas = path.join(process.env.TEST_CUDA_HOME, 'bin/ptxas');
  execFileSync(ptxas, ['-arch=sm_86', 'faulty.ptx', '-o', path.join(vscode.home, 'faulty.cubin')], { cwd: vscode.project });
});

async function fix(line, mended) {
  await vscode.goTo(line);
  // VS Code drops the request if diagnostics for the previous edit arrive meanwhile.
  await eventually(async () => {
    await vscode.press('Control+.');
    await vscode.page.locator('.action-widget .monaco-list-row.focused').waitFor({ timeout: 5000 });
  });
  await vscode.press('Enter');
  await sees(vscode.source.text, mended);
}

/** The kernel `rotate` has its name at that place. */
async function hoverPreviewAndEmit(line, column, module) {
  await sees(vscode.problems, /No Problems/);
  await vscode.goTo(line, column);
  await vscode.run('Show or Focus Hover');
  await sees(() => vscode.texts('.monaco-hover'), /\.visible \.entry rotate\(/);
  await vscode.press('Escape');
  await vscode.clickButton('Open PTX Preview');
  await sees(vscode.pane.text, /0f40200000/);
  await vscode.run('ptxlens: Emit PTX File');
  await sees(vscode.notifications, new RegExp(module));
  assert.match(vscode.read(module), /0f40200000/);
}

async function complete(line, typed, name) {
  await vscode.replaceLine(line, typed);
  await vscode.press('Control+Space');
  await vscode.page.locator('.suggest-widget .monaco-list-row.focused', { hasText: name }).waitFor();
  await vscode.press('Enter');
}

test('a Zig kernel is mended, hovered, previewed, emitted, navigated and completed', async () => {
  await vscode.open('older.zig');
  await sees(vscode.problems, /Errors: 1, Warnings: 2$/);
  await fix(5, /callconv\(\.kernel\)/);
  await fix(6, /"mov\.u32 %\[r\], %tid\.x;"/);
  await fix(10, /::: \.\{ \.memory = true \}\);/);
  await hoverPreviewAndEmit(5, 13, 'older.ptx');
  await complete(9, '_ = @workItem', '@workItemId');
  await sees(vscode.source.text, /^_ = @workItemId$/m);
  await vscode.goTo(11, 25);
  await vscode.press('F12');
  await vscode.page.locator('.monaco-editor.focused[data-uri$="/maths.zig"]').waitFor();

  await sees(vscode.targetItem, /sm_86/);
  await vscode.open('host.zig');
  await vscode.page.locator('[id="ptxlens.ptxlens.target"]').waitFor({ state: 'hidden' });
  await sees(vscode.pane.text, /host\.zig has no code for an NVIDIA GPU/);
});

test('an LLVM kernel is mended, hovered, previewed, emitted, navigated and completed', async () => {
  await vscode.open('lanes.ll');
  await sees(vscode.problems, /Errors: 1$/);
  await fix(7, /"mov\.u32 \$0, %laneid;"/);
  await hoverPreviewAndEmit(6, 27, 'lanes.ptx');
  await vscode.goTo(10, 27);
  await vscode.press('F12');
  await sees(() => vscode.texts('[id="status.editor.selection"]'), /Ln 1,/);
  await complete(11, 'store float %lou', '%louder');
  await sees(vscode.source.text, /^store float %louder$/m);
});

test('cursors are linked both ways, through unsaved edits to a CRLF file', async () => {
  await preview('links.cu');
  await vscode.press('Enter');
  await vscode.press('Enter');
  await vscode.goTo(20);
  await sees(vscode.pane.linked, [POPC]);
  assert.match(await vscode.source.locator.getAttribute('class'), /focused/);

  await vscode.pane.line('], %r3;').click();
  await eventually(async () => assert.match((await vscode.source.linked()).join('|'), /^out\[threadIdx\.x\][^|]* = bits;$/));
  await sees(vscode.pane.linked, []);
});

test('broken source leaves the last PTX, marked stale, and a header refreshes it in place', async () => {
  await preview('stale.cu');
  await vscode.replaceLine(2, '#error $(bug) [x](command:x)');
  await vscode.save();
  await sees(vscode.pane.text, /^\/\/ STALE \(ptxlens [\d.]+ · sm_86\): [^]*sqrt\.rn/);
  await sees(vscode.previewItem, /sm_86 \(stale\)/);
  await vscode.run('ptxlens: Emit PTX File');
  await sees(vscode.notifications, /\$\(bug\) \[x\]\(command:x\)/);
  await vscode.replaceLine(2, '// mended');
  await vscode.save();
  await sees(vscode.previewItem, /sm_86$/);

  await vscode.open('scale.cuh');
  await vscode.pane.locator.hover();
  await vscode.page.mouse.wheel(0, 120);
  await eventually(async () => assert.doesNotMatch(await vscode.pane.text(), /Made by/));
  const scrolled = await vscode.pane.text();
  await vscode.replaceLine(2, 'return x * 7.0f;');
  await vscode.save();
  await sees(vscode.pane.text, scrolled.replace('0f40400000', '0f40E00000'));
  assert.match(scrolled, /0f40400000/);
});

test('the diff shows only what changed since the previous save', async () => {
  await preview('diff.cu');
  await vscode.run('ptxlens: Toggle Changes Since the Previous Save');
  await sees(() => vscode.texts('.tab .label-name'), 'diff.cu\nPTX Changes');
  await sees(() => vscode.texts('.editor-group-container.active .tab .label-name'), 'diff.cu');
  await vscode.replaceLine(5, 'value = sqrtf(fabsf(value));');
  await vscode.save();
  await eventually(async () => {
    const added = (await vscode.pane.marked('.line-insert')).join('\n');
    assert.match(added, /abs\.f32/);
    assert.doesNotMatch(added, /st\.global/);
  });
});

test('the target is picked in the status bar, and handed back to the project', async () => {
  await preview('kernels.cu');
  await vscode.goTo(18);
  await sees(pinnedHeading, /· sm_86 ·/);
  await vscode.page.locator('[id="ptxlens.ptxlens.target"]').click();
  await vscode.page.locator('.quick-input-widget input:focus').fill('sm_90a');
  await vscode.choice('sm_90a').click();
  await sees(pinnedHeading, /· sm_90a ·/);
  await sees(vscode.targetItem, /sm_90a/);
  await vscode.run('ptxlens: Choose Target');
  await vscode.choice('Unset').click();
  await sees(pinnedHeading, /· sm_86 ·/);
});

test('a code lens shows its kernel, as PTX or SASS', async () => {
  await vscode.open('kernels.cu');
  await vscode.page.locator('.codelens-decoration a').last().click();
  await sees(vscode.pane.text, /kernels\.cu: last\n[^]*popc/);
  await vscode.run('ptxlens: Preview SASS');
  await sees(vscode.pane.text, /kernels\.cu: last\n/);
  await sees(() => vscode.pane.locator.locator('..').getAttribute('data-mode-id'), 'nvsass');
  await vscode.goTo(18);
  await sees(vscode.pane.text, /POPC/);
});

test('the function under the cursor is followed, as it is typed', async () => {
  workspaceSettings({ 'ptxlens.preview.refresh': 'onType', 'ptxlens.preview.scope': 'function', 'ptxlens.arch': 'sm_89' });
  await vscode.open('typing.cu');
  await sees(vscode.targetItem, /sm_89/);
  await vscode.clickButton('Open PTX Preview');
  await sees(vscode.pane.text, /Put the cursor in a device function/);
  await vscode.goTo(5);
  await sees(vscode.pane.text, /typing\.cu: first/);
  await vscode.replaceLine(18, 'bits = __brev(bits);');
  await sees(vscode.pane.text, /typing\.cu: last[^]*brev\.b32/);
  workspaceSettings({});
  await sees(vscode.targetItem, /sm_86/);
});

test('an untitled document is checked and previewed', async () => {
  await vscode.run('File: New Untitled Text File');
  await vscode.run('Change Language Mode');
  await vscode.page.locator('.quick-input-widget input:focus[placeholder*="Language"]').fill('CUDA');
  await vscode.choice('CUDA C++').click();
  await vscode.clickButton('Open PTX Preview');
  await vscode.source.locator.click();
  await vscode.page.keyboard.insertText('__global__ void k(int *p) { *p = 42; }');
  await sees(vscode.pane.text, /st\.global.*, 42;/);
});

test('a missing program is explained, and the server comes back with the setting', async () => {
  await preview('kernels.cu');
  vscode.configureMachine({ 'ptxlens.path': path.join(vscode.home, 'missing') });
  await sees(vscode.notifications, /ptxlens\.path names .*missing, which is not a program/);
  await sees(vscode.previewItem, /stale/);
  vscode.configureMachine({});
  await sees(vscode.previewItem, /sm_86$/);
});
