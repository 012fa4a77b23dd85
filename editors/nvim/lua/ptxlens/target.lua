local server = require('ptxlens.server')
local settings = require('ptxlens.settings')

local M = {}

local UNSET = 'unset'

---@param status ptxlens.Status
---@return string[] names the newest target first
local function choices(status)
  return vim.list_extend(vim.iter(status.targets):rev():totable(), { UNSET })
end

---@param name string
local function choose(name)
  settings.set_target(name ~= UNSET and name or nil)
end

---@param buffer integer
---@return string[]
function M.names(buffer)
  local status = server.status(buffer)
  return status and choices(status) or {}
end

---@param buffer integer
---@param name string
function M.set(buffer, name)
  local status, failure = server.status(buffer)
  if not status then
    server.notify(assert(failure))
  elseif not vim.list_contains(choices(status), name) then
    server.notify(('`%s` is not a target'):format(name))
  else
    choose(name)
  end
end

---@param buffer integer
function M.pick(buffer)
  local status, failure = server.status(buffer)
  if not status then
    return server.notify(assert(failure))
  end
  vim.ui.select(
    choices(status),
    { prompt = ('Target, now %s (%s):'):format(status.target, status.targetSource) },
    function(name)
      if name then
        choose(name)
      end
    end
  )
end

return M
