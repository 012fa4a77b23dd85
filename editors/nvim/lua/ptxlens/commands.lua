--- The user commands. What they need is loaded when they run.
local M = {}

---@type table<string, ptxlens.Choice>
local PREVIEW_WORDS = {
  module = { scope = 'module' },
  ['function'] = { scope = 'function' },
  ptx = { view = 'ptx' },
  sass = { view = 'sass' },
  diff = { diff = true },
  nodiff = { diff = false },
}

---@return integer buffer the current one, where the preview stands for its source
local function subject()
  return require('ptxlens.preview').subject()
end

---@param words string[]
---@param lead string
---@return string[]
local function starting_with(words, lead)
  return vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, words)
end

---@param command vim.api.keyset.create_user_command.command_args
local function preview(command)
  if command.args == 'close' then
    return require('ptxlens.preview').close()
  end
  local choice = {}
  for _, word in ipairs(command.fargs) do
    if not PREVIEW_WORDS[word] then
      return require('ptxlens.server').notify(('`%s` is not understood: see :help :PtxPreview'):format(word))
    end
    choice = vim.tbl_extend('force', choice, PREVIEW_WORDS[word])
  end
  require('ptxlens.preview').open(subject(), choice)
end

function M.define()
  vim.api.nvim_create_user_command('PtxPreview', preview, {
    desc = 'Show the PTX beside its source',
    nargs = '*',
    bar = true,
    complete = function(lead)
      return starting_with(vim.fn.sort(vim.list_extend(vim.tbl_keys(PREVIEW_WORDS), { 'close' })), lead)
    end,
  })

  vim.api.nvim_create_user_command('PtxEmit', function()
    require('ptxlens.server').emit(subject())
  end, { desc = 'Write the PTX module', bar = true })

  vim.api.nvim_create_user_command('PtxArch', function(command)
    if command.args == '' then
      require('ptxlens.target').pick(subject())
    else
      require('ptxlens.target').set(subject(), vim.trim(command.args))
    end
  end, {
    desc = 'Choose the target',
    nargs = '?',
    bar = true,
    complete = function(lead)
      return starting_with(require('ptxlens.target').names(subject()), lead)
    end,
  })

  vim.api.nvim_create_user_command('PtxBuildParser', function()
    require('ptxlens.grammar').build(function(failure)
      require('ptxlens.server').notify(failure or 'built the PTX parser', not failure and vim.log.levels.INFO or nil)
    end)
  end, { desc = 'Compile the tree-sitter parser for PTX', bar = true })
end

return M
