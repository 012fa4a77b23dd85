import * as vscode from 'vscode';
import type { Position } from 'vscode-languageclient';
import { COMPILED_LANGUAGES, isCompiled, isServed } from './languages.ts';
import { isPane } from './preview/pane.ts';
import { type Choice, Preview } from './preview/preview.ts';
import { Server } from './server.ts';
import { pickTarget, TargetItem } from './target.ts';
import { reasonOf, withoutLinks } from './text.ts';

let stopServer: (() => Promise<void>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = new Server(context);
  stopServer = () => server.stop();
  const preview = new Preview(server, context.subscriptions);
  const targetItem = new TargetItem(server);

  /** The document in focus, where the preview stands for its source. */
  const current = (): vscode.TextDocument | undefined => {
    const document = vscode.window.activeTextEditor?.document;
    return document && isPane(document) ? preview.source : document;
  };
  const source = (): vscode.TextDocument => {
    const document = [current(), preview.source].find(document => document && isCompiled(document));
    if (!document) throw new Error('Open a CUDA, Zig or LLVM IR file first.');
    return document;
  };
  const show = (choice: Choice): Promise<void> => preview.open(source(), choice);

  const commands = {
    showPreview: () => show({}),
    showFunction: () => show({ scope: 'function' }),
    showModule: () => show({ scope: 'module' }),
    showPtx: () => show({ view: 'ptx' }),
    showSass: () => show({ view: 'sass' }),
    toggleDiff: () => show({ diff: !(preview.source && preview.diff) }),
    emit: () => server.emit(source().uri),
    restart: () => server.restart(),
    // The server's quick fixes and code lenses run these two.
    pickTarget: (uri?: unknown) => {
      const document = current();
      const served = document && isServed(document) ? document.uri : undefined;
      return pickTarget(server, typeof uri === 'string' ? vscode.Uri.parse(uri) : served);
    },
    preview: async (uri: string, { line, character }: Position) => {
      const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
      await preview.open(document, { scope: 'function', position: new vscode.Position(line, character) });
    },
  };

  const updateTarget = (): void => void targetItem.update(current());
  context.subscriptions.push(
    ...Object.entries(commands).map(([name, run]) => register(name, run)),
    targetItem,
    server.onDidChange(updateTarget),
    vscode.window.onDidChangeActiveTextEditor(updateTarget),
    // A file may have got its first kernel.
    vscode.workspace.onDidSaveTextDocument(updateTarget),
    // This also tells of a change of language.
    vscode.workspace.onDidOpenTextDocument(updateTarget),
  );
  updateTarget();
  void vscode.commands.executeCommand('setContext', 'ptxlens.compiledLanguages', COMPILED_LANGUAGES);
}

export async function deactivate(): Promise<void> {
  await stopServer?.();
}

function register(name: string, run: (...values: never[]) => Promise<void> | void): vscode.Disposable {
  return vscode.commands.registerCommand(`ptxlens.${name}`, async (...values: never[]) => {
    try {
      await run(...values);
    } catch (error) {
      void vscode.window.showErrorMessage(withoutLinks(reasonOf(error)));
    }
  });
}
