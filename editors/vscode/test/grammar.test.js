// The TextMate grammars, with the tokenizer and the CUDA grammar that VS Code uses.

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { test } from 'node:test';
import oniguruma from 'vscode-oniguruma';
import textmate from 'vscode-textmate';

const extension = path.join(import.meta.dirname, '..');
const { grammars } = JSON.parse(fs.readFileSync(path.join(extension, 'package.json'))).contributes;
const files = Object.fromEntries(grammars.map(grammar => [grammar.scopeName, path.join(extension, grammar.path)]));
files['source.cuda-cpp'] = path.join(process.env.TEST_CODE_SERVER, 'lib/vscode/extensions/cpp/syntaxes/cuda-cpp.tmLanguage.json');

// VS Code has no grammars of its own for these, so each stands in for an extension's.
const STRINGS = [{ name: 'string.quoted.other', match: '"[^"]*"' }];
const hosts = Object.fromEntries(['source.zig', 'source.llvm'].map(scopeName => [scopeName, { scopeName, patterns: STRINGS }]));

await oniguruma.loadWASM(fs.readFileSync(new URL(import.meta.resolve('vscode-oniguruma/release/onig.wasm'))));
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async scope => (files[scope] ? JSON.parse(fs.readFileSync(files[scope])) : hosts[scope]),
  getInjections: scope => grammars.filter(grammar => grammar.injectTo?.includes(scope)).map(grammar => grammar.scopeName),
});

/** For each line, its tokens as `[text, scopes]`. */
async function tokenize(scope, text) {
  const grammar = await registry.loadGrammar(scope);
  let state = textmate.INITIAL;
  return text.split('\n').map(line => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    return tokens.map(token => [line.slice(token.startIndex, token.endIndex), token.scopes]);
  });
}

async function assertScopes(scope, text, expected) {
  const tokens = (await tokenize(scope, text)).flat();
  const innermost = word => tokens.find(([token]) => token === word)?.[1].at(-1).replace(/\.[\w-]+$/, '');
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map(word => [word, innermost(word)])), expected);
}

test('PTX', () => assertScopes(
  'source.ptx',
  '.target sm_90a\n.func (.param .b32 out) f(\n)\n$L__BB1:\n@!%p1 ld.shared::cta.v2.f32 {%f1, %f2}, [tile+16]; // x\nmov.u32 %r1, %tid.x; ret;',
  {
    '.target': 'keyword.control.directive', 'f': 'entity.name.function', '$L__BB1': 'entity.name.label',
    'ld': 'support.function.instruction', '.shared::cta': 'keyword.control.space', '.f32': 'support.type',
    '%f1': 'variable.other.register', 'tile': 'variable.other', '16': 'constant.numeric', '// x': 'comment.line.double-slash',
    '%tid.x': 'variable.language', 'ret': 'keyword.control.flow',
  },
));

test('SASS', () => assertScopes('source.nvsass', '/*0010*/ @P0 LDG.E R2, c[0x0][0x160] ;', {
  'LDG': 'support.function.instruction', '.E': 'storage.modifier', 'R2': 'variable.other.register', '0x160': 'constant.numeric',
}));

test('PTX in Zig', () => assertScopes(
  'source.zig',
  'asm volatile ("mov.u32 \\t%[r], %tid.x;" : [r] "=r" (-> u32));\nasm (\n  \\\\neg.s32 a, b;\n);\nf("sub.u32");',
  { 'mov': 'support.function.instruction', '%tid.x': 'variable.language', '"=r"': 'string.quoted', 'neg': 'support.function.instruction', '"sub.u32"': 'string.quoted' },
));

test('PTX in LLVM IR', () => assertScopes(
  'source.llvm',
  '%x = call i32 asm sideeffect "{\\0A\\09mov.u32 $0, %laneid; }", "=r"()',
  { 'mov': 'support.function.instruction', '%laneid': 'variable.language', '"=r"': 'string.quoted' },
));

const STATEMENTS = [
  String.raw`asm("mov.u32 %0, %%laneid;" : "=r"(x));`,
  String.raw`__asm__ __volatile__("{\n\t.reg .pred p; // \"(\n" /* ) */ "\tmov.u32 %0, 1;" : "=r"(f(x)[1]) : "r"(T{2}) : "memory");`,
  String.raw`asm volatile("/* open " "mov.u32 %0, 1; }" :: "r"(c ? ')' : ";"));`,
  'asm volatile(\n#if A\n  "mov.u32 %0, 1;"\n#endif\n  : "=r"(x));',
  'asm(R"ptx(\n  mov.u32 %0, 1; .pragma "nounroll";\n)ptx" : "=r"(x));',
  'asm("add.u32 %0, 1; \\\n mov.u32 %0, 1;" : "=r"(x));',
  '#define MOVE(x) asm volatile( \\\n  "mov.u32 %0, " STRING(x) ";" \\\n  : "=r"(x))',
];
const HALF_TYPED = ['asm("mov.u32 %0, 1;\n;', 'asm volatile("mov.u32 %0, 1;" : "=r"(x);', 'asm("mov.u32 %0, 1;" : "=r"(x;'];
const inFunction = statement => `void f() {\n  ${statement}\n  int y = g("sub.u32 a, b;") + 1;\n}\nstruct S { float z; };`;

for (const statement of [...STATEMENTS, ...HALF_TYPED]) {
  test(`inline PTX is highlighted, and what follows is untouched: ${statement.split('\n')[0]}`, async () => {
    await assertScopes('source.cuda-cpp', inFunction(statement), { mov: 'support.function.instruction' });
    const tail = async text => (await tokenize('source.cuda-cpp', inFunction(text))).slice(-3);
    assert.deepEqual(await tail(statement), await tail(';'));
  });
}
