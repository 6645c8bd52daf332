-- The words that players read, in the language that the game has set.
-- The kit's state holds a text as it was written, with its id and its values, so no save depends on the language.

local values = require("kit/values")

-- So many texts of one run of a node wait for `remember`.
local MOST_PRODUCED = 30000
local PLACEHOLDER = "{([^{}]+)}"

---@class TextTables A bundle's `texts`.
---@field language string? The one in which a game begins.
---@field languages table<string, any>? By name. The kit reads their words through the host.
---@field sources table<string, string>? The words of each text of the trees as they were written, by its id.
---@field scopes table<string, table<string, string>>? The ids of a node's, a tree's or an agent's texts, by slot.
---@field plurals table<string, table<"cardinal"|"ordinal", PluralRule[]>>? By language.

---@class Remembered
---@field id string The text's id in the sheets.
---@field values table<string, string>? What stood for each of its `{keys}`.

---@class TextOptions
---@field scope string? The node's `self.text_scope`, which tells texts with the same words apart.
---@field slot string? Which of the node's texts it is: a parameter's name, `NAME.2` for a line, or `option.ID`.
---@field values table<string, string>? Values in it are used as they are, and the others are added to it.
---@field as_written boolean? Gives the words that the tree was written in, whatever the language.
---@field unfilled boolean? With `as_written`, leaves the `{keys}` as they are.

---@class TextsIndex
---@field tables TextTables
---@field languages string[] In alphabetical order.
---@field language string?
---@field by_source table<string, string>? The lowest id of the texts with these words.
---@field produced table<string, Remembered[]> By the words that a script was given, oldest first.
---@field produced_count integer
---@field producer integer? The run that has produced them.

---@class Kit
---@field texts TextsIndex
---@field retell_talks (fun(self: Kit))?
local Kit = {}

local texts = {
  methods = Kit,
  SHAPE = { id = "text", values = { map = "text", is_optional = true }, is_optional = true },
}

---@param kit Kit
---@param id string
---@param source string?
---@return string? words, string? language # The source and nil, if the present language lacks the text.
function texts.words(kit, id, source)
  local language = kit.texts.language
  local words = language and kit.host.translation(language, id)
  if words then return words, language end
  return source, nil
end

---@param kit Kit
---@param language string?
---@param kind "cardinal"|"ordinal"
---@param number number
---@return "zero"|"one"|"two"|"few"|"many"|"other"
function texts.plural(kit, language, kind, number)
  local rules = (kit.texts.tables.plurals or {})[language or false] or {}
  return require("kit/plurals").category(rules[kind] or {}, number)
end

---The name of an agent, a speaker or an item as a player reads it. A copy such as `guard#2` keeps its number.
---@param kit Kit
---@param name string
---@return string
function texts.name(kit, name)
  local whole = texts.words(kit, "name:" .. name:lower())
  if whole or not kit.texts.language then return whole or name end
  local length = #name
  while name:find("^%d", length) and length > 1 do length = length - 1 end
  if length == #name then return name end
  while name:find("^[ #_%-]", length) and length > 1 do length = length - 1 end
  local kind = texts.words(kit, "name:" .. name:sub(1, length):lower())
  return kind and kind .. name:sub(length + 1) or name
end

---@param kit Kit
---@param words string
---@return string?
local function id_by_source(kit, words)
  local index = kit.texts
  if not index.by_source then
    kit.host.off_budget(function()
      local ids = {}
      for id, source in pairs(index.tables.sources or {}) do
        if not ids[source] or id < ids[source] then ids[source] = id end
      end
      index.by_source = ids
    end)
  end
  return index.by_source[words]
end

---The trees of an export in one language hold that language's words, and so do the saves made with it.
---@param kit Kit
---@param id string
---@param words string
---@return boolean
local function has_words(kit, id, words)
  if kit.texts.tables.sources[id] == words then return true end
  for _, language in ipairs(kit.texts.languages) do
    if kit.host.translation(language, id) == words then return true end
  end
  return false
end

---@param kit Kit
---@param scope string
---@param words string
---@param slot string?
---@return string?
local function id_in_scope(kit, scope, words, slot)
  local ids = (kit.texts.tables.scopes or {})[scope]
  if not ids then return nil end
  -- The slot of a text that a Yarn command gives is its words.
  local likely = ids[slot or false] or ids[words]
  if likely and has_words(kit, likely, words) then return likely end
  local lowest
  for _, id in pairs(ids) do
    if (not lowest or id < lowest) and has_words(kit, id, words) then lowest = id end
  end
  return lowest
end

