--- The preview's read-only buffer, and its windows.
local diff = require('ptxlens.preview.diff')

local M = {}

---@class ptxlens.Heading
---@field maker? string the compiler and target, if there is a listing
---@field subject string
---@field failure? string
---@field busy boolean

local FILETYPES = { ptx = 'ptx', sass = 'nvsass' }
local HIGHLIGHTS = {
  PtxLinked = 'Visual',
  PtxLinkedText = 'Search',
  PtxStale = 'Comment',
  PtxFailure = 'WarningMsg',
  PtxAdded = 'DiffAdd',
  PtxRemoved = 'DiffDelete',
}
local stale_namespace = vim.api.nvim_create_namespace('ptxlens.stale')

---@type integer?
M.buffer = nil

--- How many lines the diff adds and removes.
local changes = ''

---@return integer[]
function M.windows()
  return M.buffer and vim.fn.win_findbuf(M.buffer) or {}
end

---@param on_close fun()
---@return integer
local function create_buffer(on_close)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buffer, 'ptxlens://preview')
  vim.bo[buffer].bufhidden = 'wipe'
  vim.bo[buffer].modifiable = false
  vim.bo[buffer].undolevels = -1
  vim.bo[buffer].tabstop = 4
  vim.api.nvim_create_autocmd('BufWipeout', {
    buffer = buffer,
    callback = function()
      M.buffer, changes = nil, ''
      on_close()
    end,
  })
  for name, link in pairs(HIGHLIGHTS) do
    vim.api.nvim_set_hl(0, name, { link = link, default = true })
  end
  return buffer
end

--- Opens it beside the current window, unless this tab page has it.
---@param on_close fun()
---@return integer buffer
function M.open(on_close)
  local buffer = M.buffer or create_buffer(on_close)
  M.buffer = buffer
  if vim.fn.bufwinid(buffer) == -1 then
    local options = vim.wo[vim.api.nvim_open_win(buffer, false, { split = 'right', win = 0 })][0]
    options.wrap, options.list, options.spell, options.foldenable = false, false, false, false
    options.number, options.relativenumber, options.signcolumn = false, false, 'yes:1'
    options.scrollbind, options.cursorbind, options.colorcolumn = false, false, ''
  end
  return buffer
end

function M.close()
  if M.buffer then
    vim.api.nvim_buf_delete(M.buffer, { force = true })
  end
end

--- Replaces only what differs, and leaves each window on the text that it showed.
---@param buffer integer
---@param lines string[]
local function set_lines(buffer, lines)
  local old = vim.api.nvim_buf_get_lines(buffer, 0, -1, false)
  local shortest, same_start, same_end = math.min(#old, #lines), 0, 0
  while same_start < shortest and old[same_start + 1] == lines[same_start + 1] do
    same_start = same_start + 1
  end
  while same_start + same_end < shortest and old[#old - same_end] == lines[#lines - same_end] do
    same_end = same_end + 1
  end
  if same_start == #old and #old == #lines then
    return
  end

  local views = {} ---@type table<integer, vim.fn.winsaveview.ret>
  for _, window in ipairs(M.windows()) do
    views[window] = vim.api.nvim_win_call(window, vim.fn.winsaveview)
  end
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(
    buffer,
    same_start,
    #old - same_end,
    false,
    vim.list_slice(lines, same_start + 1, #lines - same_end)
  )
  vim.bo[buffer].modifiable = false
  for window, view in pairs(views) do
    local shift = view.topline > #old - same_end and #lines - #old or 0
    view.topline, view.lnum = view.topline + shift, view.lnum + shift
    vim.api.nvim_win_call(window, function()
      vim.fn.winrestview(view)
    end)
  end
end

---@param view ptxlens.View
---@param text string
---@param before? string what to show its changes from
function M.show(view, text, before)
  local buffer = assert(M.buffer)
  diff.clear(buffer)
  if vim.bo[buffer].filetype ~= FILETYPES[view] then
    vim.treesitter.stop(buffer)
    vim.bo[buffer].filetype = FILETYPES[view]
  end
  set_lines(buffer, vim.split(text:gsub('\n$', ''), '\n', { plain = true }))
  changes = before and (' · +%d -%d'):format(diff.draw(buffer, before, text)) or ''
end

function M.scroll_to_top()
  for _, window in ipairs(M.windows()) do
    vim.api.nvim_win_call(window, function()
      vim.fn.winrestview({ lnum = 1, col = 0, topline = 1 })
    end)
  end
end

--- A winbar evaluates `%{…}`.
---@param text string
---@return string
local function literal(text)
  return (vim.fn.strcharpart(text, 0, 200):gsub('%c', ' '):gsub('%%', '%%%%'))
end

---@param heading ptxlens.Heading
function M.mark(heading)
  local buffer = assert(M.buffer)
  local maker, failure = literal(heading.maker or ''), heading.failure and literal(heading.failure)
  local bar = (' %s%s %%<%s'):format(maker, changes, (heading.maker and '· ' or '') .. literal(heading.subject))
  if failure then
    bar = (heading.maker and '%%#PtxFailure# STALE%%* %s · %%<%%#PtxFailure#%s%%*' or '%s %%<%%#PtxFailure#%s%%*'):format(
      maker,
      failure
    )
  end
  for _, window in ipairs(M.windows()) do
    vim.wo[window][0].winbar = bar .. (heading.busy and '%= … ' or '')
  end

  vim.api.nvim_buf_clear_namespace(buffer, stale_namespace, 0, -1)
  if failure and heading.maker then
    local all = { end_row = vim.api.nvim_buf_line_count(buffer), hl_group = 'PtxStale', strict = false }
    vim.api.nvim_buf_set_extmark(buffer, stale_namespace, 0, 0, all)
  end
end

return M
