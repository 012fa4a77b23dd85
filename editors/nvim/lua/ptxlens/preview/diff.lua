--- Draws a listing's changes in place. Removed lines are virtual, so the map's line numbers still hold.
local M = {}

local namespace = vim.api.nvim_create_namespace('ptxlens.diff')

-- Neovim 0.12 renamed it.
---@diagnostic disable-next-line: deprecated
local diff = vim.text.diff or vim.diff

---@param buffer integer
function M.clear(buffer)
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
end

---@param buffer integer it holds `after`
---@param before string
---@param after string
---@return integer added
---@return integer removed
function M.draw(buffer, before, after)
  local old_lines = vim.split(before, '\n', { plain = true })
  local hunks = diff(before, after, { result_type = 'indices', algorithm = 'histogram' }) --[[@as integer[][] ]]
  local added, removed = 0, 0
  for _, hunk in ipairs(hunks) do
    local old_first, old_count, new_first, new_count = unpack(hunk)
    added, removed = added + new_count, removed + old_count
    local gone = {}
    for line = old_first, old_first + old_count - 1 do
      table.insert(gone, { { old_lines[line], 'PtxRemoved' } })
    end
    -- A hunk that only removes lines names the line before them.
    local above = new_count > 0 or new_first == 0
    vim.api.nvim_buf_set_extmark(
      buffer,
      namespace,
      math.max(new_first - 1, 0),
      0,
      { virt_lines = gone, virt_lines_above = above }
    )
    for line = new_first - 1, new_first + new_count - 2 do
      vim.api.nvim_buf_set_extmark(buffer, namespace, line, 0, {
        sign_text = '+',
        sign_hl_group = 'Added',
        line_hl_group = 'PtxAdded',
        priority = 20,
      })
    end
  end
  return added, removed
end

return M
