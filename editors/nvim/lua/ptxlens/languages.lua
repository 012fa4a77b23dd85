local M = {}

--- The filetypes that compile to PTX.
M.compiled = { 'cuda', 'zig', 'llvm' }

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

--- Whether another file may include or import it.
---@param path string
---@return boolean
function M.may_be_part(path)
  return M.is_header(path) or vim.endswith(path, '.zig')
end

--- Neovim takes many a `.ll` file for LifeLines, since it looks only for a comment or a `target` line.
---@param buffer? integer
---@return string? filetype
function M.detect_llvm(_, buffer)
  for _, line in ipairs(buffer and vim.api.nvim_buf_get_lines(buffer, 0, 100, false) or {}) do
    if line:find('^define .*@') or line:find('^declare .*@') or line:find('^[@%%][%w_.$"-]+ = ') then
      return 'llvm'
    end
  end
end

return M
