-- Who is in which conversation, and what a game is shown of it. Drawn ones and those in Yarn share this.

local sayings, values = require("kit/sayings"), require("kit/values")

---@class Talk: Errand
---@field npc string An agent, or in Yarn also a thing.
---@field members string[] The agents whom it needs.
---@field is_held boolean? It has begun, and its members stand still.
---@field has_floor boolean? Though it does not hold its members, no other conversation may take them.
---@field reach number? While it waits to begin, it lapses if the two are farther apart than this.
---@field lines Saying[]
---@field options Saying[]
---@field shown integer How many of its lines have been shown.
---@field left number Seconds until the present line has been read.
---@field answer integer?
---@field is_live boolean? Its node works its options out anew when they are about to be shown.
---@field is_stale boolean? Time has passed since its options were worked out.
---@field is_due boolean? Its node has been sent `DialogTurn`, and has yet to say what comes next.
---@field is_finished boolean? It keeps the floor for one update, for the next node of its brain.
---@field spoken string[]? The first lines of the earlier nodes from which it has taken the floor over.
---@field yarn Conversation?
---@field is_resumed boolean? Its node has been entered again since the last update.
---@field is_over boolean? The next update takes it out of the list.

local floor = {}

---Seconds for which a line shows, unless the game says when to go on.
floor.LINE_SECONDS = 1.5

---Whether its options are on show, and no answer has been given.
---@param talk Talk
---@return boolean
function floor.is_asking(talk)
  if not talk.is_held or talk.is_due or talk.answer then return false end
  return talk.shown == #talk.lines and talk.options[1] ~= nil
end

---@param kit Kit
---@param talk Talk
---@param kind string
local function tell_members(kit, talk, kind)
  kit.host.tell({ type = kind, agent = talk.agent, npc = talk.npc, talkers = values.copy(talk.members) })
end

---Call it again when somebody has joined.
---@param kit Kit
---@param talk Talk
function floor.hold(kit, talk)
  talk.is_held, talk.has_floor, talk.reach = true, nil, nil
  for _, name in ipairs(talk.members) do kit.talking[name] = talk end
  if talk.members[1] then tell_members(kit, talk, "talk_begin") end
end

---@param kit Kit
---@param talk Talk
function floor.release(kit, talk)
  if not talk.is_held then return end
  talk.is_held = nil
  for _, name in ipairs(talk.members) do kit.talking[name] = nil end
  if talk.members[1] then tell_members(kit, talk, "talk_end") end
end

---@param kit Kit
---@param talk Talk
function floor.show_line(kit, talk)
  local line = talk.lines[talk.shown]
  if not (line and talk.members[1]) then return end
  local change = sayings.told(kit, line)
  change.type, change.agent = "line", talk.agent
  kit.host.tell(change)
end

---@param kit Kit
---@param talk Talk
function floor.show_options(kit, talk)
  if not floor.is_asking(talk) or talk.is_over then return end
  local options = {}
  for index, option in ipairs(talk.options) do options[index] = sayings.told(kit, option) end
  kit.host.tell({ type = "options", agent = talk.agent, options = options })
end

---@param kit Kit
---@param talk Talk
function floor.add(kit, talk)
  table.insert(kit.state.talks, talk)
  kit.talks:add(talk)
  kit.is_busy = true
end

---Its node is not told.
---@param kit Kit
---@param talk Talk
function floor.drop(kit, talk)
  if talk.is_over then return end
  talk.is_over, kit.is_busy = true, true
  kit.talks:remove(talk)
  floor.release(kit, talk)
end

---Ends it, and tells its node.
---@param kit Kit
---@param talk Talk
---@param data table
function floor.finish(kit, talk, data)
  floor.drop(kit, talk)
  kit:send(talk, "DialogFinish", data)
end

---Its node is to say what comes next.
---@param kit Kit
---@param talk Talk
function floor.give_turn(kit, talk)
  talk.is_due = true
  kit:send(talk, "DialogTurn", {})
end

---@param kit Kit
---@param talk Talk
---@return number? # Nil if the game has not said where both are.
function floor.distance(kit, talk)
  local x, y = kit:position_of(talk.agent)
  local other_x, other_y = kit:position_of(talk.npc)
  if not (x and other_x) then return nil end
  return math.sqrt((x - other_x) * (x - other_x) + (y - other_y) * (y - other_y))
end

-- Cells by which the two may move apart while a conversation that an `Interact` set off waits.
local SLACK = 1.5

---A new conversation takes the floor from one that its brain has just ended, unless that brain is going round in a
---circle with no answers. One that an `Interact` has set off waits only while the two stay near each other.
---@param kit Kit
---@param talk Talk
function floor.queue(kit, talk)
  local first = talk.lines[1] and talk.lines[1].text or talk.yarn and talk.yarn.title or ""
  for _, earlier in ipairs(kit.host.has_event("DialogFinish") and kit.finished or {}) do
    if earlier.owner == talk.owner and earlier.has_floor and earlier.npc == talk.npc then
      local spoken, is_new = earlier.answer and {} or earlier.spoken or {}, true
      for _, line in ipairs(spoken) do is_new = is_new and line ~= first end
      earlier.has_floor, talk.has_floor, talk.spoken = nil, is_new or nil, is_new and spoken or nil
    end
  end
  talk.spoken = talk.spoken or {}
  talk.spoken[#talk.spoken + 1] = first
  local distance = kit.host.has_event("Interact") and floor.distance(kit, talk)
  talk.reach = distance and distance + SLACK or nil
  floor.add(kit, talk)
end

return floor
