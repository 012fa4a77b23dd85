// Says who made the preview's text, and whether it is stale, in places that do not scroll away.

import * as vscode from 'vscode';
import { withoutIcons } from '../text.ts';
import { HEADING_LINES, PANE_URI, paneEditors } from './pane.ts';

export interface Condition {
  /** The compiler and target, if there is a listing. */
  maker?: string;
  failure?: string;
  busy: boolean;
}

const WARNING = new vscode.ThemeColor('editorWarning.foreground');

export class Marks implements vscode.FileDecorationProvider {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChangeFileDecorations = this.changed.event;
  private readonly item = vscode.window.createStatusBarItem('preview', vscode.StatusBarAlignment.Right, 102);
  private readonly dimmed = vscode.window.createTextEditorDecorationType({ opacity: '0.45' });
  private readonly warning = vscode.window.createTextEditorDecorationType({ color: WARNING, fontWeight: 'bold' });
  private failure: string | undefined;

  constructor(subscriptions: vscode.Disposable[]) {
    this.item.name = 'ptxlens Preview';
    this.item.command = 'ptxlens.showPreview';
    subscriptions.push(this.changed, this.item, this.dimmed, this.warning, vscode.window.registerFileDecorationProvider(this));
  }

  provideFileDecoration(uri: vscode.Uri): vscode.FileDecoration | undefined {
    return this.failure && uri.scheme === PANE_URI.scheme ? new vscode.FileDecoration('!', this.failure, WARNING) : undefined;
  }

  show({ maker, failure, busy }: Condition): void {
    const icon = busy ? 'loading~spin' : failure ? 'warning' : 'open-preview';
    this.item.text = `$(${icon}) ${withoutIcons(maker ? `${maker}${failure ? ' (stale)' : ''}` : 'No preview')}`;
    this.item.tooltip = failure ?? 'The compiler and target that made the preview';
    this.item.backgroundColor = failure ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
    this.item.show();
    for (const editor of paneEditors()) {
      const listing = new vscode.Range(HEADING_LINES, 0, editor.document.lineCount, 0);
      editor.setDecorations(this.warning, failure ? [editor.document.lineAt(0).range] : []);
      editor.setDecorations(this.dimmed, failure && maker ? [listing] : []);
    }
    if (failure !== this.failure) {
      this.failure = failure;
      this.changed.fire(PANE_URI);
    }
  }

  hide(): void {
    this.item.hide();
  }
}
