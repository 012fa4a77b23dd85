--- Turns on inlay hints and code lenses, which Neovim leaves off.
local M = {}

--- Neovim 0.11 asks for lenses only when told to.
---@param buffer integer
local function keep_lenses_fresh(buffer)
  local group = vim.api.nvim_create_augroup('ptxlens.lenses.' .. buffer, {})
  ---@return boolean? finished
  local function refresh()
    if not require('ptxlens.server').client(buffer) then
      return true
    end
    ---@diagnostic disable-next-line: deprecated
    vim.lsp.codelens.refresh({ bufnr = buffer })
  end
  local events = { 'BufEnter', 'BufWritePost', 'CursorHold', 'InsertLeave', 'TextChanged' }
  vim.api.nvim_create_autocmd(events, { group = group, buffer = buffer, callback = refresh })
  vim.api.nvim_create_autocmd('User', { group = group, pattern = 'PtxlensChanged', callback = refresh })
end

---@param buffer integer
function M.attach(buffer)
  vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  if vim.lsp.codelens.enable then
    vim.lsp.codelens.enable(true, { bufnr = buffer })
  else
    keep_lenses_fresh(buffer)
  end
end

return M
