-- Parameters that are worked out again in each update pass.

local contents, guard, me = require("contents"), require("guard"), require("self_object")

local live = {}

---Keeps a copy of each live parameter of a run that has just begun.
---@param slots Slots
---@param node TreeNode
function live.remember(slots, node)
  local fields, copies = slots[node.own_params].fields, {}
  for _, input in ipairs(node.live) do copies[input.name] = contents.copy(fields[input.name]) end
  slots[node.live_copies] = copies
end

---@param slots Slots
---@param node TreeNode
---@return string[]? # The names of those that have changed; nil if an expression has failed.
local function work_out(slots, node)
  local fields, copies, changed = slots[node.own_params].fields, slots[node.live_copies], {}
  for _, input in ipairs(node.live) do
    local ok, value = guard.input(slots, node, input)
    if not ok then return nil end
    if not contents.are_same(copies[input.name], value) then
      copies[input.name], changed[#changed + 1] = contents.copy(value), input.name
    end
    fields[input.name] = value
  end
  return changed
end

---Works them out in an update pass, and tells an action or a service of each that has changed.
---@param slots Slots
---@param node TreeNode
---@param at integer|false
---@return string? # How the node has ended, if an error or its `trigger` has ended it.
function live.refresh(slots, node, at)
  if at or not node.live then return nil end
  local has_verdict = node.acts and slots[node.flag] and not (node.offers and slots[node.child])
  if has_verdict then return nil end
  local changed = work_out(slots, node)
  if not changed then return "failure" end
  for _, name in ipairs(node.outcome and changed or {}) do
    me.stop_skipping(slots[node.me])
    if slots[node.trigger] then
      guard.focus(slots, node, slots[node.run])
      local status = node.outcome(slots, node, pcall(slots[node.trigger], "ParamChanged", { name = name }))
      if status ~= "running" then return status end
    end
  end
  return nil
end

return live
