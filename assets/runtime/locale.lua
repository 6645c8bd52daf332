-- Lua writes numbers, orders strings and classifies letters by the C library's locale, which a game or its engine may
-- set to the player's at any time. Scripts run in the "C" locale instead, as in the preview.

local jit, os = rawget(_G, "jit"), rawget(_G, "os")
-- From 2.1 on, LuaJIT heeds no locale.
local setlocale = not (jit and jit.version_num >= 20100) and os and os.setlocale

local locale = {
  ---Gives the locale's name. It is false or nil where Lua heeds none.
  current = setlocale,
}

---@param category "numeric"|"collate"|"ctype"
---@return string? # The game's locale for it, if that is not "C".
local function set_aside(category)
  local before = setlocale(nil, category)
  if before == "C" then return nil end
  setlocale("C", category)
  return before
end

---@param numeric string?
---@param collate string?
---@param ctype string?
---@param ok boolean
---@return any ...
local function finish(numeric, collate, ctype, ok, ...)
  if numeric then setlocale(numeric, "numeric") end
  if collate then setlocale(collate, "collate") end
  if ctype then setlocale(ctype, "ctype") end
  if not ok then error((...), 0) end
  return ...
end

---A locale is the whole process's, so no more of it is changed than Lua would notice.
---@generic F: function
---@param work F
---@return F # A function that does the same in the "C" locale, and then puts the game's back.
function locale.fixed(work)
  if not setlocale then return work end
  return function(...)
    if setlocale() == "C" then return work(...) end
    -- In most locales of UTF-8, no byte beyond ASCII is a letter.
    local ctype = ("\228"):find("%a") and set_aside("ctype")
    return finish(set_aside("numeric"), set_aside("collate"), ctype, pcall(work, ...))
  end
end

return locale
