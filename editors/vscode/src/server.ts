// The language server's life, and its own requests.

import * as vscode from 'vscode';
import {
  DidChangeConfigurationNotification, ExecuteCommandRequest, LanguageClient, MessageType, RevealOutputChannelOn,
  ShowMessageNotification, State, type Position, type ShowMessageParams, type StaticFeature,
} from 'vscode-languageclient/node';
import { DOCUMENT_SELECTOR } from './languages.ts';
import { planLaunch } from './launch.ts';
import type { Listing, Status, View } from './protocol.ts';
import { configuration, serverSettings } from './settings.ts';
import { reasonOf, withoutLinks } from './text.ts';

const LAUNCH_KEYS = ['path', 'cudaHome', 'zigPath', 'llcPath'];

/** Asks for code lenses and quick fixes that run this extension's commands. */
const CLIENT_COMMANDS: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = { ...(capabilities.experimental as object | undefined), ptxlens: true };
  },
  initialize() {},
  getState: () => ({ kind: 'static' }),
  clear() {},
};

export class Server {
  private readonly log = vscode.window.createOutputChannel('ptxlens', { log: true });
  private readonly changed = new vscode.EventEmitter<void>();
  /** PTX or status may have changed, for a reason other than typing. */
  readonly onDidChange = this.changed.event;
  private readonly bundledFolder: string;
  /** The client, or why there is none. */
  private client: Promise<LanguageClient | Error>;

  constructor(context: vscode.ExtensionContext) {
    this.bundledFolder = context.asAbsolutePath('bin');
    this.client = this.start();
    context.subscriptions.push(
      this.log,
      this.changed,
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.sendSettings()),
      vscode.extensions.onDidChange(() => this.sendSettings()),
      vscode.workspace.onDidChangeConfiguration(async event => {
        if (LAUNCH_KEYS.some(key => event.affectsConfiguration(`ptxlens.${key}`))) this.restart();
        else if (['ptxlens', 'zig.zls.enabled'].some(key => event.affectsConfiguration(key))) await this.sendSettings();
      }),
    );
  }

  restart(): void {
    this.client = this.stop().then(() => this.start());
  }

  async stop(): Promise<void> {
    const client = await this.client;
    if (client instanceof Error) return;
    await client.dispose().catch((error: unknown) => this.log.warn(reasonOf(error)));
  }

  async listing(
    uri: vscode.Uri, view: View, position: Position | undefined, token: vscode.CancellationToken,
  ): Promise<Listing | null> {
    const at = position && { line: position.line, character: position.character };
    const params = { textDocument: { uri: uri.toString() }, position: at, view };
    return (await this.running()).sendRequest('ptxlens/ptx', params, token);
  }

  /** `before`, with its registers and labels named as in `after`. */
  async renumber(before: string, after: string, token: vscode.CancellationToken): Promise<string> {
    const client = await this.running();
    return (await client.sendRequest<{ text: string }>('ptxlens/renumber', { before, after }, token)).text;
  }

  async status(uri: vscode.Uri | undefined): Promise<Status> {
    return (await this.running()).sendRequest('ptxlens/status', { textDocument: uri && { uri: uri.toString() } });
  }

  async emit(uri: vscode.Uri): Promise<void> {
    const params = { command: 'ptxlens.emitPtx', arguments: [uri.toString()] };
    await (await this.running()).sendRequest(ExecuteCommandRequest.type, params);
  }

  private async running(): Promise<LanguageClient> {
    const client = await this.client;
    if (client instanceof Error) throw client;
    return client;
  }

  private async start(): Promise<LanguageClient | Error> {
    try {
      const client = this.createClient();
      await client.start();
      return client;
    } catch (error) {
      void this.offerSettings(reasonOf(error));
      this.changed.fire();
      return new Error(reasonOf(error));
    }
  }

  private createClient(): LanguageClient {
    const { command, ...options } = planLaunch({
      configuredPath: configuration().get('path', ''),
      cudaHome: configuration().get('cudaHome', ''),
      zigPath: configuration().get('zigPath', ''),
      llcPath: configuration().get('llcPath', ''),
      bundledFolder: this.bundledFolder,
      workspaceFolders: vscode.workspace.workspaceFolders?.map(folder => folder.uri.fsPath) ?? [],
      environment: process.env,
    });
    this.log.info(`Starting ${command}`);
    const client = new LanguageClient('ptxlens', 'ptxlens', { command, args: ['lsp'], options }, {
      documentSelector: DOCUMENT_SELECTOR,
      initializationOptions: serverSettings,
      outputChannel: this.log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
    });
    client.registerFeature(CLIENT_COMMANDS);
    client.onNotification('ptxlens/changed', () => this.changed.fire());
    client.onNotification(ShowMessageNotification.type, showMessage);
    client.onDidChangeState(({ newState }) => {
      if (newState !== State.Starting) this.changed.fire();
    });
    return client;
  }

  private async sendSettings(): Promise<void> {
    const client = await this.client;
    if (client instanceof Error || !client.isRunning()) return;
    await client.sendNotification(DidChangeConfigurationNotification.type, { settings: { ptxlens: serverSettings() } });
  }

  private async offerSettings(reason: string): Promise<void> {
    if (await vscode.window.showErrorMessage(withoutLinks(reason), 'Open Settings')) {
      await vscode.commands.executeCommand('workbench.action.openSettings', 'ptxlens.path');
    }
  }
}

function showMessage({ type, message }: ShowMessageParams): void {
  const text = withoutLinks(message);
  if (type === MessageType.Error) void vscode.window.showErrorMessage(text);
  else if (type === MessageType.Warning) void vscode.window.showWarningMessage(text);
  else void vscode.window.showInformationMessage(text);
}
