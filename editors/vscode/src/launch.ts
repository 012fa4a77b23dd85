// Which program is the server, and its environment. Nothing that a workspace holds may decide either.

import * as fs from 'node:fs';
import * as os from 'node:os';
import * as path from 'node:path';

const PROGRAM = process.platform === 'win32' ? 'ptxlens.exe' : 'ptxlens';

export interface Surroundings {
  /** The machine-scoped settings; empty if unset. */
  configuredPath: string;
  cudaHome: string;
  zigPath: string;
  llcPath: string;
  bundledFolder: string;
  workspaceFolders: string[];
  environment: NodeJS.ProcessEnv;
}

export interface Launch {
  command: string;
  env: NodeJS.ProcessEnv;
  cwd: string;
}

/** Throws, with a message for the user, if there is no server to run. */
export function planLaunch(surroundings: Surroundings): Launch {
  const env = { ...surroundings.environment };
  // Windows spells it `Path`.
  const pathKey = Object.keys(env).find(key => key.toUpperCase() === 'PATH') ?? 'PATH';
  const folders = (env[pathKey] ?? '').split(path.delimiter).filter(folder => path.isAbsolute(folder));
  const command = findServer(surroundings, folders);
  if (surroundings.cudaHome) {
    env.CUDA_HOME = absolute('ptxlens.cudaHome', surroundings.cudaHome);
    // The chosen toolkit goes before any other on PATH.
    folders.unshift(path.join(env.CUDA_HOME, 'bin'));
  }
  if (surroundings.zigPath) env.PTXLENS_ZIG = absolute('ptxlens.zigPath', surroundings.zigPath);
  if (surroundings.llcPath) env.PTXLENS_LLC = absolute('ptxlens.llcPath', surroundings.llcPath);
  env[pathKey] = folders.join(path.delimiter);
  return { command, env, cwd: os.homedir() };
}

function findServer({ configuredPath, bundledFolder, workspaceFolders }: Surroundings, searchPath: string[]): string {
  if (configuredPath) {
    const configured = absolute('ptxlens.path', configuredPath);
    if (!isExecutable(configured)) throw new Error(`The setting ptxlens.path names ${configured}, which is not a program.`);
    return configured;
  }
  const bundled = path.join(bundledFolder, PROGRAM);
  if (fs.existsSync(bundled)) {
    // A package made on Windows records no permissions.
    if (!isExecutable(bundled)) fs.chmodSync(bundled, 0o755);
    return bundled;
  }
  const found = searchPath
    .map(folder => path.join(folder, PROGRAM))
    .find(file => isExecutable(file) && !workspaceFolders.some(folder => isInside(file, folder)));
  if (!found) {
    throw new Error('The ptxlens program was not found. Put it on PATH, outside the workspace, or set ptxlens.path.');
  }
  return found;
}

function absolute(setting: string, value: string): string {
  const expanded = value.replace(/^~(?=[\\/])/, () => os.homedir());
  if (!path.isAbsolute(expanded)) throw new Error(`The setting ${setting} must be an absolute path, but is ${value}.`);
  return expanded;
}

function isExecutable(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

/** By name, or after following links. */
function isInside(file: string, folder: string): boolean {
  const holds = (outer: string, inner: string): boolean => {
    const relative = path.relative(outer, inner);
    return relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative);
  };
  return holds(folder, file) || (fs.existsSync(folder) && holds(fs.realpathSync(folder), fs.realpathSync(file)));
}
