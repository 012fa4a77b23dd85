// The preview's read-only documents, and the tab that shows them.

import * as vscode from 'vscode';
import type { View } from '../protocol.ts';

const SCHEME = 'ptxlens';
export const PANE_URI = vscode.Uri.from({ scheme: SCHEME, path: '/PTX Preview' });
const PREVIOUS_URI = vscode.Uri.from({ scheme: SCHEME, path: '/Previous Save' });
const LANGUAGES: Record<View, string> = { ptx: 'ptx', sass: 'nvsass' };
const LEGEND = new vscode.SemanticTokensLegend(['comment']);

/** The heading goes above the listing. */
export const HEADING_LINES = 1;

export function isPane(document: vscode.TextDocument): boolean {
  return document.uri.scheme === SCHEME && document.uri.path === PANE_URI.path;
}

export function paneEditors(): vscode.TextEditor[] {
  return vscode.window.visibleTextEditors.filter(editor => isPane(editor.document));
}

export function paneTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap(group => group.tabs).filter(({ input }) =>
    (input instanceof vscode.TabInputText && input.uri.scheme === SCHEME) ||
    (input instanceof vscode.TabInputTextDiff && input.modified.scheme === SCHEME));
}

export function isDiff(tab: vscode.Tab): boolean {
  return tab.input instanceof vscode.TabInputTextDiff;
}

export class Pane implements vscode.TextDocumentContentProvider {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly texts = new Map<string, string>();
  private view: View = 'ptx';

  constructor(subscriptions: vscode.Disposable[]) {
    subscriptions.push(
      this.changed,
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
      vscode.workspace.onDidOpenTextDocument(() => this.setLanguages()),
      vscode.languages.registerDocumentSymbolProvider({ scheme: SCHEME }, { provideDocumentSymbols: outline }),
      vscode.languages.registerDocumentSemanticTokensProvider({ scheme: SCHEME }, { provideDocumentSemanticTokens: headingToken }, LEGEND),
    );
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.texts.get(uri.path) ?? '';
  }

  /** Opens the pane beside the source, or turns it into a diff or back. */
  async open(asDiff: boolean): Promise<void> {
    const [existing] = paneTabs();
    const options = {
      viewColumn: existing?.group.viewColumn ?? vscode.ViewColumn.Beside, preserveFocus: true, preview: false,
    };
    const active = vscode.window.activeTextEditor;
    if (asDiff) {
      await vscode.commands.executeCommand('vscode.diff', PREVIOUS_URI, PANE_URI, 'PTX Changes', options);
      // A diff makes its group the active one, whatever `preserveFocus` says.
      if (active?.viewColumn && !isPane(active.document)) await vscode.window.showTextDocument(active.document, active.viewColumn);
    } else {
      await vscode.window.showTextDocument(PANE_URI, options);
    }
    await vscode.window.tabGroups.close(paneTabs().filter(tab => isDiff(tab) !== asDiff), true);
  }

  show(view: View, text: string, previousText: string): void {
    this.view = view;
    this.setText(PANE_URI, text);
    this.setText(PREVIOUS_URI, previousText);
    this.setLanguages();
  }

  private setText(uri: vscode.Uri, text: string): void {
    if (this.texts.get(uri.path) === text) return;
    this.texts.set(uri.path, text);
    this.changed.fire(uri);
  }

  private setLanguages(): void {
    for (const document of vscode.workspace.textDocuments) {
      if (document.uri.scheme === SCHEME && document.languageId !== LANGUAGES[this.view]) {
        void vscode.languages.setTextDocumentLanguage(document, LANGUAGES[this.view]);
      }
    }
  }
}

/** The heading holds the functions, so sticky scroll keeps it and the current function's name in sight. */
function outline(document: vscode.TextDocument): vscode.DocumentSymbol[] {
  const lines = document.getText().split('\n');
  const symbol = (name: string, kind: vscode.SymbolKind, first: number, last: number): vscode.DocumentSymbol =>
    new vscode.DocumentSymbol(name, '', kind, new vscode.Range(first, 0, last, 1), new vscode.Range(first, 0, first, 0));
  const starts = lines.flatMap((text, line) => {
    const name = /^(?:(?:\.visible |\.weak )?\.(?:entry|func) +(?:\([^)]*\) *)?|\.text\.)([\w$]+)/.exec(text)?.[1];
    return name ? [{ name, line }] : [];
  });
  const root = symbol(lines[0]?.slice('// '.length) || 'Preview', vscode.SymbolKind.Module, 0, lines.length - 1);
  root.children = starts.map(({ name, line }, index) =>
    symbol(name, vscode.SymbolKind.Function, line, (starts[index + 1]?.line ?? lines.length) - 1));
  return [root];
}

/** Sticky scroll redraws a line only when its tokens are set, and the grammar's are the same for any heading. */
function headingToken(document: vscode.TextDocument): vscode.SemanticTokens {
  const builder = new vscode.SemanticTokensBuilder(LEGEND);
  builder.push(document.lineAt(0).range, 'comment');
  return builder.build();
}
