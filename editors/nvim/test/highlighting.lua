local Editor = require('editor')
local await, equal = Editor.await, Editor.equal

local cases = {}

local PTX = { '.version 7.0', '.target sm_80', '.entry k() {', '.reg .b32 %r1;', 'mov.u32 %r1, %tid.x; // note', '}' }

-- The last capture at the start of `word`, as `language:name`.
local function capture_at(editor, word)
  return editor:lua(
    [[
    local line, column = unpack(vim.fn.searchpos('\\V' .. ..., 'cnw'))
    if not vim.treesitter.highlighter.active[vim.fn.bufnr()] then return '' end
    vim.treesitter.get_parser():parse(true)
    local captures = vim.treesitter.get_captures_at_pos(0, line - 1, column - 1)
    return #captures > 0 and captures[#captures].lang .. ':' .. captures[#captures].capture or ''
  ]],
    word
  )
end

cases['the syntax file serves without the parser'] = function(editor)
  editor:write_file('k.ptx', PTX)
  editor:start('k.ptx')
  for column, group in pairs({
    [1] = 'ptxOpcode',
    [5] = 'ptxType',
    [10] = 'ptxRegister',
    [15] = 'ptxSpecial',
    [26] = 'ptxComment',
  }) do
    equal(editor:call('synIDattr', editor:call('synID', 5, column, 1), 'name'), group)
  end
end

cases['the parser is built on first use'] = function(editor)
  editor:write_file('k.ptx', PTX)
  editor:start('k.ptx', 'vim.g.ptxlens = nil')
  await(function()
    return capture_at(editor, 'mov')
  end, 'ptx:function.builtin')
  equal(capture_at(editor, '%tid'), 'ptx:variable.builtin')
end

cases['PTX in asm strings is parsed, and other strings are not'] = function(editor)
  editor:write_file('k.cu', {
    '__device__ void f(int x) {',
    '  asm("mov.u32 %0, %%laneid; // why\\n" : "=r"(x));',
    '  asm volatile("{\\n\\t" "add.s32 %0, " /* both */ "%0, 17;\\n\\t"',
    '               "shl.b32 %0, %0, 1; }" : "+r"(x));',
    '  asm(R"(neg.s32 %0, %0;)" : "+r"(x));',
    '  printf("sub.s32 a, b, c;");',
    '}',
  })
  editor:start('k.cu')
  editor:command('PtxBuildParser')
  editor:await_notice('built the PTX parser')
  editor:lua([[
    vim.treesitter.language.add('cuda', { path = vim.env.TEST_CUDA_PARSER })
    vim.treesitter.query.set('cuda', 'highlights', '(string_literal) @string')
    vim.treesitter.start()
  ]])
  for _, opcode in ipairs({ 'mov', 'add', 'shl', 'neg' }) do
    equal({ opcode, capture_at(editor, opcode) }, { opcode, 'ptx:function.builtin' })
  end
  equal(capture_at(editor, '17'), 'ptx:number')
  equal(capture_at(editor, 'sub'), 'cuda:string')
  equal(capture_at(editor, '=r'), 'cuda:string')
end

return cases
