---@type vim.lsp.Config
return {
  cmd = { 'ptxlens', 'lsp' },
  filetypes = require('ptxlens.languages').served,
  root_markers = { 'ptxlens.toml', 'compile_commands.json', '.git', 'build.zig' },
  -- The one hook that runs before a buffer is opened on the server. The root is left to the markers.
  root_dir = function(buffer, on_dir)
    require('ptxlens.untitled').name(buffer)
    on_dir()
  end,
  capabilities = { experimental = { ptxlens = true }, workspace = { codeLens = { refreshSupport = true } } },
  -- A request only flushes its own buffer's edits, but the answer may depend on a header's.
  flags = { debounce_text_changes = 0 },
  settings = {},
  before_init = function(params, config)
    params.initializationOptions = require('ptxlens.settings').initialize(config)
  end,
  on_exit = vim.schedule_wrap(function()
    require('ptxlens.server').announce_change()
  end),
  handlers = {
    ['workspace/codeLens/refresh'] = function(...)
      return require('ptxlens.annotations').on_lens_refresh(...)
    end,
    ['ptxlens/changed'] = function()
      require('ptxlens.server').announce_change()
    end,
  },
  commands = {
    ['ptxlens.preview'] = function(command)
      local uri, position = unpack(command.arguments)
      require('ptxlens.preview').open_at(uri --[[@as string]], position --[[@as lsp.Position]])
    end,
    ['ptxlens.pickTarget'] = function(_, context)
      require('ptxlens.target').pick(context.bufnr)
    end,
  },
}
