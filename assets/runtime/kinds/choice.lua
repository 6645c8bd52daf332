-- An action whose script may pick one of its children, and which then ends as that child does. Its flag is the
-- result that it has been told to end with, and "chosen" once it has gone on to its answer.

local children, data, guard = require("children"), require("data"), require("guard")
local me, trace, walk = require("self_object"), require("trace"), require("walk")

---@type Kind
local choice = {
  state = { "picked" }, acts = true, is_activity = true, never_skips_children = true, gate = guard.holds,
}

---The list for `self.options`. Of a saved list, only the answers that are still there are kept.
---@param slots Slots
---@param node TreeNode
---@param saved table?
---@return table
local function options(slots, node, saved)
  local list = {}
  for _, option in ipairs(saved or {}) do
    if type(option) == "table" and children.place_of(node, option.id) then list[#list + 1] = option end
  end
  for _, answer in ipairs(saved and {} or node) do
    local open, value = answer.gate(slots, answer), data.copy(answer.option)
    if open and answer.option_expression then open, value = guard.value(slots, answer, answer.option_expression) end
    if node.is_traced then trace.explain(answer, { what = "offered", open = open == true }) end
    if open then list[#list + 1] = { id = answer.info.id, value = value } end
  end
  return list
end

function choice.read(node) node.needs.me = true end

function choice.read_child(answer, source, builder)
  answer.option, answer.option_expression = source.option, builder:expression_in(answer, "option", source.option)
end

function choice.offers(slots, node, saved)
  -- One that was not running has been put round a running node since.
  local has_chosen = saved and (saved.child ~= nil or not saved.running)
  local held = saved and data.unpack(saved.held, node.library.find)
  slots[node.picked] = saved and not has_chosen and children.place_of(node, saved.resume) or false
  slots[node.flag] = has_chosen and "chosen" or saved and saved.verdict or false
  me.of(slots, node).options = not has_chosen and options(slots, node, held) or nil
  return not has_chosen
end

function choice.start(slots, node)
  local answer = node[slots[node.picked]]
  slots[node.flag] = "chosen"
  if node.is_traced then trace.explain(answer, { what = "picked" }) end
  return children.try_in(slots, node.child, answer)
end

function choice.advance(slots, node, at)
  if slots[node.child] then return children.visit_in(slots, node.child, at) end
  -- Its answers are about to be shown, and are worked out anew.
  local events = node.library.events
  if at and events[at] == "DialogTurn" and events[at + 2] == slots[node.run] and not slots[node.flag] then
    me.of(slots, node).options = options(slots, node, nil)
  end
  local status = walk.act(slots, node, at)
  return status == "success" and slots[node.picked] and choice.start(slots, node) or status
end

function choice.plan(slots, node, plan, plan_below)
  if slots[node.child] then return plan_below(slots, slots[node.child], plan) end
  return (slots[node.flag] or slots[node.update]) and true or plan
end

function choice.save(slots, node, saved, packer)
  if not saved.running or slots[node.child] then return end
  local picked, list = node[slots[node.picked]], rawget(slots[node.me], "options")
  saved.verdict, saved.resume = slots[node.flag] or nil, picked and picked.info.id
  saved.held = type(list) == "table" and packer:pack_table(list, "node " .. saved.id .. ": options") or nil
end

function choice.resume(slots, node, saved, restore_child)
  -- A pick that has yet to take effect waits for the next pass.
  if slots[node.picked] or children.resume_one(slots, node, restore_child) then return "running" end
  local place = children.place_of(node, saved.child)
  return place and children.try_in(slots, node.child, node[place]) or "failure"
end

return choice
