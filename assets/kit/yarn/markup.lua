-- Turns a line's template into the words that a player reads, and the markup on them.
-- A value is always text: no markup is looked for in it.

---@class Span
---@field name string
---@field position integer Letters before it.
---@field length integer In letters.
---@field properties table<string, string|number|boolean>?

---@class Tag
---@field name string Empty for `[/]`, which closes all.
---@field written string
---@field properties table<string, string|number|boolean>
---@field is_closing boolean?
---@field is_whole boolean? It closes itself.
---@field closes Tag[]? The tags that it closes.
---@field is_closed boolean?
---@field span Span?

---@alias Values table<string, string>
---@alias Plural fun(kind: "cardinal"|"ordinal", number: number): string

local NAME = '([^%s=/%[%]{}"]+)'
local PLURALS = { plural = "cardinal", ordinal = "ordinal" }

local markup = {}

---Reads an escaped letter or a `{placeholder}`.
---@param template string
---@param at integer
---@param values Values
---@return string words, integer after
local function read_special(template, at, values)
  if template:sub(at, at) == "\\" then return template:sub(at + 1, at + 1), at + 2 end
  local name, after = template:match("^{([^{}]*)}()", at)
  if name and values[name] then return values[name], after end
  return template:sub(at, at), at + 1
end

---@param template string
---@param values Values
---@param own string? What stands for `%`.
---@return string
local function filled(template, values, own)
  local parts, at = {}, 1
  while at <= #template do
    local special = template:find(own and "[\\{%%]" or "[\\{]", at) or #template + 1
    parts[#parts + 1] = template:sub(at, special - 1)
    if template:sub(special, special) == "%" then
      parts[#parts + 1], at = own, special + 1
    else
      parts[#parts + 1], at = read_special(template, special, values)
    end
  end
  return table.concat(parts)
end

---@param template string
---@param at integer
---@return string? written, integer? after, boolean? is_quoted
local function read_value(template, at)
  if template:sub(at, at) ~= '"' then
    local placeholder, after = template:match("^(%b{})()", at)
    if placeholder then return placeholder, after end
    return template:match("^([^%s/%]]+)()", at)
  end
  local last = template:find('[\\"]', at + 1)
  while last and template:sub(last, last) == "\\" do last = template:find('[\\"]', last + 2) end
  if last then return template:sub(at + 1, last - 1), last + 1, true end
  return nil
end

---@param template string
---@param start integer The place of its `[`.
---@return Tag? tag, integer? after, table<string, boolean>? quoted # The properties are still templates.
local function read_tag(template, start)
  local closed, after = template:match("^%[%s*/%s*([^%s%[%]]*)%s*%]()", start)
  if closed then
    return { name = closed, written = template:sub(start, after - 1), properties = {}, is_closing = true }, after
  end
  local name, at = template:match("^%[%s*" .. NAME .. "()", start)
  if not name then return nil end
  local properties, quoted, key = {}, {}, name
  while true do
    local value_at = template:match("^%s*=%s*()", at)
    if value_at then
      properties[key], at, quoted[key] = read_value(template, value_at)
      if not at then return nil end
    elseif key ~= name then
      return nil
    end
    local slash, last = template:match("^%s*(/?)%s*%]()", at)
    if slash then
      local written = template:sub(start, last - 1)
      return { name = name, written = written, properties = properties, is_whole = slash == "/" }, last, quoted
    end
    key, at = template:match("^%s*" .. NAME .. "()", at)
    if not key then return nil end
  end
end

---The words that `select`, `plural` or `ordinal` stands for.
---@param tag Tag
---@param values Values
---@param plural Plural
---@return string
local function replacement(tag, values, plural)
  local cases = tag.properties --[[@as table<string, string>]]
  local value = filled(cases.value or "", values)
  local number = tonumber(value)
  local case = PLURALS[tag.name] and number and plural(PLURALS[tag.name], number) or value
  local words = cases[case] or cases[case:lower()] or cases.other
  return words and filled(words, values, value) or value
end

---@param tag Tag
---@param quoted table<string, boolean>
---@param values Values
local function fill_properties(tag, quoted, values)
  for key, written in pairs(tag.properties) do
    local text = filled(written --[[@as string]], values)
    if quoted[key] then
      tag.properties[key] = text
    elseif text:lower() == "true" or text:lower() == "false" then
      tag.properties[key] = text:lower() == "true"
    else
      tag.properties[key] = text:find("^%-?%d*%.?%d+$") and tonumber(text) or text
    end
  end
end

---@param template string
---@param values Values
---@param plural Plural
---@return (string|Tag)[]
local function pieces_of(template, values, plural)
  local pieces, at = {}, 1
  while at <= #template do
    local special = template:find("[\\{%[]", at) or #template + 1
    pieces[#pieces + 1] = template:sub(at, special - 1)
    local tag, after, quoted = read_tag(template, special)
    if not (tag and after) then
      pieces[#pieces + 1], at = read_special(template, special, values)
    elseif tag.is_whole and (tag.name == "select" or PLURALS[tag.name]) then
      pieces[#pieces + 1], at = replacement(tag, values, plural), after
    elseif tag.name == "nomarkup" and not tag.is_closing then
      local first, last = template:find("%[%s*/%s*nomarkup%s*%]", after)
      pieces[#pieces + 1] = filled(template:sub(after, (first or 0) - 1), values)
      at = (last or #template) + 1
    else
      fill_properties(tag, quoted or {}, values)
      pieces[#pieces + 1], at = tag, after
      local is_apart = special == 1 or template:find("^%s", special - 1)
      if tag.is_whole and is_apart and tag.properties.trimwhitespace ~= false and template:find("^%s", at) then
        at = at + 1
      end
    end
  end
  return pieces
end

---@param pieces (string|Tag)[]
local function pair_tags(pieces)
  local open = {}
  for _, tag in ipairs(pieces) do
    if type(tag) == "table" and tag.is_closing then
      for index = #open, 1, -1 do
        if tag.name == "" or open[index].name == tag.name then
          open[index].is_closed, tag.closes = true, tag.closes or {}
          table.insert(tag.closes, table.remove(open, index))
          if tag.name ~= "" then break end
        end
      end
    elseif type(tag) == "table" and not tag.is_whole then
      open[#open + 1] = tag
    end
  end
end

---A tag that nothing closes, as in `[laughs]`, stays in the words.
---@param template string
---@param values Values
---@param plural Plural
---@return string words, Span[] spans
function markup.render(template, values, plural)
  if not template:find("[\\{%[]") then return template, {} end
  local pieces, parts, spans, letters = pieces_of(template, values, plural), {}, {}, 0
  pair_tags(pieces)
  for _, piece in ipairs(pieces) do
    if type(piece) == "table" and (piece.is_whole or piece.is_closed) then
      local properties = next(piece.properties) and piece.properties or nil
      piece.span = { name = piece.name, position = letters, length = 0, properties = properties }
      spans[#spans + 1] = piece.span
    elseif type(piece) == "table" and piece.closes then
      for _, tag in ipairs(piece.closes) do tag.span.length = letters - tag.span.position end
    else
      local words = type(piece) == "table" and piece.written or piece --[[@as string]]
      parts[#parts + 1], letters = words, letters + select(2, words:gsub("[^\128-\191]", ""))
    end
  end
  return table.concat(parts), spans
end

return markup
