if vim.g.loaded_ptxlens then
  return
end
vim.g.loaded_ptxlens = true

if vim.fn.has('nvim-0.11') == 0 then
  vim.notify('ptxlens needs Neovim 0.11 or later', vim.log.levels.ERROR)
  return
end

-- A manager that knows nothing of subfolders only has to source this file.
if #vim.api.nvim_get_runtime_file('lua/ptxlens/commands.lua', false) == 0 then
  vim.opt.runtimepath:prepend(vim.fn.fnamemodify(debug.getinfo(1, 'S').source:sub(2), ':p:h:h'))
end

require('ptxlens.commands').define()

local group = vim.api.nvim_create_augroup('ptxlens', {})
vim.api.nvim_create_autocmd('FileType', {
  group = group,
  pattern = require('ptxlens.languages').served,
  callback = function(event)
    require('ptxlens.grammar').on_filetype(event.buf)
    require('ptxlens.server').warn_if_missing()
  end,
})
vim.api.nvim_create_autocmd('LspAttach', {
  group = group,
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == 'ptxlens' then
      require('ptxlens.annotations').attach(event.buf)
      require('ptxlens.server').announce_change()
    end
    require('ptxlens.settings').notice_zls()
  end,
})
vim.api.nvim_create_autocmd('BufWritePost', {
  group = group,
  callback = function(event)
    require('ptxlens.server').on_write(event.buf, event.match)
  end,
})

vim.filetype.add({ extension = { ptx = 'ptx' }, pattern = { ['.*%.ll'] = require('ptxlens.languages').detect_llvm } })
vim.lsp.enable('ptxlens')
