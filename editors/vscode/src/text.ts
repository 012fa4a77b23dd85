// Keeps file names and compiler messages from being read as VS Code's markup.

const ZERO_WIDTH_SPACE = '\u200b';

/** A notification turns `[label](command:…)` into a link that runs the command. */
export function withoutLinks(text: string): string {
  return text.replaceAll('](', `]${ZERO_WIDTH_SPACE}(`);
}

/** The status bar turns `$(name)` into an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll('$(', `$${ZERO_WIDTH_SPACE}(`);
}

export function firstLine(text: string): string {
  return text.split(/[\r\n]/, 1)[0] ?? '';
}

export function reasonOf(error: unknown): string {
  return firstLine(error instanceof Error ? error.message : String(error));
}
