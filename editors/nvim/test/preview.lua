local Editor = require('editor')
local await, equal, contains = Editor.await, Editor.equal, Editor.contains

local cases = {}

local SQRT, POPC = 'sqrt.rn.f32 %f2, %f1;', 'popc.b32 %r3, %r2;'

local function open_preview(editor, init)
  editor:start('kernels.cu', init)
  editor:command('PtxPreview')
  editor:await_pane('text', POPC)
  return editor:call('bufnr')
end

local function await_source_link(editor, source, text)
  await(function()
    return table.concat(editor:marked(source, 'PtxLinkedText'), '\n')
  end, text)
end

cases['each cursor lights and reveals its lines in the other pane'] = function(editor)
  local source = open_preview(editor)
  assert(not contains(editor:pane().visible, POPC))
  editor:keys('/__popc<CR>')
  editor:await_pane('linked', { POPC })
  editor:await_pane('visible', POPC)
  equal({ editor:call('bufnr'), editor:call('line', '.') }, { source, 18 })

  editor:keys('zt<C-w>l/sqrt<CR>')
  await_source_link(editor, source, 'sqrtf')
  equal(editor:pane().linked, {})
  assert(editor:call('line', 'w0', editor:call('bufwinid', source)) <= 5)
  editor:keys('/mul.f32<CR><CR>')
  equal({ editor:call('expand', '%:t'), editor:call('line', '.') }, { 'scale.cuh', 2 })
  assert(contains(editor:pane().winbar, 'kernels.cu'))
end

cases['the map follows edits between refreshes, in a CRLF file'] = function(editor)
  editor:write_file(
    'kernels.cu',
    vim.tbl_map(function(line)
      return line .. '\r'
    end, editor:read_file('kernels.cu'))
  )
  local source = open_preview(editor)
  editor:keys('ggO<CR><CR><Esc>/sqrtf<CR>i/* é */ <Esc>gg/sqrtf<CR>')
  editor:await_pane('linked', { SQRT })
  editor:keys('<C-w>l/sqrt<CR>')
  await_source_link(editor, source, 'sqrtf')
  assert(not contains(editor:marked(source, 'PtxLinkedText')[1], '*/ sqrtf'))
  editor:keys('<C-w>hgg/sqrtf<CR>dd')
  await(function()
    return vim.list_contains(editor:pane().linked, SQRT)
  end, false)
end

cases['an edit made while a request is out leaves the map right'] = function(editor)
  editor:start('kernels.cu')
  editor:command([[PtxPreview | call append(0, ['', '', '', ''])]])
  editor:await_pane('text', POPC)
  editor:keys('/__popc<CR>')
  editor:await_pane('linked', { POPC })
end

cases['positions are converted for a client that offers only UTF-16'] = function(editor)
  local init = [[vim.lsp.config('ptxlens', { capabilities = { general = { positionEncodings = { 'utf-16' } } } })]]
  local source = open_preview(editor, init)
  editor:keys('<C-w>l/sqrt<CR>')
  await(function()
    return editor:marked(source, 'PtxLinkedText')
  end, { 'sqrtf(value)' })
end

cases['a refresh keeps the scroll position, and a header refreshes its includer'] = function(editor)
  open_preview(editor)
  editor:keys('<C-w>l60Gzt<C-w>h:edit scale.cuh<CR>')
  editor:await_attached()
  editor:keys('<C-w>l60Gzt')
  editor:lua([[vim.api.nvim_buf_call(vim.fn.bufnr('scale.cuh'), function() vim.cmd('%s/3.0f/7.0f/ | write') end)]])
  editor:await_pane('text', '0f40E00000')
  equal(editor:pane().top, 60)
end

cases['broken source leaves the last PTX, marked stale, and its reason stays text'] = function(editor)
  open_preview(editor)
  editor:keys('ggO#error 100%{execute("let g:ran = 1")}<Esc>:write<CR>')
  editor:await_pane('winbar', '100%{execute("let g:ran = 1")}')
  local pane = editor:pane()
  assert(pane.dimmed and contains(pane.text, POPC) and pane.winbar:find('STALE ptxlens .* sm_80'), pane.winbar)
  equal(editor:call('exists', 'g:ran'), 0)
  editor:keys('dd:write<CR>')
  editor:await_pane('dimmed', false)
  assert(not contains(editor:pane().winbar, 'STALE'))
end

cases['the diff shows only what changed since the previous save'] = function(editor)
  open_preview(editor)
  editor:command('PtxPreview diff')
  editor:await_pane('winbar', '+0 -0')
  editor:keys('/sqrtf<CR>Ovalue = fabsf(value);<Esc>:write<CR>')
  editor:await_pane('text', 'abs.f32')
  local added = table.concat(editor:pane().added, '\n')
  assert(contains(added, 'abs.f32') and not contains(added, 'st.global'), added)
  editor:keys(':%s/__popc/__brev/<CR>:write<CR>')
  editor:await_pane('added', { 'brev.b32 %r3, %r2;' })
  editor:await_pane('winbar', '+1 -1')
  editor:keys('<C-w>ld')
  editor:await_pane('added', {})
end

cases['the function under the cursor is followed, as it is typed'] = function(editor)
  editor:start('kernels.cu', [[vim.g.ptxlens = { build_parser = false, scope = 'function', refresh = 'type' }]])
  editor:command('PtxPreview')
  editor:await_pane('winbar', 'Put the cursor in a device function.')
  editor:keys('/sqrtf<CR>')
  editor:await_pane('winbar', 'kernels.cu: first')
  assert(not contains(editor:pane().text, POPC))
  editor:keys('/__popc<CR>cw__brev<Esc>')
  editor:await_pane('text', 'brev.b32')
  editor:keys('gg:PtxArch sm_89<CR>')
  editor:await_pane('winbar', 'sm_89 · kernels.cu: last')
end

cases['SASS is shown in the same pane'] = function(editor)
  open_preview(editor)
  editor:keys('<C-w>ls')
  editor:await_pane('text', 'POPC')
  equal(editor:call('eval', '[&filetype, &modifiable]'), { 'nvsass', 0 })
  editor:keys('s')
  editor:await_pane('text', POPC)
end

cases['closing the preview clears its marks'] = function(editor)
  local source = open_preview(editor)
  editor:keys('<C-w>l/sqrt<CR>')
  await_source_link(editor, source, 'sqrtf')
  editor:keys('q:write<CR>')
  equal({ editor:call('winnr', '$'), editor:marked(source, 'PtxLinkedText') }, { 1, {} })
  editor:command('PtxPreview')
  editor:await_pane('text', POPC)
end

return cases
