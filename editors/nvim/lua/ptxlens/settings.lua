--- The server's settings: the user's, with the target of `:PtxArch` over them.
local M = {}

---@type string?
local chosen_target

---@param config vim.lsp.ClientConfig
---@return table<string, any>
local function merged(config)
  local configured = vim.tbl_get(config, 'configured_settings') or {}
  return vim.tbl_extend('force', vim.empty_dict(), config.init_options or {}, configured, { arch = chosen_target })
end

--- Neovim sends `settings` once the server is up, and they replace the initial ones, so both must be whole.
---@param config vim.lsp.ClientConfig
---@return table<string, any>
function M.initialize(config)
  rawset(config, 'configured_settings', config.settings.ptxlens)
  config.settings.ptxlens = merged(config)
  return merged(config)
end

---@param target string? `nil` goes back to the configured one
function M.set_target(target)
  chosen_target = target
  for _, client in ipairs(vim.lsp.get_clients({ name = 'ptxlens' })) do
    client.settings.ptxlens = merged(client.config)
    client:notify('workspace/didChangeConfiguration', { settings = client.settings })
  end
end

return M
