--- The server's settings: the user's, with the target of `:PtxArch` over them.
local M = {}

---@type string?
local chosen_target
local has_zls = false

---@param config vim.lsp.ClientConfig
---@return table<string, any>
local function merged(config)
  local configured = vim.tbl_get(config, 'configured_settings') or {}
  local detected = vim.empty_dict()
  detected.zls = has_zls or nil
  return vim.tbl_extend('force', detected, config.init_options or {}, configured, { arch = chosen_target })
end

--- Neovim sends `settings` once the server is up, and they replace the initial ones, so both must be whole.
---@param config vim.lsp.ClientConfig
---@return table<string, any>
function M.initialize(config)
  rawset(config, 'configured_settings', config.settings.ptxlens)
  config.settings.ptxlens = merged(config)
  return merged(config)
end

local function send()
  for _, client in ipairs(vim.lsp.get_clients({ name = 'ptxlens' })) do
    client.settings.ptxlens = merged(client.config)
    client:notify('workspace/didChangeConfiguration', { settings = client.settings })
  end
end

---@param target string? `nil` goes back to the configured one
function M.set_target(target)
  chosen_target = target
  send()
end

--- Unless the user has said otherwise, what zls offers is left to it once it has been seen.
function M.notice_zls()
  if #vim.lsp.get_clients({ name = 'zls' }) == 0 then
    return
  end
  has_zls = true
  for _, client in ipairs(vim.lsp.get_clients({ name = 'ptxlens' })) do
    if vim.tbl_get(client.settings, 'ptxlens', 'zls') == nil then
      return send()
    end
  end
end

return M
