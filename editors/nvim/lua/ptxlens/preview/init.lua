--- What the preview shows, and when it asks the server again.
local edits = require('ptxlens.preview.edits')
local fetch = require('ptxlens.preview.fetch')
local history = require('ptxlens.preview.history')
local languages = require('ptxlens.languages')
local link = require('ptxlens.preview.link')
local options = require('ptxlens.options')
local pane = require('ptxlens.preview.pane')
local positions = require('ptxlens.preview.positions')
local server = require('ptxlens.server')
local source_map = require('ptxlens.preview.source_map')

local M = {}

---@class ptxlens.Choice
---@field scope? 'module'|'function'
---@field view? ptxlens.View
---@field diff? boolean
---@field position? lsp.Position in bytes, in the function to show

---@class ptxlens.Preview: ptxlens.Choice
---@field source integer
---@field shown? ptxlens.Listing
---@field failure? string
---@field outdated? boolean whether something has changed that `shown` does not reflect yet
---@field cancel_request? fun() while one is out
---@field typed? boolean whether the cursor's next move comes from an edit

local TYPING_PAUSE_MS = 200
local CURSOR_PAUSE_MS = 80
local OVERTAKEN = { vim.lsp.protocol.ErrorCodes.ContentModified, vim.lsp.protocol.ErrorCodes.ServerCancelled }

local timer = assert(vim.uv.new_timer())

--- While the pane is open.
---@type ptxlens.Preview?
local open

---@return lsp.Position
local function cursor()
  return { line = vim.fn.line('.') - 1, character = vim.fn.col('.') - 1 }
end

---@param listing ptxlens.Listing
---@return string
local function title_of(listing)
  local file = vim.fs.basename(listing.file)
  local first, others = listing.functions[1], #listing.functions - 1
  return file .. (first and ': ' .. first or '') .. (others > 0 and (' and %d more'):format(others) or '')
end

---@param preview ptxlens.Preview
local function mark(preview)
  local shown, busy = preview.shown, preview.cancel_request ~= nil
  local wanted = preview.view == 'sass' and 'a kernel' or 'a device function'
  local waiting = busy and 'Compiling' or ('Put the cursor in %s.'):format(wanted)
  pane.mark({
    maker = shown and shown.maker,
    subject = shown and title_of(shown) or waiting,
    failure = preview.failure,
    busy = busy,
  })
end

---@param preview ptxlens.Preview
---@param afresh boolean whether it is a listing of something else, in which the old scroll position means nothing
local function render(preview, afresh)
  local shown = preview.shown
  if shown then
    pane.show(shown.view, shown.text, preview.diff and (shown.previous or shown.text) or nil)
  else
    pane.show(preview.view, '')
  end
  if afresh then
    pane.scroll_to_top()
  end
  mark(preview)
  link.update(shown and shown.map, afresh)
end

---@param preview ptxlens.Preview
local function cancel(preview)
  timer:stop()
  if preview.cancel_request then
    preview.cancel_request()
    preview.cancel_request = nil
  end
end

---@param listing ptxlens.Listing
---@param edit ptxlens.Edit
local function follow(listing, edit)
  listing.map:apply(edit)
  if listing.extent and listing.file == edit.file then
    listing.extent = source_map.moved(listing.extent, edit)
  end
end

---@type fun(preview: ptxlens.Preview, delay: integer)
local schedule

---@param preview ptxlens.Preview
---@param again? ptxlens.Listing what to ask for in place of the cursor's function
local function refresh(preview, again)
  cancel(preview)
  local query =
    { source = preview.source, view = preview.view, position = preview.scope == 'function' and preview.position or nil }
  if again then
    query.source, query.position = again.source, again.extent and again.extent.start
  end
  if not vim.api.nvim_buf_is_loaded(query.source) then
    preview.failure = 'the source is closed'
    return mark(preview)
  end

  ---@type fun(listing: ptxlens.Listing?, failure: string?, code: integer?)
  local function receive(listing, failure, code)
    local shown = preview.shown
    preview.cancel_request = nil
    if vim.list_contains(OVERTAKEN, code) then
      return schedule(preview, TYPING_PAUSE_MS)
    elseif listing then
      preview.shown = listing
    elseif failure then
      preview.shown = shown and shown.source == query.source and shown.view == query.view and shown or nil
    elseif again and again.view ~= query.view then
      preview.shown = nil
    elseif again then
      failure = 'the function was not found'
    elseif shown and (preview.outdated or preview.failure) then
      return refresh(preview, shown)
    end
    preview.failure, preview.outdated = failure, false
    render(preview, listing ~= nil and listing.subject ~= (shown and shown.subject))
  end
  preview.cancel_request = fetch.start(query, preview.diff, receive)
  mark(preview)
end

function schedule(preview, delay)
  cancel(preview)
  local function fire()
    if open == preview then
      refresh(preview)
    end
  end
  timer:start(delay, 0, vim.schedule_wrap(fire))
end

---@param delay integer
local function invalidate(delay)
  if open then
    open.outdated = true
    schedule(open, delay)
  end
end

