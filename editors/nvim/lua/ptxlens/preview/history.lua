--- What each listing was at the previous save.
local M = {}

--- A large module's text is megabytes.
local CAPACITY = 32

--- The latest is last.
---@type { subject: string, saves: integer, saved: string?, previous: string? }[]
local records = {}
local saves = 0

function M.note_save()
  saves = saves + 1
end

function M.clear()
  records = {}
end

--- Notes a listing of `subject`, and gives the one to compare it with.
---@param subject string
---@param text string
---@param edited boolean whether it was made from unsaved text
---@return string?
function M.record(subject, text, edited)
  local record = { subject = subject, saves = saves }
  for index, known in ipairs(records) do
    if known.subject == subject then
      record = table.remove(records, index)
      break
    end
  end
  if edited or saves ~= record.saves then
    record.previous = record.saved
  end
  if not edited then
    record.saved, record.saves = text, saves
  end
  table.insert(records, record)
  if #records > CAPACITY then
    table.remove(records, 1)
  end
  return record.previous
end

return M
