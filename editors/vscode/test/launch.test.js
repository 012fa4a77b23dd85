import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { after, test } from 'node:test';
import { planLaunch } from '../src/launch.ts';

const root = fs.mkdtempSync(path.join(os.tmpdir(), 'ptxlens-launch-'));
const at = name => path.join(root, name);
after(() => fs.rmSync(root, { recursive: true }));

for (const folder of ['project', 'project/bin', 'project-tools', 'bundled']) {
  fs.mkdirSync(at(folder));
  fs.writeFileSync(at(`${folder}/ptxlens`), '', { mode: folder === 'bundled' ? 0o644 : 0o755 });
}
fs.symlinkSync(at('project/bin'), at('link'));
process.chdir(at('project'));

const plan = (searchPath, changes) => planLaunch({
  configuredPath: '', cudaHome: '', bundledFolder: at('none'), workspaceFolders: [at('project')],
  environment: { PATH: searchPath.join(path.delimiter) }, ...changes,
});

test('a program in the workspace or the working folder is passed over', () => {
  const untrusted = ['', '.', 'bin', at('project/bin'), at('link')];
  assert.throws(() => plan(untrusted), /was not found/);
  assert.equal(plan([...untrusted, at('project-tools')]).command, at('project-tools/ptxlens'));
});

test('relative settings are refused', () => {
  assert.throws(() => plan([], { configuredPath: 'bin/ptxlens' }), /ptxlens\.path must be an absolute path/);
  assert.throws(() => plan([at('project-tools')], { cudaHome: '.' }), /ptxlens\.cudaHome must be an absolute path/);
});

test('the setting goes before the bundled program, which is made executable and goes before PATH', () => {
  const bundledFolder = at('bundled');
  const configuredPath = at('project-tools/ptxlens');
  assert.equal(plan([], { bundledFolder, configuredPath }).command, configuredPath);
  assert.equal(plan([at('project-tools')], { bundledFolder }).command, at('bundled/ptxlens'));
  fs.accessSync(at('bundled/ptxlens'), fs.constants.X_OK);
});

test('the server is told of the chosen zig and llc', () => {
  const { env } = plan([at('project-tools')], { zigPath: at('z'), llcPath: at('l') });
  assert.deepEqual([env.PTXLENS_ZIG, env.PTXLENS_LLC], [at('z'), at('l')]);
  assert.throws(() => plan([at('project-tools')], { zigPath: 'bin/zig' }), /ptxlens\.zigPath must be an absolute path/);
});

test('the server gets the chosen toolkit first, and no relative folders', () => {
  assert.deepEqual(plan(['.', at('project-tools')], { cudaHome: at('cuda') }).env, {
    CUDA_HOME: at('cuda'), PATH: [at('cuda/bin'), at('project-tools')].join(path.delimiter),
  });
});
