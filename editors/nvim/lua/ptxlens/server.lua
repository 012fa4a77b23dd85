--- Talking to the server.
local languages = require('ptxlens.languages')

local M = {}

---@class ptxlens.Status
---@field version string
---@field target string
---@field targetSource string
---@field backend string
---@field isForHost boolean
---@field targets string[]
---@field tools table<string, string|vim.NIL>

local STATUS_TIMEOUT_MS = 5000

---@param message string
---@param level? integer
function M.notify(message, level)
  vim.notify('ptxlens: ' .. message, level or vim.log.levels.ERROR)
end

---@return string? advice if the configured program does not exist
function M.missing_program()
  local command = vim.lsp.config.ptxlens.cmd
  if type(command) == 'table' and vim.fn.executable(command[1]) == 0 then
    return ('the program `%s` was not found: see :help ptxlens-install'):format(command[1])
  end
end

function M.warn_if_missing()
  local advice = M.missing_program()
  if advice then
    vim.schedule(function()
      vim.notify_once('ptxlens: ' .. advice, vim.log.levels.WARN)
    end)
  end
end

---@param buffer integer
---@return vim.lsp.Client?
function M.client(buffer)
  return vim.lsp.get_clients({ name = 'ptxlens', bufnr = buffer })[1]
end

--- Calls back later, with the result or a one-line reason, unless it is cancelled.
---@param buffer integer
---@param method string
---@param params table
---@param callback fun(result: any, failure: string?, code: integer?)
---@return fun() cancel
function M.request(buffer, method, params, callback)
  local pending = true
  ---@type fun(failure: lsp.ResponseError?, result: any)
  local function answer(failure, result)
    if pending then
      pending = false
      callback(
        result ~= vim.NIL and result or nil,
        failure and failure.message:match('[^\r\n]*'),
        failure and failure.code
      )
    end
  end

  local client = M.client(buffer)
  ---@diagnostic disable-next-line: param-type-mismatch
  local id = client and select(2, client:request(method, params, answer, buffer))
  if not id then
    vim.schedule(function()
      answer({ code = 0, message = M.missing_program() or 'the server is not attached to this buffer' })
    end)
  end
  return function()
    if pending and client and id then
      client:cancel_request(id)
    end
    pending = false
  end
end

--- Waits for the answer.
---@param buffer integer
---@return ptxlens.Status?
---@return string? failure
function M.status(buffer)
  local status, failure ---@type ptxlens.Status?, string?
  local params = { textDocument = { uri = vim.uri_from_bufnr(buffer) } }
  local cancel = M.request(buffer, 'ptxlens/status', params, function(...)
    status, failure = ...
  end)
  vim.wait(STATUS_TIMEOUT_MS, function()
    return (status or failure) ~= nil
  end, 5)
  cancel()
  return status, not status and (failure or 'the server did not answer') or nil
end

--- The server says where it wrote the module.
---@param buffer integer
function M.emit(buffer)
  local params = { command = 'ptxlens.emitPtx', arguments = { vim.uri_from_bufnr(buffer) } }
  M.request(buffer, 'workspace/executeCommand', params, function(_, failure)
    if failure then
      M.notify(failure)
    end
  end)
end

--- PTX or status may have changed, for a reason other than typing.
function M.announce_change()
  vim.api.nvim_exec_autocmds('User', { pattern = 'PtxlensChanged', modeline = false })
end

--- Neovim watches no files on Linux, so this reports those that it writes itself and the server does not have open.
---@param buffer integer
---@param path string
function M.on_write(buffer, path)
  local name = vim.fs.basename(path)
  if
    (name == 'ptxlens.toml' or name == 'compile_commands.json' or languages.is_header(path)) and not M.client(buffer)
  then
    local change = { uri = vim.uri_from_fname(path), type = vim.lsp.protocol.FileChangeType.Changed }
    for _, client in ipairs(vim.lsp.get_clients({ name = 'ptxlens' })) do
      client:notify('workspace/didChangeWatchedFiles', { changes = { change } })
    end
  end
end

return M
