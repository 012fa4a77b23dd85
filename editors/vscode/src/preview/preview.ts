// What the preview shows, and when it asks the server again.

import * as path from 'node:path';
import * as vscode from 'vscode';
import { LSPErrorCodes, ResponseError, type Range } from 'vscode-languageclient/node';
import { isCompiled, isHeader, mayAffectPtx, mayBePart } from '../languages.ts';
import type { Listing, View } from '../protocol.ts';
import type { Server } from '../server.ts';
import { configuration } from '../settings.ts';
import { firstLine, reasonOf } from '../text.ts';
import { History, type Snapshot } from './history.ts';
import { Link, type Reveal } from './link.ts';
import { Marks } from './marks.ts';
import { isDiff, isPane, Pane, paneTabs } from './pane.ts';
import { contains, type Edit, moved, SourceMap } from './sourceMap.ts';

export type Scope = 'module' | 'function';

export interface Choice {
  scope?: Scope;
  view?: View;
  diff?: boolean;
  /** In the function to show. */
  position?: vscode.Position;
}

interface Shown {
  source: vscode.Uri;
  view: View;
  listing: Omit<Listing, 'map' | 'range'>;
  map: SourceMap;
  /** The source of the functions shown, unless it is a whole module. */
  extent?: Range;
  previous?: Snapshot;
}

const TYPING_PAUSE_MS = 200;
const CURSOR_PAUSE_MS = 80;

export class Preview {
  private readonly server: Server;
  private readonly pane: Pane;
  private readonly marks: Marks;
  private readonly link = new Link();
  private readonly history = new History();

  /** The document that is previewed, while the pane is open. */
  source: vscode.TextDocument | undefined;
  diff = false;
  private scope: Scope = 'module';
  private view: View = 'ptx';
  private position = new vscode.Position(0, 0);

  private shown: Shown | undefined;
  private failure: string | undefined;
  private request: vscode.CancellationTokenSource | undefined;
  private timer: NodeJS.Timeout | undefined;
  private saves = 0;
  /** Whether something has changed that `shown` does not reflect yet. */
  private outdated = false;
  /** Whether to scroll to the cursor's lines once the pane has its new text. */
  private revealPending = false;
  private lastCursor: { document: vscode.TextDocument; version: number } | undefined;

