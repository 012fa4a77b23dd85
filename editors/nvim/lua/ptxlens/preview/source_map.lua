--- Which lines of a listing came from which source, kept true as the source is edited.
--- Lines and columns count from 0, and columns are bytes.
local M = {}

---@class ptxlens.MapEntry
---@field startLine integer
---@field endLine integer
---@field uri string
---@field range lsp.Range

---@class ptxlens.Edit
---@field file string
---@field start lsp.Position
---@field old_end lsp.Position
---@field new_end lsp.Position

--- A piece of source, and the lines of the listing that came from it.
---@class ptxlens.Origin
---@field file string
---@field range lsp.Range
---@field lines integer[]

---@class ptxlens.SourceMap
---@field private by_file table<string, ptxlens.Origin[]>
---@field private by_line table<integer, ptxlens.Origin[]>
local SourceMap = {}
SourceMap.__index = SourceMap

---@param a lsp.Position
---@param b lsp.Position
---@return integer
local function compare(a, b)
  return a.line ~= b.line and a.line - b.line or a.character - b.character
end

---@param origin ptxlens.Origin
---@return boolean
local function survives(origin)
  return compare(origin.range.start, origin.range['end']) ~= 0
end

---@param range lsp.Range
---@param position lsp.Position
---@return boolean
function M.contains(range, position)
  return compare(range.start, position) <= 0 and compare(position, range['end']) <= 0
end

---@param position lsp.Position at or after the end of the edit
---@param edit ptxlens.Edit
---@return lsp.Position
local function shifted(position, edit)
  local columns = position.line == edit.old_end.line and edit.new_end.character - edit.old_end.character or 0
  return { line = position.line + edit.new_end.line - edit.old_end.line, character = position.character + columns }
end

--- Text inserted at either end stays outside the range, and a range whose text is all deleted becomes empty.
---@param range lsp.Range
---@param edit ptxlens.Edit
---@return lsp.Range
function M.moved(range, edit)
  local first, last = range.start, range['end']
  if compare(last, edit.start) <= 0 then
    return range
  elseif compare(first, edit.old_end) >= 0 then
    return { start = shifted(first, edit), ['end'] = shifted(last, edit) }
  end
  local starts_inside = compare(first, edit.start) > 0
  if compare(last, edit.old_end) >= 0 then
    return { start = starts_inside and edit.new_end or first, ['end'] = shifted(last, edit) }
  end
  return { start = starts_inside and edit.start or first, ['end'] = edit.start }
end

---@param entries ptxlens.MapEntry[]
---@param locate fun(uri: string, range: lsp.Range): string, lsp.Range gives the buffer's name, and the range in bytes
---@return ptxlens.SourceMap
function M.new(entries, locate)
  local by_file, by_line = {}, {}
  -- Instantiations and unrolled loops repeat a range thousands of times, and each edit moves every origin.
  local origins = {} ---@type table<string, ptxlens.Origin>
  for _, entry in ipairs(entries) do
    local first, last = entry.range.start, entry.range['end']
    local key = ('%d:%d:%d:%d:%s'):format(first.line, first.character, last.line, last.character, entry.uri)
    if not origins[key] then
      local file, range = locate(entry.uri, entry.range)
      origins[key] = { file = file, range = range, lines = {} }
      by_file[file] = by_file[file] or {}
      table.insert(by_file[file], origins[key])
    end
    for line = entry.startLine, entry.endLine - 1 do
      table.insert(origins[key].lines, line)
      by_line[line] = by_line[line] or {}
      table.insert(by_line[line], origins[key])
    end
  end
  return setmetatable({ by_file = by_file, by_line = by_line }, SourceMap)
end

---@param file string
---@return boolean
function SourceMap:has(file)
  return self.by_file[file] ~= nil
end

---@param edit ptxlens.Edit
function SourceMap:apply(edit)
  for _, origin in ipairs(self.by_file[edit.file] or {}) do
    origin.range = M.moved(origin.range, edit)
  end
end

--- The listing's lines for a source line, in order: of what starts on it, or else of the least that spans it.
---@param file string
---@param line integer
---@return integer[]
function SourceMap:lines_from(file, line)
  local least, found = math.huge, {}
  for _, origin in ipairs(self.by_file[file] or {}) do
    local first, last = origin.range.start.line, origin.range['end'].line
    local distance = first == line and 0 or last - first
    if first <= line and line <= last and distance <= least and survives(origin) then
      least, found = distance, distance < least and {} or found
      for _, listed in ipairs(origin.lines) do
        found[listed] = true
      end
    end
  end
  local lines = vim.tbl_keys(found)
  table.sort(lines)
  return lines
end

--- The innermost source of a line of the listing, then the calls that it was inlined through.
---@param line integer
---@return ptxlens.Origin[]
function SourceMap:origins_of(line)
  return vim.tbl_filter(survives, self.by_line[line] or {})
end

return M
