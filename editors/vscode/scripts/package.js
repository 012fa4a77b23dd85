// Makes a .vsix for one platform, with the server in it.

import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';
import { parseArgs } from 'node:util';
import { createVSIX } from '@vscode/vsce';
import { build } from 'esbuild';

const USAGE = `npm run package -- [--binary FILE] [--target PLATFORM] [--out FILE]

  --binary FILE      the server to include; by default cargo builds it in release mode
  --target PLATFORM  the platform that FILE is for, such as linux-arm64; by default this one
  --out FILE         where to write; by default ptxlens-PLATFORM.vsix`;

const extension = path.join(import.meta.dirname, '..');
const repository = path.join(extension, '../..');

/** @returns {string} the program's path, wherever cargo is set to put it */
function buildServer() {
  const output = execFileSync(
    'cargo',
    ['build', '--release', '--locked', '--bin', 'ptxlens', '--message-format=json-render-diagnostics'],
    { cwd: repository, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'], maxBuffer: Infinity },
  );
  return output.trim().split('\n').map(line => JSON.parse(line)).findLast(message => message.executable).executable;
}

/**
 * @param {string} folder
 * @param {string} binary
 * @param {string} target
 * @returns {Promise<void>}
 */
async function stage(folder, binary, target) {
  for (const name of ['README.md', 'syntaxes']) {
    fs.cpSync(path.join(extension, name), path.join(folder, name), { recursive: true });
  }
  const manifest = JSON.parse(fs.readFileSync(path.join(extension, 'package.json'), 'utf8'));
  const files = ['bin', 'dist', 'syntaxes', 'LICENSE', 'README.md'];
  fs.writeFileSync(path.join(folder, 'package.json'), JSON.stringify({ ...manifest, files }, null, 2));
  fs.cpSync(path.join(repository, 'LICENSE'), path.join(folder, 'LICENSE'));
  fs.cpSync(path.join(repository, 'server/ptxlens.schema.json'), path.join(folder, 'dist/ptxlens.schema.json'));
  const program = path.join(folder, 'bin', target.startsWith('win32') ? 'ptxlens.exe' : 'ptxlens');
  fs.cpSync(binary, program, { dereference: true });
  fs.chmodSync(program, 0o755);
  await build({
    entryPoints: [path.join(extension, 'src/extension.ts')],
    outfile: path.join(folder, manifest.main),
    bundle: true,
    platform: 'node',
    target: 'node20',
    external: ['vscode'],
  });
}

/** @returns {Promise<void>} */
async function main() {
  const { values } = parseArgs({
    options: { binary: { type: 'string' }, target: { type: 'string' }, out: { type: 'string' }, help: { type: 'boolean' } },
  });
  if (values.help) return console.log(USAGE);
  const host = `${process.platform}-${process.arch}`;
  const { target = host, out = `ptxlens-${target}.vsix` } = values;
  if (target !== host && !values.binary) throw new Error(`--target ${target} needs a --binary built for it`);
  // npm runs scripts in the package's folder, but paths are the caller's.
  const caller = process.env.INIT_CWD ?? '.';
  const binary = values.binary ? path.resolve(caller, values.binary) : buildServer();

  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'ptxlens-vsix-'));
  try {
    await stage(folder, binary, target);
    const packagePath = path.resolve(caller, out);
    await createVSIX({ cwd: folder, packagePath, target, dependencies: false, allowMissingRepository: true });
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

await main().catch(error => {
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
});
