import { ConfigurationTarget, extensions, workspace, type WorkspaceConfiguration } from 'vscode';
import { contributes } from '../package.json';

/** The keys of ptxlens.toml. One that is empty is not sent, which leaves the choice to that file. */
const PROJECT_KEYS = keysOf('Compiler');
const EDITOR_KEYS = keysOf('Editor');

export function configuration(): WorkspaceConfiguration {
  return workspace.getConfiguration('ptxlens');
}

export function serverSettings(): Record<string, unknown> {
  const all = configuration();
  const chosen = [
    ...PROJECT_KEYS.filter(key => !isEmpty(all.get(key))),
    ...EDITOR_KEYS.filter(key => all.get(key) !== all.inspect(key)?.defaultValue),
  ];
  const settings = Object.fromEntries(chosen.map(key => [kebabCase(key), all.get<unknown>(key)]));
  if (runsZls()) settings.zls ??= true;
  return workspace.isTrusted ? settings : { ...settings, 'vendor-tools': false };
}

function runsZls(): boolean {
  return !!extensions.getExtension('ziglang.vscode-zig') && workspace.getConfiguration('zig').get('zls.enabled') === 'on';
}

/** Records the target for this workspace, or for the user if none is open. `undefined` leaves it to the project. */
export async function setTarget(target: string | undefined): Promise<void> {
  const all = configuration();
  if (!workspace.workspaceFolders?.length) return all.update('arch', target, ConfigurationTarget.Global);
  const unset = all.inspect('arch')?.globalValue ? '' : undefined;
  return all.update('arch', target ?? unset, ConfigurationTarget.Workspace);
}

function keysOf(title: string): string[] {
  const sections = contributes.configuration.filter(section => section.title === title);
  return sections.flatMap(section => Object.keys(section.properties)).map(name => name.replace('ptxlens.', ''));
}

function isEmpty(value: unknown): boolean {
  return value === undefined || value === null || value === '' || (typeof value === 'object' && !Object.keys(value).length);
}

function kebabCase(key: string): string {
  return key.replace(/[A-Z]/g, letter => `-${letter.toLowerCase()}`);
}
