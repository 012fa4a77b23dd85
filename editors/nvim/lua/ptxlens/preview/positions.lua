--- Between the server's positions and the editor's. The server agrees to UTF-8 unless the user's capabilities leave it out.
local server = require('ptxlens.server')

local M = {}

---@param buffer integer
---@return 'utf-8'|'utf-16'|'utf-32'
local function encoding_of(buffer)
  local client = server.client(buffer)
  return client and client.offset_encoding or 'utf-8'
end

---@param buffer integer
---@param line integer
---@return string
local function text_of(buffer, line)
  return vim.api.nvim_buf_get_lines(buffer, line, line + 1, false)[1] or ''
end

---@param buffer integer
---@param position lsp.Position in bytes
---@return lsp.Position
function M.to_server(buffer, position)
  local character = vim.str_utfindex(text_of(buffer, position.line), encoding_of(buffer), position.character, false)
  return { line = position.line, character = character }
end

---@param buffer integer
---@param position lsp.Position
---@param encoding? 'utf-8'|'utf-16'|'utf-32'
---@return lsp.Position position in bytes
function M.from_server(buffer, position, encoding)
  local text = text_of(buffer, position.line)
  -- The line may have changed since the request, so a column that needs no conversion must not be clamped to it.
  if not text:find('[\128-\255]') then
    return position
  end
  return {
    line = position.line,
    character = vim.str_byteindex(text, encoding or encoding_of(buffer), position.character, false),
  }
end

--- Turns the places in an answer about `source` into buffer names and bytes.
---@param source integer
---@return fun(uri: string, range: lsp.Range): string, lsp.Range
function M.locator(source)
  local encoding = encoding_of(source)
  local buffers = {} ---@type table<string, integer>
  for _, buffer in ipairs(vim.tbl_filter(vim.api.nvim_buf_is_loaded, vim.api.nvim_list_bufs())) do
    buffers[vim.api.nvim_buf_get_name(buffer)] = buffer
  end
  return function(uri, range)
    local file = vim.uri_to_fname(uri)
    local buffer = buffers[file]
    if encoding == 'utf-8' or not buffer then
      return file, range
    end
    return file,
      { start = M.from_server(buffer, range.start, encoding), ['end'] = M.from_server(buffer, range['end'], encoding) }
  end
end

return M
