// Which lines of a listing came from which source, kept true as the source is edited.

import type { Position, Range } from 'vscode-languageclient';
import type { MapEntry } from '../protocol.ts';

export interface Edit {
  uri: string;
  range: Range;
  text: string;
}

/** A piece of source, and the lines of the listing that came from it. */
export interface Origin {
  uri: string;
  range: Range;
  lines: number[];
}

export class SourceMap {
  private readonly originsByFile = new Map<string, Origin[]>();
  private readonly originsByLine: Origin[][] = [];

  /** `normalise` gives the editor's spelling of a URI. */
  constructor(entries: MapEntry[], normalise: (uri: string) => string) {
    // Instantiations and unrolled loops repeat a range thousands of times, and each edit moves every origin.
    const origins = new Map<string, Origin>();
    for (const { startLine, endLine, uri, range } of entries) {
      const key = `${range.start.line}:${range.start.character}:${range.end.line}:${range.end.character}:${uri}`;
      const origin = origins.get(key) ?? this.add(normalise(uri), range);
      origins.set(key, origin);
      for (let line = startLine; line < endLine; line++) {
        origin.lines.push(line);
        (this.originsByLine[line] ??= []).push(origin);
      }
    }
  }

  has(uri: string): boolean {
    return this.originsByFile.has(uri);
  }

  apply(edit: Edit): void {
    for (const origin of this.originsByFile.get(edit.uri) ?? []) origin.range = moved(origin.range, edit);
  }

  /** The listing's lines for a source line, in order: of what starts on it, or else of the least that spans it. */
  linesFrom(uri: string, line: number): number[] {
    const spanning = (this.originsByFile.get(uri) ?? [])
      .filter(({ range }) => !isEmpty(range) && range.start.line <= line && line <= range.end.line);
    const distance = ({ range }: Origin): number => (range.start.line === line ? 0 : range.end.line - range.start.line);
    const least = spanning.reduce((least, origin) => Math.min(least, distance(origin)), Infinity);
    const lines = spanning.filter(origin => distance(origin) === least).flatMap(origin => origin.lines);
    return [...new Set(lines)].sort((a, b) => a - b);
  }

  /** The innermost source of a line of the listing, then the calls that it was inlined through. */
  originsOf(line: number): Origin[] {
    return (this.originsByLine[line] ?? []).filter(({ range }) => !isEmpty(range));
  }

  private add(uri: string, range: Range): Origin {
    const origin = { uri, range, lines: [] };
    const inFile = this.originsByFile.get(uri) ?? [];
    inFile.push(origin);
    this.originsByFile.set(uri, inFile);
    return origin;
  }
}

/** Text inserted at either end stays outside the range, and a range whose text is all deleted becomes empty. */
export function moved(range: Range, edit: Edit): Range {
  const { start, end } = edit.range;
  if (compare(range.end, start) <= 0) return range;
  const lines = edit.text.split(/\r\n|\r|\n/);
  const newEnd = {
    line: start.line + lines.length - 1,
    character: (lines.length === 1 ? start.character : 0) + (lines.at(-1)?.length ?? 0),
  };
  const shifted = ({ line, character }: Position): Position => ({
    line: line + newEnd.line - end.line,
    character: line === end.line ? character + newEnd.character - end.character : character,
  });
  if (compare(range.start, end) >= 0) return { start: shifted(range.start), end: shifted(range.end) };
  const startsInside = compare(range.start, start) > 0;
  if (compare(range.end, end) >= 0) return { start: startsInside ? newEnd : range.start, end: shifted(range.end) };
  return { start: startsInside ? start : range.start, end: start };
}

export function contains(range: Range, position: Position): boolean {
  return compare(range.start, position) <= 0 && compare(position, range.end) <= 0;
}

function isEmpty(range: Range): boolean {
  return compare(range.start, range.end) === 0;
}

function compare(a: Position, b: Position): number {
  return a.line - b.line || a.character - b.character;
}