---@param buffer integer
---@return boolean
local function depends_on(buffer)
  local file, shown = vim.api.nvim_buf_get_name(buffer), open and open.shown
  return languages.is_compiled(buffer) or languages.is_header(file) or (shown ~= nil and shown.map:has(file))
end

---@param buffer integer
---@param edit ptxlens.Edit
local function on_edit(buffer, edit)
  if not open or not depends_on(buffer) then
    return
  end
  open.typed = true
  if open.shown then
    follow(open.shown, edit)
  end
  if options.get().refresh == 'type' or vim.startswith(edit.file, 'untitled:') then
    invalidate(TYPING_PAUSE_MS)
  elseif open.cancel_request then
    -- The map on its way could be for the text before this edit or after it.
    schedule(open, TYPING_PAUSE_MS)
  end
end

---@param buffer integer
local function on_save(buffer)
  if open and depends_on(buffer) then
    history.note_save()
    invalidate(0)
  end
end

---@param buffer integer
local function watch(buffer)
  edits.watch(buffer, on_edit, on_save)
end

---@param preview ptxlens.Preview
local function on_cursor(preview)
  local buffer, shown, typed = vim.api.nvim_get_current_buf(), preview.shown, preview.typed
  preview.typed = false
  link.update(shown and shown.map, not typed)

  local switched = buffer ~= preview.source
  -- A look into a header leaves the module of its includer in place.
  local visiting = switched and preview.scope == 'module' and languages.is_header(vim.api.nvim_buf_get_name(buffer))
  if visiting or not languages.is_compiled(buffer) then
    return
  end
  preview.source, preview.position = buffer, cursor()
  local inside = shown
    and shown.source == buffer
    and shown.extent
    and source_map.contains(shown.extent, preview.position)
  if switched or (preview.scope == 'function' and not typed and not inside) then
    schedule(preview, CURSOR_PAUSE_MS)
  elseif inside and not preview.outdated then
    -- The cursor is back before another function has arrived.
    cancel(preview)
    mark(preview)
  end
end

---@param preview ptxlens.Preview
local function listen(preview)
  local group = vim.api.nvim_create_augroup('ptxlens.preview', {})
  ---@param events string|string[]
  ---@param callback fun(buffer: integer)
  ---@param pattern? string
  local function on(events, callback, pattern)
    vim.api.nvim_create_autocmd(events, {
      group = group,
      pattern = pattern,
      callback = function(event)
        callback(event.buf)
      end,
    })
  end
  on({ 'CursorMoved', 'CursorMovedI', 'BufEnter' }, function()
    on_cursor(preview)
  end)
  on({ 'BufEnter', 'BufReadPost' }, watch)
  on('BufWritePost', on_save)
  on('User', function()
    invalidate(0)
  end, 'PtxlensChanged')
  vim.tbl_map(watch, vim.api.nvim_list_bufs())
end

---@param preview ptxlens.Preview
---@param buffer integer
local function map_keys(preview, buffer)
  ---@type fun(key: string, description: string, action: fun())
  local function map(key, description, action)
    vim.keymap.set('n', key, action, { buffer = buffer, desc = description, nowait = true })
  end
  map('q', 'Close the preview', M.close)
  map('d', 'Toggle the changes since the previous save', function()
    M.open(preview.source, { diff = not preview.diff })
  end)
  map('s', 'Switch between PTX and SASS', function()
    M.open(preview.source, { view = preview.view == 'ptx' and 'sass' or 'ptx' })
  end)
  map('c', "Switch between the module and the cursor's function", function()
    M.open(preview.source, { scope = preview.scope == 'module' and 'function' or 'module' })
  end)
  map('<CR>', 'Go to the source', function()
    if preview.shown then
      link.jump(preview.shown.map, preview.source)
    end
  end)
end

local function on_close()
  cancel(assert(open))
  open = nil
  link.clear()
  history.clear()
  vim.api.nvim_del_augroup_by_name('ptxlens.preview')
end

---@param source integer
---@param choice ptxlens.Choice
function M.open(source, choice)
  if not vim.api.nvim_buf_is_valid(source) or not languages.is_compiled(source) then
    return server.notify('this is not a CUDA, Zig or LLVM IR buffer')
  end
  local position = choice.position or (source == vim.api.nvim_get_current_buf() and cursor() or nil)
  local buffer = pane.open(on_close)
  if not open then
    open = { source = source, scope = options.get().scope, view = 'ptx', diff = false }
    listen(open)
    map_keys(open, buffer)
  end
  open.source, open.position = source, position or open.position
  for name, value in pairs(choice) do
    open[name] = value
  end
  open.outdated = true
  refresh(open)
end

--- For a code lens.
---@param uri string
---@param position lsp.Position
function M.open_at(uri, position)
  local source = vim.uri_to_bufnr(uri)
  M.open(source, { scope = 'function', position = positions.from_server(source, position) })
end

M.close = pane.close

---@return integer buffer the current one, where the pane stands for its source
function M.subject()
  local buffer = vim.api.nvim_get_current_buf()
  return open and buffer == pane.buffer and open.source or buffer
end

return M
