--- Turns on inlay hints and code lenses, which Neovim leaves off.
local server = require('ptxlens.server')

local M = {}

--- Neovim 0.11 asks for lenses only when told to.
local LENSES_ARE_MANUAL = vim.fn.has('nvim-0.12') == 0

---@type table<integer, fun()>
local cancel_lenses = {}

--- Unlike `vim.lsp.codelens.refresh()`, this is not dropped while an earlier request is out.
---@param buffer integer
local function refresh_lenses(buffer)
  local client = server.client(buffer)
  if cancel_lenses[buffer] then
    cancel_lenses[buffer]()
  end
  if client and client:supports_method('textDocument/codeLens') then
    local params = { textDocument = { uri = vim.uri_from_bufnr(buffer) } }
    cancel_lenses[buffer] = server.request(buffer, 'textDocument/codeLens', params, function(lenses, failure)
      if not failure then
        ---@diagnostic disable-next-line: deprecated
        vim.lsp.codelens.on_codelens(
          nil,
          lenses or {},
          { bufnr = buffer, client_id = client.id, method = 'textDocument/codeLens' }
        )
      end
    end)
  end
end

--- Neovim 0.12.2 takes the timer of the last edit for a request that is still to come, and so ignores every refresh.
local function forget_spent_timers()
  for _, provider in pairs(vim.tbl_get(vim.lsp, '_capability', 'all', 'codelens', 'active') or {}) do
    if provider.timer and provider.timer:is_closing() then
      provider.timer = nil
    end
  end
end

---@type lsp.Handler
function M.on_lens_refresh(failure, params, context)
  if not LENSES_ARE_MANUAL then
    forget_spent_timers()
    return vim.lsp.handlers[context.method](failure, params, context)
  end
  vim.tbl_map(refresh_lenses, vim.tbl_keys(vim.lsp.get_client_by_id(context.client_id).attached_buffers))
  return vim.NIL
end

---@param buffer integer
local function enable(buffer)
  vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  if not LENSES_ARE_MANUAL then
    return vim.lsp.codelens.enable(true, { bufnr = buffer })
  end
  vim.api.nvim_create_autocmd({ 'BufWritePost', 'InsertLeave', 'TextChanged' }, {
    group = vim.api.nvim_create_augroup('ptxlens.lenses.' .. buffer, {}),
    buffer = buffer,
    callback = function()
      refresh_lenses(buffer)
    end,
  })
  refresh_lenses(buffer)
end

--- They are turned on for every server of the buffer, so a file for the host is left as it is until it has a kernel.
---@param buffer integer
function M.attach(buffer)
  server.request(buffer, 'ptxlens/status', { textDocument = { uri = vim.uri_from_bufnr(buffer) } }, function(status)
    if not vim.api.nvim_buf_is_loaded(buffer) then
      return
    elseif not (status and status.isForHost) then
      return enable(buffer)
    end
    vim.api.nvim_create_autocmd('BufWritePost', {
      buffer = buffer,
      once = true,
      callback = function()
        M.attach(buffer)
      end,
    })
  end)
end

return M
