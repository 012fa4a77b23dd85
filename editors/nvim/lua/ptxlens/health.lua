local server = require('ptxlens.server')

local M = {}

local TOOL_USES = {
  nvcc = 'compiling unsupported CUDA',
  zig = 'compiling unsupported Zig',
  llc = 'compiling unsupported LLVM IR',
  ptxas = 'register counts and SASS',
  nvdisasm = 'SASS',
}

local function check_program()
  local missing = server.missing_program()
  local command = vim.lsp.config.ptxlens.cmd
  if missing then
    vim.health.error(missing, 'Run `cargo install --locked --path server` in the repository.')
  elseif type(command) == 'table' then
    local result = vim.system({ command[1], '--version' }, { text = true }):wait()
    if result.code == 0 then
      vim.health.ok(('%s at %s'):format(vim.trim(result.stdout), vim.fn.exepath(command[1])))
    else
      vim.health.error(('`%s --version` failed: %s'):format(command[1], result.stderr))
    end
  end
end

---@param client vim.lsp.Client
local function check_client(client)
  local buffer = next(client.attached_buffers)
  if not buffer then
    return
  end
  local status, failure = server.status(buffer)
  if not status then
    return vim.health.error(assert(failure))
  end
  local root = client.root_dir or 'files outside a project'
  vim.health.ok(
    ('Running for %s: target %s (%s), backend %s'):format(root, status.target, status.targetSource, status.backend)
  )
  for tool, use in vim.spairs(TOOL_USES) do
    local path = status.tools[tool]
    vim.health.info(('%s, for %s: %s'):format(tool, use, type(path) == 'string' and path or 'not available'))
  end
end

local function check_highlighting()
  if require('ptxlens.grammar').load() then
    vim.health.ok('The tree-sitter parser for PTX is built')
  else
    vim.health.warn(
      'The tree-sitter parser for PTX is not built, so hovers are not highlighted',
      'Run :PtxBuildParser.'
    )
  end
  if vim.treesitter.language.add('cuda') then
    vim.health.ok('The tree-sitter parser for CUDA is installed')
  else
    vim.health.info('PTX in asm strings is highlighted only with the tree-sitter parser for CUDA')
  end
end

function M.check()
  vim.health.start('Server')
  check_program()
  local clients = vim.lsp.get_clients({ name = 'ptxlens' })
  vim.tbl_map(check_client, clients)
  if #clients == 0 then
    vim.health.info('Not running. It starts when a CUDA, Zig, LLVM IR or PTX file is opened.')
  end

  vim.health.start('Options')
  local _, faults = require('ptxlens.options').get()
  vim.tbl_map(vim.health.error, faults)
  if #faults == 0 then
    vim.health.ok('vim.g.ptxlens has no faults')
  end

  vim.health.start('Highlighting')
  check_highlighting()
end

return M
