-- A line or an option as the kit keeps it, and as the game gets it in the language of the moment.

local texts, values = require("kit/texts"), require("kit/values")

---@class Saying
---@field text string As it was written. For Yarn it is a template.
---@field speaker string? An agent's name, or only a name.
---@field id string? The id that a drawn line was given, or that of a Yarn line.
---@field remembered Remembered? Of a drawn text that the sheets hold.
---@field is_closed boolean? An option that is shown and cannot be picked.
---@field name string? The rest are Yarn's. This is the speaker as the line has it, and a template too.
---@field shadows string?
---@field values table<string, string>?
---@field tags string[]?
---@field language string?
---@field file string?
---@field line integer?

local sayings = {
  SHAPE = {
    text = "text", speaker = "text?", id = "text?", remembered = texts.SHAPE, is_closed = "flag?", name = "text?",
    shadows = "text?", values = { map = "text", is_optional = true }, tags = { list = "text", is_optional = true },
    language = "text?", file = "text?", line = "count?",
  },
}

---A line or an answer that a script has given.
---@param kit Kit
---@param what string
---@param given any
---@return Saying
function sayings.drawn(kit, what, given)
  local line = type(given) == "table" and given or { text = given }
  local remembered, written = texts.remember(kit, values.text("talk_to", what, line.text))
  return { text = written, remembered = remembered, id = values.text_option("talk_to", line, "id") }
end

---@param kit Kit
---@param saying Saying
---@param template string
---@param language string?
---@return string words, Span[] spans
local function render(kit, saying, template, language)
  return require("kit/yarn/markup").render(template, saying.values or {}, function(kind, number)
    return texts.plural(kit, language or saying.language, kind, number)
  end)
end

---The name before a Yarn line's colon, with its values put in.
---@param kit Kit
---@param saying Saying
---@return string?
function sayings.written_name(kit, saying) return saying.name and (render(kit, saying, saying.name)) end

---The words as they were written, which are the same in every language.
---@param kit Kit
---@param saying Saying
---@return string
function sayings.source(kit, saying) return saying.file and (render(kit, saying, saying.text)) or saying.text end

---@param kit Kit
---@param saying Saying
---@return table # What `docs/kit.md` lists for a line.
function sayings.told(kit, saying)
  local name = sayings.written_name(kit, saying) or saying.speaker
  local told = {
    id = saying.shadows or saying.remembered and saying.remembered.id or saying.id, speaker = saying.speaker,
    name = name and texts.name(kit, name), tags = values.copy(saying.tags), file = saying.file,
    line = saying.line, source = saying.text, available = not saying.is_closed,
  }
  if saying.file then
    local template, language = texts.words(kit, told.id, saying.text)
    local text, spans = render(kit, saying, template or saying.text, language)
    told.text, told.markup = text, spans[1] and spans or nil
    told.source = language and sayings.source(kit, saying) or text
  else
    told.text = texts.show(kit, saying.text, saying.remembered)
  end
  return told
end

---@param list Saying[]
---@return string # It differs wherever a game would show the two otherwise.
function sayings.fingerprint(list)
  local parts = {}
  for index, saying in ipairs(list) do
    parts[index] = (saying.is_closed and "-" or "+") .. (saying.speaker or "") .. ":" .. saying.text
  end
  return table.concat(parts, "\n")
end

return sayings
