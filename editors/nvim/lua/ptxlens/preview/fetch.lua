--- The requests behind one refresh of the preview.
local history = require('ptxlens.preview.history')
local languages = require('ptxlens.languages')
local positions = require('ptxlens.preview.positions')
local server = require('ptxlens.server')
local source_map = require('ptxlens.preview.source_map')

local M = {}

---@alias ptxlens.View 'ptx'|'sass'

---@class ptxlens.Query
---@field source integer
---@field view ptxlens.View
---@field position? lsp.Position in bytes; without it, the whole module

---@class ptxlens.Listing
---@field source integer
---@field file string
---@field view ptxlens.View
---@field subject string equal for listings of the same thing
---@field text string
---@field maker string the compiler and target
---@field functions string[]
---@field map ptxlens.SourceMap
---@field extent? lsp.Range the source of the functions, unless it is a whole module
---@field previous? string the text at the previous save

---@param source integer
---@return boolean
local function has_unsaved_edits(source)
  return vim.iter(vim.fn.getbufinfo({ bufmodified = 1 })):any(function(buffer)
    return buffer.bufnr == source or (languages.is_compiled(buffer.bufnr) and languages.may_be_part(buffer.name))
  end)
end

---@param query ptxlens.Query
---@param uri string
---@param answer table
---@return ptxlens.Listing
local function listing_of(query, uri, answer)
  local locate = positions.locator(query.source)
  local functions = type(answer.functions) == 'table' and answer.functions or {}
  return {
    source = query.source,
    file = vim.uri_to_fname(uri),
    view = query.view,
    subject = vim.json.encode({ uri, query.view, functions }),
    text = answer.text,
    maker = ('%s · %s'):format(answer.compiler, answer.target),
    functions = functions,
    map = source_map.new(answer.map, locate),
    extent = type(answer.range) == 'table' and select(2, locate(uri, answer.range)) or nil,
  }
end

--- Calls back with neither a listing nor a failure if the position is in no function.
---@param query ptxlens.Query
---@param for_diff boolean
---@param callback fun(listing: ptxlens.Listing?, failure: string?, code: integer?)
---@return fun() cancel
function M.start(query, for_diff, callback)
  local source = query.source
  local uri, edited = vim.uri_from_bufnr(source), has_unsaved_edits(source)
  local position = query.position and positions.to_server(source, query.position)
  local params = { textDocument = { uri = uri }, view = query.view, position = position }
  local cancel
  cancel = server.request(source, 'ptxlens/ptx', params, function(answer, ...)
    if not answer then
      return callback(nil, ...)
    end
    local listing = listing_of(query, uri, answer)
    listing.previous = history.record(listing.subject, listing.text, edited)
    if not (for_diff and listing.previous and query.view == 'ptx') then
      return callback(listing)
    end
    cancel = server.request(
      source,
      'ptxlens/renumber',
      { before = listing.previous, after = listing.text },
      function(before, ...)
        listing.previous = before and before.text
        callback(before and listing, ...)
      end
    )
  end)
  return function()
    cancel()
  end
end

return M