  constructor(server: Server, subscriptions: vscode.Disposable[]) {
    this.server = server;
    this.pane = new Pane(subscriptions);
    this.marks = new Marks(subscriptions);
    subscriptions.push(
      this.link,
      { dispose: () => this.cancel() },
      server.onDidChange(() => this.invalidate(0)),
      vscode.workspace.onDidSaveTextDocument(document => this.onSave(document)),
      vscode.workspace.onDidChangeTextDocument(event => this.onEdit(event)),
      vscode.window.onDidChangeActiveTextEditor(editor => this.onCursor(editor)),
      vscode.window.onDidChangeTextEditorSelection(event => this.onCursor(event.textEditor)),
      vscode.window.onDidChangeVisibleTextEditors(() => this.decorate()),
      vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
        if (closed.length && !paneTabs().length) this.close();
      }),
    );
    this.resume();
  }

  async open(source: vscode.TextDocument, choice: Choice): Promise<void> {
    if (!this.source) this.reset();
    this.position = choice.position ?? (source !== this.source || choice.scope ? cursorIn(source) : this.position);
    this.source = source;
    this.outdated = true;
    this.scope = choice.scope ?? this.scope;
    this.view = choice.view ?? this.view;
    this.diff = choice.diff ?? this.diff;
    this.publishState();
    if (!this.shown) this.render();
    await this.pane.open(this.diff);
    await this.refresh();
  }

  /** Takes over a pane that VS Code has restored from the last time. */
  private resume(): void {
    const [tab] = paneTabs();
    if (!tab) return;
    const editor = vscode.window.visibleTextEditors.find(({ document }) => isCompiled(document));
    if (editor) void this.open(editor.document, { diff: isDiff(tab) });
    else void vscode.window.tabGroups.close(paneTabs());
  }

  private reset(): void {
    this.scope = configuration().get<Scope>('preview.scope', 'module');
    this.view = 'ptx';
    this.diff = false;
  }

  private close(): void {
    this.cancel();
    this.source = this.shown = this.failure = undefined;
    this.publishState();
    this.marks.hide();
    this.link.update(undefined, 'never');
  }

  private publishState(): void {
    for (const [key, value] of Object.entries({ previewIsOpen: !!this.source, scope: this.scope, view: this.view })) {
      void vscode.commands.executeCommand('setContext', `ptxlens.${key}`, value);
    }
  }

  private dependsOn(document: vscode.TextDocument): boolean {
    return mayAffectPtx(document) || !!this.shown?.map.has(document.uri.toString());
  }

  private onSave(document: vscode.TextDocument): void {
    if (!this.dependsOn(document)) return;
    this.saves++;
    this.invalidate(0);
  }

  private onEdit({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    if (!this.source || !contentChanges.length) return;
    if (isPane(document)) {
      this.decorate(this.revealPending ? 'afresh' : 'never');
      this.revealPending = false;
    } else if (this.dependsOn(document)) {
      for (const { range, text } of contentChanges) {
        if (this.shown) follow(this.shown, { uri: document.uri.toString(), range, text });
      }
      // An untitled document is never saved.
      const asTyped = configuration().get('preview.refresh') === 'onType' || document.isUntitled;
      if (asTyped) this.invalidate(TYPING_PAUSE_MS);
      // The map on its way could be for the text before this edit or after it.
      else if (this.request) this.schedule(TYPING_PAUSE_MS);
      else this.refreshIfClean(document);
    }
  }

  /** For a change on disk. A first edit is also announced before the document is marked dirty, so this looks again later. */
  private refreshIfClean(document: vscode.TextDocument): void {
    if (document.isDirty) return;
    setTimeout(() => document.isDirty || this.invalidate(0), TYPING_PAUSE_MS);
  }

  private onCursor(editor: vscode.TextEditor | undefined): void {
    if (!this.source || !editor || editor !== vscode.window.activeTextEditor) return;
    const { document } = editor;
    const typed = this.lastCursor?.document === document && this.lastCursor.version !== document.version;
    this.lastCursor = { document, version: document.version };
    this.link.update(this.shown?.map, typed ? 'never' : 'ifHidden');

    // A look into a header leaves the module of its includer in place.
    if (!isCompiled(document) || (document !== this.source && this.scope === 'module' && isHeader(document))) return;
    const switched = document !== this.source;
    this.source = document;
    this.position = editor.selection.active;
    if (switched || (this.scope === 'function' && !typed && !this.showsPosition())) this.schedule(CURSOR_PAUSE_MS);
    // The cursor is back before another function has arrived.
    else if (!this.outdated && this.showsPosition()) this.cancel();
  }

  private showsPosition(): boolean {
    const extent = this.shownExtent();
    return !!extent && contains(extent, this.position);
  }

  private shownExtent(): Range | undefined {
    return this.showsSource() ? this.shown?.extent : undefined;
  }

  private showsSource(): boolean {
    return this.shown?.source.toString() === this.source?.uri.toString();
  }

  private invalidate(delay: number): void {
    this.outdated = true;
    this.schedule(delay);
  }

  private schedule(delay: number): void {
    this.cancel();
    if (this.source) this.timer = setTimeout(() => void this.refresh(), delay);
  }

  private cancel(): void {
    clearTimeout(this.timer);
    if (!this.request) return;
    this.request.cancel();
    this.request = undefined;
    this.decorate();
  }

  private async refresh(): Promise<void> {
    this.cancel();
    if (!this.source) return;
    const request = (this.request = new vscode.CancellationTokenSource());
    this.decorate();
    try {
      const shown = await this.fetch(this.source.uri, request.token);
      if (request !== this.request) return;
      if (shown) {
        this.revealPending = !this.shown || subjectOf(shown) !== subjectOf(this.shown);
        this.shown = shown;
      }
      if (this.shown?.view !== this.view) this.shown = undefined;
      if (shown || !this.shown) this.failure = undefined;
    } catch (error) {
      if (request !== this.request) return;
      if (isOvertaken(error)) return this.schedule(TYPING_PAUSE_MS);
      this.failure = reasonOf(error);
      if (!this.showsSource() || this.shown?.view !== this.view) this.shown = undefined;
    }
    this.request = undefined;
    this.outdated = false;
    this.render();
  }

  /** Gives nothing if the cursor is in no function and what is shown still holds. */
  private async fetch(source: vscode.Uri, token: vscode.CancellationToken): Promise<Shown | undefined> {
    const { view } = this;
    const edited = vscode.workspace.textDocuments.some(document => document.isDirty && this.isCompiledIn(document));
    const moment = { saves: this.saves, edited };
    let answer = await this.server.listing(source, view, this.scope === 'function' ? this.position : undefined, token);
    if (!answer && this.shown && (this.outdated || this.failure)) {
      source = this.shown.source;
      answer = await this.server.listing(source, view, this.shown.extent?.start, token);
      if (!answer && view === this.shown?.view) throw new Error('the function was not found');
    }
    if (!answer || token.isCancellationRequested) return undefined;

    const { map, range, ...listing } = answer;
    const shown: Shown = { source, view, listing, extent: range, map: new SourceMap(map, uri => vscode.Uri.parse(uri).toString()) };
    shown.previous = this.history.record(subjectOf(shown), listing, moment);
    if (shown.previous && this.diff && view === 'ptx') {
      shown.previous = { ...shown.previous, text: await this.server.renumber(shown.previous.text, listing.text, token) };
    }
    return shown;
  }

  private isCompiledIn(document: vscode.TextDocument): boolean {
    return document === this.source || (isCompiled(document) && mayBePart(document));
  }

  private render(): void {
    const { shown, failure } = this;
    if (shown) {
      const { listing, previous = listing } = shown;
      const subject = [nameOf(shown.source), summary(listing.functions ?? [])].filter(Boolean).join(': ');
      const heading = failure ? `STALE (${makerOf(listing)}): ${failure}` : `${makerOf(listing)} · ${subject}`;
      // The same heading on both sides keeps it out of the diff.
      const previousHeading = makerOf(previous) === makerOf(listing) ? heading : `${makerOf(previous)} · ${subject}`;
      this.pane.show(shown.view, page(heading, listing.text), page(previousHeading, previous.text));
    } else {
      const wanted = this.view === 'sass' ? 'a kernel' : 'a device function';
      const waiting = this.scope === 'function' ? `Put the cursor in ${wanted}.` : 'Compiling…';
      this.revealPending = true;
      const text = page(failure ? `No ${this.view.toUpperCase()}: ${failure}` : waiting, '');
      this.pane.show(this.view, text, text);
    }
    this.decorate();
  }

  private decorate(reveal: Reveal = 'never'): void {
    if (!this.source) return;
    this.marks.show({ maker: this.shown && makerOf(this.shown.listing), failure: this.failure, busy: !!this.request });
    this.link.update(this.shown?.map, reveal);
  }
}

function cursorIn(document: vscode.TextDocument): vscode.Position {
  const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
  return editors.find(editor => editor?.document === document)?.selection.active ?? new vscode.Position(0, 0);
}

function follow(shown: Shown, edit: Edit): void {
  shown.map.apply(edit);
  if (shown.extent && edit.uri === shown.source.toString()) shown.extent = moved(shown.extent, edit);
}

function subjectOf({ source, view, listing }: Shown): string {
  return JSON.stringify([source.toString(), view, listing.functions]);
}

/** Whether the server gave up because of a newer edit. */
function isOvertaken(error: unknown): boolean {
  const codes: number[] = [LSPErrorCodes.ContentModified, LSPErrorCodes.ServerCancelled];
  return error instanceof ResponseError && codes.includes(error.code);
}

function makerOf({ compiler, target }: Snapshot): string {
  return `${compiler} · ${target}`;
}

function nameOf(uri: vscode.Uri): string {
  return path.posix.basename(uri.path);
}

function summary([first = '', ...others]: string[]): string {
  return others.length ? `${first} and ${others.length} more` : first;
}

function page(heading: string, text: string): string {
  return `// ${firstLine(heading)}\n${text}`;
}
