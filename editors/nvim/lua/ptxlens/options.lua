--- The plug-in's own options, from `vim.g.ptxlens`. The server's are in its LSP configuration.
local M = {}

---@class ptxlens.Options
---@field refresh 'save'|'type'
---@field scope 'module'|'function'
---@field build_parser boolean

--- The first of each is the default.
local CHOICES = { refresh = { 'save', 'type' }, scope = { 'module', 'function' }, build_parser = { true, false } }

---@return ptxlens.Options options with the default for any that is wrong
---@return string[] faults
function M.get()
  local options, faults = {}, {}
  for name, choices in pairs(CHOICES) do
    options[name] = choices[1]
  end
  local given = vim.g.ptxlens or {}
  if type(given) ~= 'table' then
    return options, { 'vim.g.ptxlens must be a table' }
  end
  for name, value in pairs(given) do
    if not CHOICES[name] then
      table.insert(faults, ('vim.g.ptxlens has no option %s'):format(name))
    elseif not vim.list_contains(CHOICES[name], value) then
      table.insert(faults, ('vim.g.ptxlens.%s must be one of %s'):format(name, vim.inspect(CHOICES[name])))
    else
      options[name] = value
    end
  end
  return options, faults
end

return M
