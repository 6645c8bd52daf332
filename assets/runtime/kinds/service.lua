-- A script that runs beside its node, and cannot end it. Only an error makes it stand otherwise than running.

local guard = require("guard")

---@type Kind
local service = {
  -- `waited` is the seconds that update passes have added up to since its last `update`.
  state = { "waited" }, gate = guard.holds,
}

---@param slots Slots
---@param node TreeNode
---@param ok boolean
---@param fault any
---@return string
local function outcome(slots, node, ok, fault)
  return ok and "running" or guard.report(slots, node, fault) or "failure"
end

function service.read(node, source) node.kind, node.every, node.outcome = "service", source.every or 0, outcome end

function service.advance(slots, node, at)
  local library, run = node.library, slots[node.run]
  guard.focus(slots, node, run)
  if at then
    local trigger, events = slots[node.trigger], library.events
    if not trigger or (events[at + 2] and events[at + 2] ~= run) then return "running" end
    return outcome(slots, node, pcall(trigger, events[at], events[at + 1]))
  end
  local waited = (slots[node.waited] or 0.0) + library.dt
  local is_due = waited + guard.SLACK >= node.every
  slots[node.waited] = not is_due and waited
  return is_due and slots[node.update] and outcome(slots, node, pcall(slots[node.update], waited)) or "running"
end

function service.resume() return "running" end

function service.save(slots, node, saved) saved.spent = slots[node.waited] ~= 0 and slots[node.waited] end

function service.restore_lasting(slots, node, saved) slots[node.waited] = saved.spent or false end

return service
