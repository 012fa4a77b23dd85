-- Runs each case in a Neovim of its own. editors/check sets the environment; an argument picks cases by name.
local here = vim.fs.dirname(vim.fs.abspath(arg[0]))
package.path = here .. '/?.lua;' .. package.path
local Editor = require('editor')

local passed, failed = 0, 0
for _, suite in ipairs({ 'language_server', 'languages', 'preview', 'highlighting' }) do
  for name, case in vim.spairs(require(suite)) do
    if name:find(arg[1] or '', 1, true) then
      local editor = Editor.new()
      local ok, failure = xpcall(function()
        case(editor)
        Editor.equal(editor:call('eval', 'v:errmsg'), '')
      end, debug.traceback)
      io.write(ok and 'ok    ' or 'FAIL  ', name, '\n')
      if not ok then
        io.write(failure, '\n', editor:describe(), '\n')
      end
      editor:stop()
      passed, failed = passed + (ok and 1 or 0), failed + (ok and 0 or 1)
    end
  end
end
io.write(('nvim-%d.%d: %d passed, %d failed\n'):format(vim.version().major, vim.version().minor, passed, failed))
os.exit(failed == 0 and passed > 0 and 0 or 1)
