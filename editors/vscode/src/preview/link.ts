// Highlights what the cursor's line matches in the other pane. It scrolls but never moves a cursor, so cannot loop.

import * as vscode from 'vscode';
import { HEADING_LINES, isPane, paneEditors } from './pane.ts';
import type { SourceMap } from './sourceMap.ts';

const BACKGROUND = new vscode.ThemeColor('ptxlens.linkedBackground');

/** `afresh` is for a new listing, in which the old scroll position means nothing. */
export type Reveal = 'never' | 'ifHidden' | 'afresh';

export class Link implements vscode.Disposable {
  private readonly wholeLine = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: BACKGROUND,
    overviewRulerColor: new vscode.ThemeColor('editorOverviewRuler.rangeHighlightForeground'),
    overviewRulerLane: vscode.OverviewRulerLane.Full,
  });
  private readonly expression = vscode.window.createTextEditorDecorationType({ backgroundColor: BACKGROUND });

  update(map: SourceMap | undefined, reveal: Reveal): void {
    const active = vscode.window.activeTextEditor;
    const matches = new Map(map && active ? matchesOf(map, active) : []);
    for (const editor of vscode.window.visibleTextEditors) {
      const ranges = matches.get(editor) ?? [];
      editor.setDecorations(this.wholeLine, ranges);
      editor.setDecorations(this.expression, isPane(editor.document) ? [] : ranges);
      if (reveal === 'ifHidden') bringIntoSight(editor, ranges);
      else if (reveal === 'afresh' && isPane(editor.document)) scrollFromTop(editor, ranges);
    }
  }

  dispose(): void {
    this.wholeLine.dispose();
    this.expression.dispose();
  }
}

function matchesOf(map: SourceMap, active: vscode.TextEditor): [vscode.TextEditor, vscode.Range[]][] {
  const { line } = active.selection.active;
  if (!isPane(active.document)) {
    const ranges = runsOf(map.linesFrom(active.document.uri.toString(), line))
      .map(([first, last]) => new vscode.Range(first + HEADING_LINES, 0, last + HEADING_LINES, 0));
    return paneEditors().map(editor => [editor, ranges]);
  }
  const origins = map.originsOf(line - HEADING_LINES);
  return vscode.window.visibleTextEditors.map(editor => [
    editor,
    origins
      .filter(({ uri }) => uri === editor.document.uri.toString())
      .map(({ range: { start, end } }) => new vscode.Range(start.line, start.character, end.line, end.character)),
  ]);
}

/** The first and last of each run of consecutive lines. */
function runsOf(lines: number[]): [number, number][] {
  const runs: [number, number][] = [];
  for (const line of lines) {
    const run = runs.at(-1);
    if (run?.[1] === line - 1) run[1] = line;
    else runs.push([line, line]);
  }
  return runs;
}

function scrollFromTop(editor: vscode.TextEditor, [first]: vscode.Range[]): void {
  editor.revealRange(new vscode.Range(0, 0, 0, 0));
  if (first) editor.revealRange(first.with(undefined, first.start), vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}

function bringIntoSight(editor: vscode.TextEditor, ranges: vscode.Range[]): void {
  const [first] = ranges;
  const top = editor.visibleRanges[0]?.start.line ?? 0;
  const bottom = editor.visibleRanges.at(-1)?.end.line ?? 0;
  // Sticky scroll and the scroll bar cover the outermost lines.
  const inSight = ({ start, end }: vscode.Range): boolean => end.line >= (top ? top + 2 : 0) && start.line < bottom;
  if (!first || ranges.some(inSight)) return;
  // Of a template's many instantiations, stay with the one that is being read.
  const distance = ({ start }: vscode.Range): number => Math.abs(start.line - (top + bottom) / 2);
  const { line } = (isPane(editor.document) ? ranges.reduce((a, b) => (distance(b) < distance(a) ? b : a)) : first).start;
  editor.revealRange(new vscode.Range(line, 0, line, 0), vscode.TextEditorRevealType.InCenter);
}
