// The target in the status bar, and its picker.

import * as vscode from 'vscode';
import { isServed } from './languages.ts';
import type { Status } from './protocol.ts';
import type { Server } from './server.ts';
import { setTarget } from './settings.ts';
import { reasonOf } from './text.ts';

export class TargetItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem('target', vscode.StatusBarAlignment.Right, 101);
  private readonly server: Server;
  private latestUpdate = 0;

  constructor(server: Server) {
    this.server = server;
    this.item.name = 'ptxlens Target';
  }

  /** Shows the target of `document`, or nothing if it is not ours or has no code for the GPU. */
  async update(document: vscode.TextDocument | undefined): Promise<void> {
    const update = ++this.latestUpdate;
    if (!document || !isServed(document)) return this.item.hide();
    const look = await this.server.status(document.uri).then(
      status => !status.isForHost && { text: `$(chip) ${status.target}`, tooltip: describe(status), command: 'ptxlens.pickTarget' },
      (error: unknown) => ({
        text: '$(error) ptxlens', tooltip: `${reasonOf(error)}\nClick to restart the server.`, command: 'ptxlens.restart',
      }),
    );
    if (update !== this.latestUpdate) return;
    if (look) Object.assign(this.item, look).show();
    else this.item.hide();
    await vscode.commands.executeCommand('setContext', 'ptxlens.isForHost', !look);
  }

  dispose(): void {
    this.item.dispose();
  }
}

export async function pickTarget(server: Server, uri: vscode.Uri | undefined): Promise<void> {
  const status = await server.status(uri);
  const items: (vscode.QuickPickItem & { target?: string })[] = status.targets.toReversed().map(target => ({
    label: target, target, description: target === status.target ? `current, ${origin(status)}` : undefined,
  }));
  if (status.targetSource === 'editor') {
    items.unshift({ label: 'Unset', description: 'leave it to ptxlens.toml or compile_commands.json' });
  }
  const picked = await vscode.window.showQuickPick(items, {
    placeHolder: `The GPU to compile for (now ${status.target}, ${origin(status)})`,
  });
  if (picked) await setTarget(picked.target);
}

function origin({ targetSource }: Status): string {
  if (targetSource === 'default') return 'the default';
  return `from ${targetSource === 'editor' ? 'your settings' : targetSource}`;
}

function describe(status: Status): string {
  return [
    `Target ${status.target}, ${origin(status)}. Click to change it.`,
    `ptxlens ${status.version}, backend ${status.backend}`,
    ...Object.entries(status.tools).map(([name, path]) => `${name}: ${path ?? 'not available'}`),
  ].join('\n');
}
