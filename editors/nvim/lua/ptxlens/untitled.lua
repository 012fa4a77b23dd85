--- Neovim gives every unnamed buffer the URI `file://`, so one needs a name before a server can tell it apart.
local M = {}

--- Does what `:write FILE` does to an unnamed buffer.
---@param buffer integer
---@param path string
local function adopt(buffer, path)
  local client = require('ptxlens.server').client(buffer)
  if client then
    vim.lsp.buf_detach_client(buffer, client.id)
  end
  vim.api.nvim_buf_set_name(buffer, path)
  -- Only a buffer that has written its own file counts as saved.
  vim.cmd('silent noautocmd write!')
  vim.api.nvim_exec_autocmds('FileType', { buffer = buffer, modeline = false })
end

---@param buffer integer
function M.name(buffer)
  if vim.api.nvim_buf_get_name(buffer) ~= '' then
    return
  end
  local name = ('untitled:///Untitled-%d'):format(buffer)
  vim.api.nvim_buf_set_name(buffer, name)
  vim.api.nvim_create_autocmd('BufWritePost', {
    buffer = buffer,
    once = true,
    callback = function(event)
      if vim.api.nvim_buf_get_name(buffer) == name then
        adopt(buffer, event.match)
      end
    end,
  })
end

return M
