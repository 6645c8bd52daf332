-- A day: in each update pass, the first entry that fits the hour runs. Its marks say which entries are spent, then
-- the stretch in which each was last done, and then the hour at which each failed, with midnight as 24.

local children, guard, spent = require("children"), require("guard"), require("spent")
local trace, walk = require("trace"), require("walk")

-- Hours after which an entry that has failed is tried again.
local RETRY_AFTER = 0.5

---@type Kind
local schedule = {
  -- `tried_in` is the stretch in which the running entry was tried. `hour` and `day` are read at most once in a
  -- pass, and only if they are needed. Once that has failed, `is_lost` is set, and the pass does no more.
  state = { "tried_in", "hour", "day", "is_lost" },
  has_marks = true, marks_each = 3, has_named_parts = true, is_restless = true, gate = guard.holds,
}

---@param slots Slots
---@param node TreeNode
---@param hand "hour"|"day"
---@return number|false
local function read(slots, node, hand)
  local value = not slots[node.is_lost] and guard.number(slots, node, node.clock[hand]) or false
  slots[node[hand]], slots[node.is_lost] = value, not value
  return value
end

---@param slots Slots
---@param node TreeNode
local function forget_clock(slots, node)
  slots[node.hour], slots[node.day], slots[node.is_lost] = false, false, false
end

---The stretch that the entry is in, if any. A stretch is known by the noon of the day on which it begins.
---Where the day cannot matter, every stretch is known as 0.
---@param slots Slots
---@param node TreeNode
---@param entry TreeNode
---@return number|false
local function stretch(slots, node, entry)
  local from, to, hour = entry.from, entry.to, slots[node.hour] or read(slots, node, "hour")
  if not hour then return false end
  local began_yesterday = from > to and hour < to
  if not (began_yesterday or from <= hour and (hour < to or from > to)) then return false end
  if not (entry.days or entry.once) then return 0 end
  local day = slots[node.day] or read(slots, node, "day")
  if not day then return false end
  day = math.floor(day) - (began_yesterday and 1 or 0)
  return (not entry.days or entry.days[(day - 1) % 7 + 1] or false) and day + 0.5
end

---@param slots Slots
---@param node TreeNode
---@param entry TreeNode
---@return boolean
local function gate(slots, node, entry) return stretch(slots, node, entry) and entry.gate(slots, entry) end

---@param node TreeNode
---@return integer # The slot before those of the entries' failures.
local function failures(node) return node.marks + 2 * node.count end

---@param slots Slots
---@param node TreeNode
local function free_all(slots, node)
  spent.clear(slots, node)
  for place = 1, node.count do slots[failures(node) + place] = false end
end

---Whether the entry has failed, and that is long enough ago.
---@param slots Slots
---@param node TreeNode
---@param place integer
---@return boolean
local function is_retried(slots, node, place)
  local failed_at, hour = slots[failures(node) + place], slots[node.hour]
  return failed_at and hour and (hour - failed_at) % 24 + guard.SLACK >= RETRY_AFTER
end

---Notes how the entry that was tried or visited stands now.
---@param slots Slots
---@param node TreeNode
---@param entry TreeNode
---@param status string
local function note(slots, node, entry, status)
  if status == "running" then return end
  if entry.once and status ~= "failure" then
    slots[node.marks + node.count + entry.place] = slots[node.tried_in] ~= 0 and slots[node.tried_in]
  end
  if status == "success" then return free_all(slots, node) end
  spent.add(slots, node, entry.place, gate(slots, node, entry))
  if status == "failure" then slots[failures(node) + entry.place] = slots[node.hour] == 0 and 24 or slots[node.hour] end
end

