import assert from 'node:assert/strict';
import { test } from 'node:test';
import { History } from '../src/preview/history.ts';
import { moved, SourceMap } from '../src/preview/sourceMap.ts';

const range = (a, b, c, d) => ({ start: { line: a, character: b }, end: { line: c, character: d } });

test('a range moves with edits', () => {
  for (const [edited, text, expected] of [
    [range(0, 0, 0, 0), '\r\n\r\n', range(4, 4, 4, 8)],
    [range(2, 4, 2, 4), '😀', range(2, 6, 2, 10)],
    [range(2, 8, 2, 8), 'x', range(2, 4, 2, 8)],
    [range(2, 6, 2, 6), 'x\ny', range(2, 4, 3, 3)],
    [range(1, 3, 2, 0), '', range(1, 7, 1, 11)],
    [range(2, 0, 2, 6), 'x', range(2, 1, 2, 3)],
    [range(2, 6, 5, 0), '', range(2, 4, 2, 6)],
    [range(2, 4, 2, 8), 'renamed', range(2, 4, 2, 11)],
    [range(2, 0, 3, 0), '', range(2, 0, 2, 0)],
  ]) {
    assert.deepEqual(moved(range(2, 4, 2, 8), { range: edited, text }), expected);
  }
});

test('a line links to what starts on it, or else to the least that spans it, until it is deleted', () => {
  const entry = (startLine, endLine, uri, source) => ({ startLine, endLine, uri, range: source });
  const map = new SourceMap([
    entry(0, 1, 'a', range(0, 0, 9, 1)), entry(1, 3, 'b', range(7, 0, 7, 5)), entry(1, 3, 'a', range(2, 0, 3, 5)),
    entry(5, 6, 'a', range(2, 0, 3, 5)),
  ], uri => uri.toUpperCase());
  assert.deepEqual([2, 3, 4, 10].map(line => map.linesFrom('A', line)), [[1, 2, 5], [1, 2, 5], [0], []]);
  assert.deepEqual(map.originsOf(2).map(origin => origin.uri), ['B', 'A']);
  map.apply({ uri: 'A', range: range(2, 0, 4, 0), text: '' });
  assert.deepEqual(map.linesFrom('A', 2), [0]);
  assert.deepEqual(map.originsOf(2).map(origin => origin.uri), ['B']);
});

test('unsaved text is compared with the last save, and a save with the one before', () => {
  const history = new History();
  const record = (text, saves, edited) => history.record('k', { text }, { saves, edited })?.text;
  assert.deepEqual(
    [record('a', 0, false), record('b', 0, true), record('c', 1, false), record('c', 1, false), record('d', 1, true)],
    [undefined, 'a', 'a', 'a', 'c'],
  );
});
