// The list of languages is `activationEvents` in package.json.

import type { TextDocument } from 'vscode';
import { activationEvents } from '../package.json';

const SCHEMES = ['file', 'untitled'];
const LANGUAGES = activationEvents.map(event => event.replace('onLanguage:', ''));

export const COMPILED_LANGUAGES = LANGUAGES.filter(language => language !== 'ptx');
export const DOCUMENT_SELECTOR = LANGUAGES.flatMap(language => SCHEMES.map(scheme => ({ language, scheme })));

export function isServed(document: TextDocument): boolean {
  return SCHEMES.includes(document.uri.scheme) && LANGUAGES.includes(document.languageId);
}

export function isCompiled(document: TextDocument): boolean {
  return isServed(document) && COMPILED_LANGUAGES.includes(document.languageId);
}

export function isHeader(document: TextDocument): boolean {
  return /\.(cuh|h|hh|hpp|hxx|inc|inl)$/.test(document.uri.path);
}

/** Whether another file may include or import it. */
export function mayBePart(document: TextDocument): boolean {
  return isHeader(document) || document.languageId === 'zig';
}

export function mayAffectPtx(document: TextDocument): boolean {
  return isCompiled(document) || (document.uri.scheme === 'file' && isHeader(document));
}
