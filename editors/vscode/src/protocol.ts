// What the server adds to LSP. See docs/lsp.md.

import type { Range } from 'vscode-languageclient';

export type View = 'ptx' | 'sass';

/** Lines `startLine` up to but not including `endLine` came from `range`. */
export interface MapEntry {
  startLine: number;
  endLine: number;
  uri: string;
  range: Range;
}

export interface Listing {
  text: string;
  compiler: string;
  target: string;
  map: MapEntry[];
  /** For a request with a position: the functions shown, and the source for which that holds. */
  functions?: string[];
  range?: Range;
}

export interface Status {
  version: string;
  target: string;
  targetSource: string;
  backend: string;
  /** The file has no code for the GPU. */
  isForHost: boolean;
  targets: string[];
  tools: Record<string, string | null>;
}