---Ends an entry whose hours are over, and starts the first one that may run, if that is before the running one.
---@param slots Slots
---@param node TreeNode
---@param must_stop boolean The running entry is stopped, even if none takes over.
local function look(slots, node, must_stop)
  local running, marks, count = slots[node.child], node.marks, node.count
  if running and not stretch(slots, node, running) and not slots[node.is_lost] then
    if node.is_traced then trace.explain(running, { what = "hours_over" }) end
    walk.abort(slots, node.child)
  end
  for place = 1, count do
    if slots[marks + place] and not slots[node.is_lost] then
      spent.note(slots, node, place, gate(slots, node, node[place]))
      if not slots[marks + place] or is_retried(slots, node, place) then
        slots[marks + place], slots[failures(node) + place] = false, false
      end
    end
  end
  for place = 1, count do
    if slots[node.child] and slots[node.child].place == place then
      if slots[node.is_lost] or not must_stop then return end
      walk.abort(slots, node.child)
    end
    local entry = node[place]
    local now = stretch(slots, node, entry)
    if slots[node.is_lost] then return end
    local standing = not now and "out_of_hours" or slots[marks + place] and "spent"
      or entry.once and slots[marks + count + place] == now and "done"
      or entry.gate(slots, entry) and "open" or "closed"
    if node.is_traced then trace.explain(entry, { what = "entry", standing = standing }) end
    if standing == "open" then
      walk.abort(slots, node.child)
      slots[node.tried_in] = now
      note(slots, node, entry, children.try_in(slots, node.child, entry))
      if slots[node.child] then return end
    end
  end
  -- Nothing runs, so those that were skipped get another chance in the next tick.
  for place = 1, count do slots[marks + place] = slots[failures(node) + place] and slots[marks + place] end
end

---@param time string|number `"08:30"` or `8.5`.
---@return number?
local function hour_of(time)
  if type(time) ~= "string" then return tonumber(time) end
  local hours, minutes = time:match("^%s*(%d+):(%d+)%s*$")
  return hours and math.floor((hours * 60 + minutes) * 1e9 / 60) / 1e9
end

function schedule.read(node, _, builder)
  node.clock = {
    hour = builder:expression(node, "the clock", "world.hour"),
    day = builder:expression(node, "the clock", "world.day"),
  }
end

function schedule.read_child(entry, source, builder)
  local hours = source.hours or { 0, 24 }
  entry.from, entry.to, entry.once, entry.days = hour_of(hours[1]), hour_of(hours[2]), source.once, source.days and {}
  if not (entry.from and entry.to) or entry.from == entry.to then
    builder.refuse(entry, "has hours that are not two different times of day")
  end
  for _, day in ipairs(source.days or {}) do entry.days[day] = true end
end

function schedule.start(slots, node)
  forget_clock(slots, node)
  free_all(slots, node)
  look(slots, node, false)
  return slots[node.is_lost] and "failure" or "running"
end

function schedule.would_stop(slots, node)
  local running = slots[node.child] and node[slots[node.child].place]
  if not running then return nil end
  forget_clock(slots, node)
  if not stretch(slots, node, running) then return running end
  for place = 1, running.place - 1 do
    local entry = node[place]
    local now = stretch(slots, node, entry)
    -- A clock that cannot be read fails the schedule.
    if slots[node.is_lost] then return running end
    local is_due = now and not (entry.once and slots[node.marks + node.count + place] == now)
      and (spent.could_be_freed(slots, node, place) or is_retried(slots, node, place))
    if is_due and entry.gate(slots, entry) then return entry end
  end
  return nil
end

---@param slots Slots
---@param node TreeNode
---@param at integer|false
---@return string
local function visit(slots, node, at)
  local running = not slots[node.is_lost] and slots[node.child]
  if running then note(slots, node, node[running.place], children.visit_in(slots, node.child, at)) end
  return slots[node.is_lost] and "failure" or "running"
end

function schedule.advance(slots, node, at)
  forget_clock(slots, node)
  if not at then look(slots, node, node.library.stopped_by[node] ~= nil) end
  return visit(slots, node, at)
end

function schedule.advance_undisturbed(slots, node, at)
  forget_clock(slots, node)
  return visit(slots, node, at)
end

function schedule.act(slots, node)
  forget_clock(slots, node)
  look(slots, node, true)
  return slots[node.is_lost] and "failure" or "running"
end

function schedule.save(slots, node, saved)
  spent.save(slots, node, saved)
  saved.stretches = children.save_marks(slots, node, node.marks + node.count)
  saved.amount = saved.running and slots[node.tried_in]
  saved.failures = saved.running and children.save_marks(slots, node, failures(node))
end

function schedule.restore(slots, node, saved)
  slots[node.tried_in] = saved and saved.amount or 0
  children.restore_marks(slots, node, failures(node), saved and saved.failures)
  return spent.restore(slots, node, saved)
end

function schedule.restore_lasting(slots, node, saved)
  children.restore_marks(slots, node, node.marks + node.count, saved.stretches)
end

function schedule.resume(slots, node, _, restore_child)
  children.resume_one(slots, node, restore_child)
  return "running"
end

return schedule
