-- Zig and LLVM IR.
local Editor = require('editor')
local await, equal, contains = Editor.await, Editor.equal, Editor.contains

local cases = {}

local function await_line(editor, text)
  await(function()
    return editor:call('getline', '.')
  end, text)
end

local function await_faults(editor, count)
  await(function()
    return editor:lua([[return #vim.diagnostic.get(0)]])
  end, count)
end

local function fix(editor, line, mended)
  editor:keys(line .. 'G')
  editor:lua([[vim.lsp.buf.code_action({ apply = true })]])
  await_line(editor, mended)
end

local function complete(editor, keys, line)
  editor:command('set completeopt=menu')
  editor:keys(keys .. '<C-x><C-o>')
  await_line(editor, line)
  editor:keys('<Esc>')
end

local function preview_and_emit(editor, module)
  editor:keys('gg/rotate<CR>')
  editor:await_hover('.visible .entry rotate(')
  editor:keys('0:write<CR>:PtxPreview<CR>')
  editor:await_pane('text', '0f40200000')
  editor:keys(':PtxEmit<CR>')
  editor:await_notice(module)
  equal(table.concat(editor:read_file(module), '\n'), editor:pane().text)
end

cases['a Zig kernel is mended, hovered, previewed, emitted, navigated and completed'] = function(editor)
  editor:start('older.zig')
  await_faults(editor, 3)
  fix(editor, 5, 'callconv(.kernel)')
  fix(editor, 6, '"mov.u32 %[r], %tid.x;"')
  fix(editor, 10, '::: .{ .memory = true });')
  await_faults(editor, 0)
  preview_and_emit(editor, 'older.ptx')

  complete(editor, '11Go_ = @workItem', '_ = @workItemId')
  editor:keys('u/amplify<CR><C-]>')
  await_line(editor, 'pub fn amplify')
  editor:await_attached()
  editor:keys(':%s/2.5/7.0/<CR>:write<CR>')
  editor:await_pane('text', '0f40E00000')
  assert(contains(editor:pane().text, '.entry rotate('))
end

cases['an LLVM kernel is mended, hovered, previewed, emitted, navigated and completed'] = function(editor)
  editor:start('lanes.ll')
  editor:await_diagnostics({ 'ERROR asm-percent' })
  fix(editor, 7, '"mov.u32 $0, %laneid;"')
  await_faults(editor, 0)
  preview_and_emit(editor, 'lanes.ptx')

  editor:keys('10G/amplify<CR><C-]>')
  await_line(editor, 'define internal float @amplify')
  complete(editor, '11Gostore float %lou', 'store float %louder')
end

-- Any server of that name will do.
cases['what zls offers is left to it, and a file for the host is left alone'] = function(editor)
  editor:start('host.zig')
  local function symbols()
    return editor:lua([[
      local params = { textDocument = { uri = vim.uri_from_bufnr(0) } }
      return #(require('ptxlens.server').client(0):request_sync('textDocument/documentSymbol', params, 60000).result or {})
    ]])
  end
  equal(symbols(), 2)
  editor:lua([[vim.lsp.start({ name = 'zls', cmd = { 'ptxlens', 'lsp' } })]])
  await(symbols, 0)
  equal(editor:lua([[return { vim.diagnostic.get(0), vim.lsp.inlay_hint.is_enabled({ bufnr = 0 }) }]]), { {}, false })

  editor:keys('Goexport fn k() callconv(.kernel) void {}<Esc>:write<CR>')
  await(function()
    return editor:lua([[return vim.lsp.inlay_hint.is_enabled({ bufnr = 0 })]])
  end, true)
end

return cases
