-- A child Neovim in a copy of the fixtures, driven by keys as a user would drive it.
local Editor = {}
Editor.__index = Editor

Editor.plugin = vim.fn.fnamemodify(debug.getinfo(1, 'S').source:sub(2), ':p:h:h')

-- Only reached by a failure.
local PATIENCE_MS = tonumber(vim.env.TEST_PATIENCE_MS) or 60000

function Editor.equal(actual, expected)
  assert(vim.deep_equal(actual, expected), ('expected %s, got %s'):format(vim.inspect(expected), vim.inspect(actual)))
end

function Editor.contains(text, part)
  return text:find(part, 1, true) ~= nil
end

-- `probe` is tried until it gives the expected value, or, for a string, a text that holds it.
function Editor.await(probe, expected)
  local actual
  local met = vim.wait(PATIENCE_MS, function()
    actual = probe()
    return vim.deep_equal(actual, expected)
      or (type(expected) == 'string' and expected ~= '' and Editor.contains(actual, expected))
  end, 20)
  assert(met, ('waited for %s, but got %s'):format(vim.inspect(expected), vim.inspect(actual)))
end

function Editor.new()
  local home = vim.fn.tempname()
  local self = setmetatable({ home = home, project = home .. '/mes données 100%' }, Editor)
  vim.fn.mkdir(self.project .. '/.git', 'p')
  local fixtures = Editor.plugin .. '/../fixtures/'
  for name in vim.fs.dir(fixtures) do
    vim.uv.fs_copyfile(fixtures .. name, self.project .. '/' .. name)
  end
  return self
end

-- `init` stands for the user's init.lua.
function Editor:start(file, init)
  local env = { PATH = vim.fs.dirname(vim.env.TEST_SERVER) .. ':' .. vim.env.PATH, CUDA_HOME = vim.env.TEST_CUDA_HOME }
  for _, kind in ipairs({ 'CACHE', 'CONFIG', 'DATA', 'STATE' }) do
    env['XDG_' .. kind .. '_HOME'] = self.home
  end
  local command = { vim.v.progpath, '--clean', '--embed', '--headless', '-n' }
  self.channel = vim.fn.jobstart(command, { rpc = true, cwd = self.project, env = env })
  self:lua([[
    vim.o.columns, vim.o.lines = 200, 30
    vim.g.ptxlens = { build_parser = false }
    vim.g.notices = ''
    vim.notify = function(message) vim.g.notices = vim.g.notices .. message .. '\n' end
    vim.lsp.handlers['window/showMessage'] = function(_, params) vim.notify(params.message) end
  ]] .. (init or ''))
  self:lua('dofile(...)', Editor.plugin .. '/plugin/ptxlens.lua')
  if file then
    self:edit(file)
  end
end

function Editor:stop()
  if self.channel then
    vim.rpcnotify(self.channel, 'nvim_input', '<Esc><Cmd>qall!<CR>')
    vim.fn.jobwait({ self.channel }, PATIENCE_MS)
  end
  vim.fn.delete(self.home, 'rf')
end

function Editor:describe()
  if not self.channel or vim.rpcrequest(self.channel, 'nvim_get_mode').blocking then
    return 'Neovim is not running, or waits at a prompt'
  end
  return self:call('execute', 'messages') .. '\n' .. self:notices()
end

function Editor:lua(code, ...)
  return vim.rpcrequest(self.channel, 'nvim_exec_lua', code, { ... })
end

function Editor:call(name, ...)
  return vim.rpcrequest(self.channel, 'nvim_call_function', name, { ... })
end

function Editor:command(command)
  vim.rpcrequest(self.channel, 'nvim_command', command)
end

-- Returns once the keys have been acted on.
function Editor:keys(keys)
  self.inputs = (self.inputs or 0) + 1
  vim.rpcrequest(self.channel, 'nvim_input', ('%s<Cmd>let g:inputs = %d<CR>'):format(keys, self.inputs))
  Editor.await(function()
    return self:call('eval', 'get(g:, "inputs")')
  end, self.inputs)
end

function Editor:await_attached()
  Editor.await(function()
    return self:lua([[return #vim.lsp.get_clients({ name = 'ptxlens', bufnr = 0 })]])
  end, 1)
end

function Editor:edit(file)
  self:command('edit ' .. vim.fn.fnameescape(file))
  self:await_attached()
end

function Editor:write_file(name, lines)
  vim.fn.writefile(lines, self.project .. '/' .. name)
end

function Editor:read_file(name)
  return vim.fn.readfile(self.project .. '/' .. name)
end

function Editor:notices()
  return self:call('eval', 'g:notices')
end

function Editor:await_notice(text)
  Editor.await(function()
    return self:notices()
  end, text)
end

function Editor:await_diagnostics(expected)
  Editor.await(function()
    return self:lua([[
      return vim.fn.sort(vim.tbl_map(function(found)
        return vim.diagnostic.severity[found.severity] .. ' ' .. found.code
      end, vim.diagnostic.get(0)))
    ]])
  end, expected)
end

function Editor:await_hover(text)
  self:keys('K')
  Editor.await(function()
    return self:lua([[
      local window = vim.b.lsp_floating_preview
      return window and table.concat(vim.fn.getbufline(vim.fn.winbufnr(window), 1, '$'), '\n') or ''
    ]])
  end, text)
end

-- The text under a buffer's extmarks, or for those that mark a whole line, the line.
function Editor:marked(buffer, group)
  return self:lua(
    [[
    local buffer, group = ...
    local texts = {}
    for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(buffer, -1, 0, -1, { details = true })) do
      local _, row, column, details = unpack(mark)
      if details.line_hl_group == group then
        table.insert(texts, vim.trim(vim.fn.getbufoneline(buffer, row + 1)))
      elseif details.hl_group == group then
        local last = math.min(details.end_row, vim.api.nvim_buf_line_count(buffer) - 1)
        local text = vim.api.nvim_buf_get_text(buffer, row, column, last, last < details.end_row and -1 or details.end_col, {})
        table.insert(texts, table.concat(text, '\n'))
      end
    end
    return texts
  ]],
    buffer,
    group
  )
end

function Editor:pane()
  local buffer = self:call('bufnr', 'ptxlens://preview')
  local window = self:call('bufwinid', buffer)
  return {
    buffer = buffer,
    text = table.concat(self:call('getbufline', buffer, 1, '$'), '\n'),
    visible = table.concat(
      self:call('getbufline', buffer, self:call('line', 'w0', window), self:call('line', 'w$', window)),
      '\n'
    ),
    top = self:call('line', 'w0', window),
    winbar = self:lua(
      'return vim.api.nvim_eval_statusline(vim.wo[...].winbar, { winid = ..., maxwidth = 400 }).str',
      window
    ),
    linked = self:marked(buffer, 'PtxLinked'),
    added = self:marked(buffer, 'PtxAdded'),
    dimmed = #self:marked(buffer, 'PtxStale') > 0,
  }
end

function Editor:await_pane(field, expected)
  Editor.await(function()
    return self:pane()[field]
  end, expected)
end

return Editor
