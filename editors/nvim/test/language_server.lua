local Editor = require('editor')
local await, equal, contains = Editor.await, Editor.equal, Editor.contains

local cases = {}

cases['a kernel with faults is mended, hovered, previewed and emitted'] = function(editor)
  editor:start('faulty.cu')
  editor:await_diagnostics({ 'ERROR space-constant-write', 'WARN space-address-form' })
  editor:keys('/gain = <CR>dd')
  editor:await_diagnostics({ 'WARN space-address-form' })

  editor:lua([[vim.diagnostic.jump({ count = 1 })]])
  editor:lua(
    [[vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title:find('offset') end })]]
  )
  editor:await_diagnostics({})
  assert(contains(editor:call('getline', 9), '"l"(__cvta_generic_to_shared(&ring[next]))'))

  editor:keys('/rotate<CR>')
  editor:await_hover('.visible .entry rotate(')

  editor:keys('0:PtxPreview<CR>')
  editor:await_pane('text', '0f40200000')
  editor:keys(':%s/2.5f/7.0f/<CR>:write<CR>')
  editor:await_pane('text', '0f40E00000')

  editor:keys(':PtxEmit<CR>')
  editor:await_notice('faulty.ptx')
  equal(table.concat(editor:read_file('faulty.ptx'), '\n'), editor:pane().text)
  local ptxas = { vim.env.TEST_CUDA_HOME .. '/bin/ptxas', '-arch=sm_80', 'faulty.ptx', '-o', 'faulty.cubin' }
  local result = vim.system(ptxas, { cwd = editor.project }):wait()
  equal({ result.code, result.stderr }, { 0, '' })
end

cases['a .ptx file is checked'] = function(editor)
  editor:write_file('k.ptx', { '.version 7.0', '.target sm_80', '.entry k() {', 'frobnicate.u32 %r1;', '}' })
  editor:start('k.ptx')
  await(function()
    return editor:lua([[return vim.inspect(vim.diagnostic.get(0))]])
  end, 'frobnicate')
end

cases['unnamed buffers are told apart, and take the name that they are written to'] = function(editor)
  editor:start()
  editor:keys(':set filetype=cuda<CR>i__constant__ int c; __global__ void k() { c = 1; }<Esc>')
  editor:await_diagnostics({ 'ERROR space-constant-write' })
  editor:keys(':enew<CR>:set filetype=cuda<CR>i__global__ void k(int *p) { *p = 41; }<Esc>:PtxPreview<CR>')
  editor:await_pane('text', ', 41;')
  editor:await_diagnostics({})
  editor:keys(':s/41/42/<CR>')
  editor:await_pane('text', ', 42;')

  editor:keys(':write named.cu<CR>')
  editor:await_pane('winbar', 'named.cu')
  editor:keys(':s/42/43/<CR>:write<CR>')
  editor:await_pane('text', ', 43;')
  assert(contains(editor:read_file('named.cu')[1], '43'))
end

cases[':PtxArch goes over the settings, which go over the project file'] = function(editor)
  editor:write_file('ptxlens.toml', { 'arch = "sm_75"' })
  editor:write_file('k.cu', { '__global__ void k(int *p) { *p = VALUE; }' })
  editor:start('k.cu', [[vim.lsp.config('ptxlens', { settings = { ptxlens = { define = { 'VALUE=77' } } } })]])
  editor:command('PtxPreview')
  editor:await_pane('text', '.target sm_75')

  equal(editor:call('getcompletion', 'PtxArch sm_90', 'cmdline'), { 'sm_90a', 'sm_90' })
  editor:command('PtxArch sm_90a')
  editor:await_pane('winbar', 'sm_90a')
  editor:await_pane('text', '.target sm_90a')
  editor:await_pane('text', ', 77;')
  editor:command('PtxArch sm_1')
  editor:await_notice('`sm_1` is not a target')

  editor:lua([[vim.ui.select = function(names, _, choose) choose(names[#names]) end]])
  editor:command('PtxArch')
  editor:await_pane('text', '.target sm_75')
  editor:keys(':split ptxlens.toml<CR>:s/75/86/<CR>:wq<CR>')
  editor:await_pane('text', '.target sm_86')
end

cases['a code lens opens its kernel'] = function(editor)
  editor:start('kernels.cu')
  editor:keys('/void last<CR>')
  await(function()
    return editor:lua([[return #vim.lsp.codelens.get(vim.fn.has('nvim-0.12') == 1 and { bufnr = 0 } or 0) >= 3]])
  end, true)
  editor:lua([[
    vim.ui.select = function(lenses, _, choose) choose(lenses[1]) end
    vim.lsp.codelens.run()
  ]])
  await(function()
    return editor:call('bufexists', 'ptxlens://preview')
  end, 1)
  editor:await_pane('winbar', 'kernels.cu: last')
end

cases['inlay hints and code lenses follow edits'] = function(editor)
  editor:write_file('k.cu', { '__device__ int cell;', '__global__ void k() {', '  int *p = &cell;', '  *p = 1;', '}' })
  editor:start('k.cu')
  local function hints()
    return editor:lua([[return vim.inspect(vim.lsp.inlay_hint.get({ bufnr = 0 }))]])
  end
  local function lenses()
    return editor:lua([[return vim.inspect(vim.lsp.codelens.get(vim.fn.has('nvim-0.12') == 1 and { bufnr = 0 } or 0))]])
  end
  await(hints, 'global')
  editor:keys('cw__shared__<Esc>')
  await(hints, 'shared')
  await(lenses, '4 B shared')
  await(lenses, 'registers')
end

cases[':checkhealth reports the server and faults in the options'] = function(editor)
  editor:start('kernels.cu', [[vim.g.ptxlens = { build_parser = false, refresh = 'never' }]])
  editor:command('checkhealth ptxlens')
  for _, text in ipairs({
    'target sm_80 (default)',
    '/bin/nvdisasm',
    'vim.g.ptxlens.refresh must be',
    ':PtxBuildParser',
  }) do
    await(function()
      return table.concat(editor:call('getline', 1, '$'), '\n')
    end, text)
  end
end

cases['a missing program is explained'] = function(editor)
  editor:start(nil, [[vim.lsp.config('ptxlens', { cmd = { 'no-such-ptxlens', 'lsp' } })]])
  editor:command('edit kernels.cu | PtxPreview')
  editor:await_notice('`no-such-ptxlens` was not found')
  editor:await_pane('winbar', '`no-such-ptxlens` was not found')
end

cases['the help tags are up to date'] = function(editor)
  editor:start()
  vim.uv.fs_copyfile(Editor.plugin .. '/doc/ptxlens.txt', editor.project .. '/ptxlens.txt')
  editor:command('helptags .')
  equal(vim.fn.readfile(Editor.plugin .. '/doc/tags'), editor:read_file('tags'))
  editor:command('help :PtxPreview')
  equal(editor:call('expand', '%:t'), 'ptxlens.txt')
end

return cases
