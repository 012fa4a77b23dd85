--- The tree-sitter grammar for PTX, built from the compiler's own copy in this checkout.
local M = {}

local SOURCES = vim.fn.fnamemodify(vim.fn.resolve(debug.getinfo(1, 'S').source:sub(2)), ':p:h:h:h:h:h')
  .. '/compiler/isa/grammar'
local PARSER = SOURCES .. '/src/parser.c'

local loaded, tried = false, false

---@param path string
---@return string?
local function read(path)
  local file = io.open(path, 'rb')
  if file then
    local text = file:read('*a')
    file:close()
    return text
  end
end

--- It is named after its source, so that an update never meets an old parser.
---@return string?
local function library_path()
  local source = read(PARSER)
  return source and ('%s/ptxlens/ptx-%s.so'):format(vim.fn.stdpath('data'), vim.fn.sha256(source):sub(1, 16))
end

---@return string[]?
local function c_compiler()
  for _, command in ipairs({ vim.env.CC or 'cc', 'cc', 'gcc', 'clang' }) do
    local words = vim.split(command, '%s+', { trimempty = true })
    if words[1] and vim.fn.executable(words[1]) == 1 then
      return words
    end
  end
end

---@return boolean
function M.load()
  local library = not loaded and library_path()
  if library and vim.uv.fs_stat(library) and pcall(vim.treesitter.language.add, 'ptx', { path = library }) then
    vim.treesitter.query.set('ptx', 'highlights', assert(read(SOURCES .. '/queries/highlights.scm')))
    loaded = true
  end
  return loaded
end

---@param buffer integer
local function highlight(buffer)
  if loaded and vim.bo[buffer].filetype == 'ptx' then
    vim.treesitter.start(buffer, 'ptx')
  end
end

---@param on_done fun(failure: string?)
function M.build(on_done)
  local library, command = library_path(), c_compiler()
  if not library then
    return on_done(PARSER .. ' is missing: install the whole repository, not only editors/nvim')
  elseif not command then
    return on_done('no C compiler was found: install one, or set $CC')
  end
  local made, failure = pcall(vim.fn.mkdir, vim.fs.dirname(library), 'p')
  if not made then
    return on_done(tostring(failure))
  end
  -- Another Neovim may be loading or building the same file.
  local partial = ('%s.%d'):format(library, vim.fn.getpid())
  vim.list_extend(command, { '-shared', '-fPIC', '-O1', '-I', SOURCES .. '/src', PARSER, '-o', partial })
  ---@param result vim.SystemCompleted
  local function finish(result)
    if result.code ~= 0 or not vim.uv.fs_rename(partial, library) or not M.load() then
      return on_done(('%s did not make a parser\n%s'):format(command[1], result.stderr))
    end
    vim.tbl_map(highlight, vim.api.nvim_list_bufs())
    on_done()
  end
  vim.system(command, { text = true }, vim.schedule_wrap(finish))
end

---@param buffer integer
function M.on_filetype(buffer)
  if not tried then
    tried = true
    if not M.load() and require('ptxlens.options').get().build_parser then
      -- The syntax file serves if this fails, and :checkhealth says so.
      M.build(function() end)
    end
  end
  highlight(buffer)
end

return M
