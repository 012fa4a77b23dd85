--- Highlights what the cursor's line matches in the other pane. Only the current window leads, so it cannot loop.
local pane = require('ptxlens.preview.pane')

local M = {}

local namespace = vim.api.nvim_create_namespace('ptxlens.link')

---@type table<integer, true>
local marked_buffers = {}

function M.clear()
  for buffer in pairs(marked_buffers) do
    if vim.api.nvim_buf_is_valid(buffer) then
      vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
    end
  end
  marked_buffers = {}
end

---@param buffer integer
---@param line integer
---@param column integer
---@param mark vim.api.keyset.set_extmark
local function add_mark(buffer, line, column, mark)
  marked_buffers[buffer] = true
  mark.strict = false
  vim.api.nvim_buf_set_extmark(buffer, namespace, line, column, mark)
end

---@param window integer
---@param lines integer[]
---@param nearest boolean whether to go to the nearest of them, and not the first
local function bring_into_sight(window, lines, nearest)
  local top, bottom = vim.fn.line('w0', window) - 1, vim.fn.line('w$', window) - 1
  local middle, chosen = (top + bottom) / 2, lines[1]
  for _, line in ipairs(lines) do
    if top <= line and line <= bottom then
      return
    elseif nearest and math.abs(line - middle) < math.abs(chosen - middle) then
      chosen = line
    end
  end
  if chosen then
    vim.api.nvim_win_call(window, function()
      vim.fn.winrestview({
        lnum = chosen + 1,
        col = 0,
        topline = math.max(1, chosen + 1 - math.floor(vim.fn.winheight(0) / 2)),
      })
    end)
  end
end

---@param lines integer[]
---@param reveal boolean
local function mark_listing(lines, reveal)
  for _, line in ipairs(lines) do
    add_mark(pane.buffer, line, 0, { line_hl_group = 'PtxLinked' })
  end
  for _, window in ipairs(reveal and pane.windows() or {}) do
    -- Of a template's many instantiations, stay with the one that is being read.
    bring_into_sight(window, lines, true)
  end
end

---@param origins ptxlens.Origin[]
---@param reveal boolean
local function mark_sources(origins, reveal)
  for _, window in ipairs(vim.api.nvim_tabpage_list_wins(0)) do
    local buffer, lines = vim.api.nvim_win_get_buf(window), {}
    for _, origin in ipairs(origins) do
      if origin.file == vim.api.nvim_buf_get_name(buffer) then
        local first, last = origin.range.start, origin.range['end']
        -- A line highlight would paint over the expression's.
        add_mark(
          buffer,
          first.line,
          0,
          { end_row = last.line + 1, hl_eol = true, hl_group = 'PtxLinked', priority = 150 }
        )
        add_mark(
          buffer,
          first.line,
          first.character,
          { end_row = last.line, end_col = last.character, hl_group = 'PtxLinkedText' }
        )
        table.insert(lines, first.line)
      end
    end
    if reveal then
      bring_into_sight(window, lines, false)
    end
  end
end

---@param map ptxlens.SourceMap?
---@param reveal boolean
function M.update(map, reveal)
  M.clear()
  local line = vim.fn.line('.') - 1
  if map and vim.api.nvim_get_current_buf() == pane.buffer then
    mark_sources(map:origins_of(line), reveal)
  elseif map then
    mark_listing(map:lines_from(vim.api.nvim_buf_get_name(0), line), reveal)
  end
end

--- From a line of the listing, goes to its innermost source.
---@param map ptxlens.SourceMap
---@param source integer the buffer whose window to use, if the file is not on the screen
function M.jump(map, source)
  local origin = map:origins_of(vim.fn.line('.') - 1)[1]
  if not origin then
    return
  end
  local buffer = vim.fn.bufadd(origin.file)
  if vim.fn.win_gotoid(vim.fn.bufwinid(buffer)) == 0 and vim.fn.win_gotoid(vim.fn.bufwinid(source)) == 0 then
    vim.cmd('leftabove vsplit')
  end
  vim.cmd("normal! m'")
  vim.bo[buffer].buflisted = true
  vim.api.nvim_win_set_buf(0, buffer)
  vim.fn.cursor(origin.range.start.line + 1, origin.range.start.character + 1)
end

return M
