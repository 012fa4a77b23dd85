--- Reports the edits made to buffers, as ranges.
local M = {}

---@type table<integer, true>
local watched = {}

---@param start lsp.Position
---@param lines integer
---@param columns integer
---@return lsp.Position
local function advanced(start, lines, columns)
  return { line = start.line + lines, character = lines == 0 and start.character + columns or columns }
end

--- Does nothing for a buffer that is watched already.
---@param buffer integer
---@param on_edit fun(buffer: integer, edit: ptxlens.Edit)
---@param on_reload fun(buffer: integer)
function M.watch(buffer, on_edit, on_reload)
  if watched[buffer] or not vim.api.nvim_buf_is_loaded(buffer) or vim.bo[buffer].buftype ~= '' then
    return
  end
  watched[buffer] = true
  vim.api.nvim_buf_attach(buffer, false, {
    on_bytes = function(_, _, _, line, column, _, old_lines, old_columns, _, new_lines, new_columns)
      local start = { line = line, character = column }
      on_edit(buffer, {
        file = vim.api.nvim_buf_get_name(buffer),
        start = start,
        old_end = advanced(start, old_lines, old_columns),
        new_end = advanced(start, new_lines, new_columns),
      })
    end,
    on_reload = function()
      on_reload(buffer)
    end,
    on_detach = function()
      watched[buffer] = nil
    end,
  })
end

return M
