local M = {}

--- The filetypes that compile to PTX.
M.compiled = { 'cuda' }

M.served = vim.list_extend({ 'ptx' }, M.compiled)

---@param buffer integer
---@return boolean
function M.is_compiled(buffer)
  return vim.bo[buffer].buftype == '' and vim.list_contains(M.compiled, vim.bo[buffer].filetype)
end

---@param path string
---@return boolean
function M.is_header(path)
  return vim.list_contains({ 'cuh', 'h', 'hh', 'hpp', 'hxx', 'inc', 'inl' }, vim.fn.fnamemodify(path, ':e'))
end

return M