---Looks in the node, the subtree nodes above it, what a scene gives the agent, the trees' defaults, and then anywhere.
---@param kit Kit
---@param words string
---@param options TextOptions
---@return string?
local function find_id(kit, words, options)
  local nodes, _, agent = options.scope or "", kit.host.caller()
  local scopes = {}
  for node in nodes:gmatch("[^\n]+") do scopes[#scopes + 1] = node end
  scopes[#scopes + 1] = ":" .. (kit.host.names[agent or false] or ""):gsub("#%d+$", "")
  for tree in nodes:gmatch("([^\n:]+:)[^\n]*") do scopes[#scopes + 1] = tree end
  for _, scope in ipairs(scopes) do
    local id = id_in_scope(kit, scope, words, options.slot)
    if id then return id end
  end
  return id_by_source(kit, words)
end

---@param kit Kit
---@param remembered Remembered
---@return string
local function as_written(kit, remembered)
  return (kit.texts.tables.sources[remembered.id]:gsub(PLACEHOLDER, remembered.values or {}))
end

---A value that is itself a text or a name is translated too.
---@param kit Kit
---@param value string
---@return string
local function shown_value(kit, value)
  local id = id_by_source(kit, value)
  return id and texts.words(kit, id) or texts.name(kit, value)
end

---The words of a text in the present language.
---@param kit Kit
---@param written string What `remember` gave as its second result.
---@param remembered Remembered?
---@return string
function texts.show(kit, written, remembered)
  if not (remembered and kit.texts.language) then return written end
  local source = (kit.texts.tables.sources or {})[remembered.id]
  -- A patch may have given the id to other words, which need other values.
  local is_current = source and as_written(kit, remembered) == written
  local template = texts.words(kit, remembered.id, is_current and source or nil)
  if not template then return written end
  local kept, is_whole = remembered.values, true
  local shown = template:gsub(PLACEHOLDER, function(key)
    if kept and kept[key] then return shown_value(kit, kept[key]) end
    is_whole = false
    return nil
  end)
  return (is_whole or is_current) and shown or written
end

---Tells which text a string is. Texts with the same words are told in the order in which the script has produced them.
---@param kit Kit
---@param shown string
---@return Remembered? # Nil for words that no sheet holds.
---@return string # The same in the words that it was written in. Keep these, and go by them in the game's logic.
function texts.remember(kit, shown)
  local index = kit.texts
  local waiting = index.producer == (kit.host.caller() or 0) and index.produced[shown]
  local remembered = waiting and (waiting[2] and table.remove(waiting, 1) or waiting[1])
  if remembered then return values.copy(remembered), values.text("text", "a text", as_written(kit, remembered)) end
  local id = id_by_source(kit, shown)
  return id and { id = id }, shown
end

---@param kit Kit
---@param shown string
---@param remembered Remembered
local function note_produced(kit, shown, remembered)
  local index, run = kit.texts, kit.host.caller() or 0
  if index.producer ~= run or index.produced_count >= MOST_PRODUCED then
    index.producer, index.produced, index.produced_count = run, {}, 0
  end
  local waiting = index.produced[shown] or {}
  -- A text that comes again begins another round of the node's texts.
  if waiting[1] and (waiting[1].id == remembered.id or waiting[#waiting].id == remembered.id) then waiting = {} end
  waiting[#waiting + 1] = remembered
  index.produced[shown], index.produced_count = waiting, index.produced_count + 1
end

---What scripts call as `look_up_text`.
---@package
---@param words string
---@param value_of fun(key: string): string?
---@param options TextOptions?
---@return string
function Kit:look_up_text(words, value_of, options)
  options = options or {}
  local id, found = find_id(self, words, options), options.values or {}
  if options.unfilled then return id and self.texts.tables.sources[id] or words end
  local function read_values(template)
    for key in template:gmatch(PLACEHOLDER) do
      if not found[key] then
        local value = value_of(key)
        -- Only a tree that holds a translation has values which are not as they were written.
        local own = value and self.texts.tables.language and find_id(self, value, options)
        found[key] = own and self.texts.tables.sources[own] or value
      end
    end
  end
  read_values(id and self.texts.tables.sources[id] or words)
  if not id then return (words:gsub(PLACEHOLDER, found)) end
  for _, language in ipairs(self.texts.languages) do read_values(self.host.translation(language, id) or "") end
  local remembered = { id = id, values = next(found) and values.copy(found) }
  local written = as_written(self, remembered)
  if options.as_written then return written end
  local shown = texts.show(self, written, remembered)
  note_produced(self, values.text("text", "a text", shown), remembered)
  return shown
end

---@param kit Kit
local function tell_language(kit)
  kit.host.tell({ type = "language", language = kit.texts.language })
  if kit.retell_talks then kit:retell_talks() end
end

---From now on, words are shown in this language of the bundle's.
---@param language string? With nil, they are shown as they were written.
function Kit:set_language(language)
  if language ~= nil and not (self.texts.tables.languages or {})[language] then
    local known = table.concat(self.texts.languages, ", ")
    values.refuse("set_language", 'the bundle has no language "' .. values.text("set_language", "a language", language)
      .. '"; it has ' .. (known == "" and "none" or known))
  end
  if language == self.texts.language then return end
  self.texts.language = language
  tell_language(self)
end

---@return string? # Nil while words are shown as they were written.
function Kit:language() return self.texts.language end

---@return string[]
function Kit:languages() return values.copy(self.texts.languages) end

---The name of an agent, a speaker or an item as a player reads it.
---@param name string
---@return string
function Kit:shown_name(name) return texts.name(self, values.text("shown_name", "a name", name)) end

---Reads the bundle's tables. The game's language stays, unless the bundle lacks it or begins in another than the last.
---@param kit Kit
function texts.load(kit)
  local old, tables = kit.texts, kit.host.texts()
  local index = { tables = tables, languages = {}, language = tables.language, produced = {}, produced_count = 0 }
  for language in pairs(tables.languages or {}) do index.languages[#index.languages + 1] = language end
  table.sort(index.languages)
  if old and old.tables.language == tables.language then
    index.language = (tables.languages or {})[old.language or false] and old.language or nil
  end
  kit.texts = index
  if old and (old.language or index.language) then tell_language(kit) end
end

---The library has taken up a bundle with other texts.
---@package
Kit.reload_texts = texts.load

return texts
