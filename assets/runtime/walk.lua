-- The life of a node: tried, entered, visited by each pass, and ended. Only this file calls `enter`
-- and `exit`, which is why each `enter` gets exactly one `exit`.
--
-- A parent notes which of its children run; a slot for one is false while there is none.
-- A pass is `at`: the index of its event among the tick's, or false for the update pass.

local guard, me, trace = require("guard"), require("self_object"), require("trace")
local commitment, live, restraint = require("commitment"), require("live"), require("restraint")

local pcall = pcall
local focus, is_open, report = guard.focus, guard.is_open, guard.report

local REPLIES = {
  [true] = "success", [false] = "failure", success = "success", failure = "failure", running = "running",
}

local NONE = {}

local walk = { REPLIES = REPLIES }

---How an action stands after one of its hooks.
---@param slots Slots
---@param node TreeNode
---@param ok boolean
---@param reply any
---@return string
local function outcome(slots, node, ok, reply)
  if not ok then return report(slots, node, reply) or "failure" end
  local status = slots[node.flag] or reply == nil and "running" or REPLIES[reply]
  if status then return status end
  report(slots, node, "a hook returned " .. type(reply) .. "; return SUCCESS, FAILURE, RUNNING or nothing")
  return "failure"
end
walk.outcome = outcome

local finish

---Aborts the child that a slot holds, if it holds one.
---@param slots Slots
---@param slot integer
---@return TreeNode|false
local function abort(slots, slot)
  local child = slots[slot]
  if child then
    if not child.is_due then finish(slots, child, "aborted") end
    slots[slot] = false
  end
  return child
end
walk.abort = abort

---Ends a running node: its running children first, then its services, and then its own `exit`.
---@param slots Slots
---@param node TreeNode
---@param status string
---@return string
function finish(slots, node, status)
  if status == "skipped" then status = node.if_idle end
  if node.is_traced then trace.explain(node, { what = "ending", status = status }) end
  local aborted = false
  for slot = node.first_child, node.last_child do aborted = abort(slots, slot) end
  if node.finish then node.finish(slots, node, status, aborted) end
  local own = node.me and slots[node.me]
  if own and node.services then
    for index = #node.services, 1, -1 do
      local service = node.services[index]
      if slots[service.slot] then finish(slots, service, status) end
      slots[service.slot] = false
    end
  end
  local exit = slots[node.exit]
  if exit then
    focus(slots, node, slots[node.run])
    local ok, fault = pcall(exit, status)
    if not ok then report(slots, node, fault) end
  end
  if own then
    me.leave(own)
    if node.is_committed then commitment.finish(slots, node) end
  end
  if node.tells_steps then trace.step(node, "exit", status) end
  return status
end
walk.finish = finish

---Gives the node a new run.
---@param slots Slots
---@param node TreeNode
---@return integer run
local function open_frame(slots, node)
  local library = node.library
  local run = library.runs + 1
  library.runs, slots[node.run], slots[node.flag] = run, run, false
  if node.is_bare then return run end
  if node.own_params then slots[node.own_params].is_used = true end
  if node.uses_args then slots[node.scope].is_used = true end
  if node.own_params and node.is_traced then trace.params(node, slots[node.own_params].fields) end
  if node.tells_steps then trace.step(node, "enter") end
  return run
end
walk.open_frame = open_frame

---@param slots Slots
---@param node TreeNode
---@param run integer
---@param saved SavedNode? If the node is being restored.
---@return string? # How it stands; nil if that is for its children to decide.
local function call_enter(slots, node, run, saved)
  local acts = node.acts and (not node.offers or node.offers(slots, node, saved))
  local enter, status = slots[node.enter], "running"
  if enter then focus(slots, node, run) end
  if not acts then
    if not enter then return nil end
    local ok, fault = pcall(enter)
    return not ok and (report(slots, node, fault) or "failure") or nil
  end
  local above = node.counter
  while above do slots[above.flag], above = true, above.counter end
  if enter then status = outcome(slots, node, pcall(enter)) end
  if status == "running" and not (slots[node.update] or slots[node.trigger]) then status = "success" end
  status = saved and saved.verdict or status
  return not (node.offers and status == "success" and slots[node.picked]) and status or nil
end

---As `call_enter`, for a node that may be uninterruptible or have live parameters.
---@param slots Slots
---@param node TreeNode
---@param run integer
---@param saved SavedNode?
---@return string?
local function call_enter_with_duties(slots, node, run, saved)
  if node.is_committed then slots[node.is_committed] = true end
  if node.live then live.remember(slots, node) end
  return call_enter(slots, node, run, saved)
end
walk.call_enter_with_duties = call_enter_with_duties

---@param slots Slots
---@param service TreeNode
---@return boolean # False if it has failed.
local function enter_service(slots, service)
  if not (guard.fill_params(slots, service) and guard.copy_script(slots, service)) then return false end
  local run = open_frame(slots, service)
  slots[service.slot] = service
  if service.me then me.enter(me.of(slots, service), slots.brain.clock, nil, false) end
  return not call_enter_with_duties(slots, service, run)
end
walk.enter_service = enter_service

---@param slots Slots
---@param node TreeNode
---@param run integer
---@return string
local function enter_with_duties(slots, node, run)
  local status = call_enter_with_duties(slots, node, run)
  if status and status ~= "running" then return status end
  for _, service in ipairs(node.services or NONE) do
    if not enter_service(slots, service) then return "failure" end
  end
  return status or node.start(slots, node)
end

---@param slots Slots
---@param node TreeNode
---@return string
local function try(slots, node)
  local open = true
  if node.is_guarded or (node.copy and not slots[node.copy]) then
    open = node.kind ~= "disabled" and is_open(slots, node)
    if open and node.chance then open = guard.draw_chance(slots, node) end
  end
  local openings = node.library.openings
  if openings and node.is_guarded and open == not node.negate then openings[node] = (openings[node] or 0) + 1 end
  local status
  if open and node.kind ~= "condition" then
    local run = open_frame(slots, node)
    if node.me then
      me.enter(me.of(slots, node), slots.brain.clock, nil, false)
      status = node.has_duties and enter_with_duties(slots, node, run)
    end
    status = status or node.copy and call_enter(slots, node, run) or node.start(slots, node)
    return (status == "running" or node.is_bare) and status or finish(slots, node, status)
  elseif open == nil then
    status = "failure"
  elseif node.kind == "condition" then
    status = open ~= node.negate and "success" or "failure"
  else
    status = node.if_closed
  end
  if node.tells_steps then trace.step(node, "pass", status) end
  return status
end

---Tries a condition that is only a `when`, in a tree with no `args`.
---@param slots Slots
---@param node TreeNode
---@return string
local function try_when(slots, node)
  local library = node.library
  if library.openings then return try(slots, node) end
  library.run = 0
  local ok, value = pcall(node.when.call)
  if ok then return (not value) == node.negate and "success" or "failure" end
  return report(slots, node, value, node.when.field) or "failure"
end

---Tries a bare action with no guard, in a tree with no `args`.
---@param slots Slots
---@param node TreeNode
---@return string
local function try_enter(slots, node)
  local enter, library = slots[node.enter], node.library
  if not enter then return try(slots, node) end
  local run = library.runs + 1
  library.runs, library.run, slots[node.run], slots[node.flag] = run, run, run, false
  local ok, reply = pcall(enter)
  local status = ok and (reply == nil and "running" or REPLIES[reply]) or outcome(slots, node, ok, reply)
  return status == "running" and not (slots[node.update] or slots[node.trigger]) and "success" or status
end

---Takes a pass to the script of a running action, or of a choice that has yet to choose.
---@param slots Slots
---@param node TreeNode
---@param at integer|false
---@return string
local function act(slots, node, at)
  local library, run = node.library, slots[node.run]
  if at and library.events[at + 2] and library.events[at + 2] ~= run then return "running" end
  local hook = slots[at and node.trigger or node.update]
  if slots[node.flag] or not hook then return slots[node.flag] or "running" end
  if not at and me.skips_until(slots[node.me], hook) then return "running" end
  focus(slots, node, run)
  if at then return outcome(slots, node, pcall(hook, library.events[at], library.events[at + 1])) end
  return outcome(slots, node, pcall(hook, library.dt))
end
walk.act = act

---Takes a pass to a running node, and returns how it stands afterwards.
---@param slots Slots
---@param node TreeNode
---@param at integer|false
---@return string
local function visit(slots, node, at)
  local library, run = node.library, slots[node.run]
  local is_old, advance = run <= library.last_old_run, node.advance or act
  local status
  if not at then
    if not is_old then return "running" end
    if node.recheck and not guard.passes_recheck(slots, node, run, library.stopped_by[node] == true) then
      finish(slots, node, "aborted")
      return "failure"
    end
    status = slots.is_restrained and restraint.advance(slots, node, at, advance) or advance(slots, node, at)
  else
    local holds = node.may_stop and is_old and not library.is_held and restraint.is_to_stop(slots, node)
    if holds then library.is_held, slots.is_restrained = true, true end
    status = slots.is_restrained and restraint.advance(slots, node, at, advance) or advance(slots, node, at)
    if holds then commitment.hold(slots, library, false) end
  end
  return (status == "running" or node.is_bare) and status or finish(slots, node, status)
end

---Its services come first, then its recheck, its live parameters and its kind.
---@param slots Slots
---@param node TreeNode
---@param at integer|false
---@return string? # "aborted" if its recheck has failed; nil if the rest is as for any node.
local function attend(slots, node, at)
  local library, run = node.library, slots[node.run]
  local is_old = run <= library.last_old_run
  if not (at or is_old) then return "running" end
  for _, service in ipairs(node.services or NONE) do
    if live.refresh(slots, service, at) or service.advance(slots, service, at) ~= "running" then return "failure" end
  end
  local status = node.has_commitments and commitment.visit(slots, node, at, is_old)
  if status or at then return status end
  if node.recheck and not guard.passes_recheck(slots, node, run, library.stopped_by[node] == true) then
    return "aborted"
  end
  local advance = node.advance or act
  return live.refresh(slots, node, at) or restraint.advance(slots, node, at, advance)
end

---As `visit`, for a node with services, live parameters or an uninterruptible node below it.
---@param slots Slots
---@param node TreeNode
---@param at integer|false
---@return string
local function visit_with_duties(slots, node, at)
  local status = attend(slots, node, at)
  if not status then return visit(slots, node, at) end
  if status == "running" then return status end
  finish(slots, node, status)
  return status == "aborted" and "failure" or status
end

---Says how a node is tried and visited. The commonest nodes get short cuts, and a bare parent with no guard
---is nothing but its kind's rule.
---@param node TreeNode
function walk.link(node)
  local is_simple = node.is_bare and not (node.uses_args or node.chance)
  if node.kind == "action" then node.outcome = outcome end
  if node.has_duties or node.has_commitments then
    node.try, node.visit = try, visit_with_duties
  elseif is_simple and node.kind == "condition" and node.when and node.is_plain then
    node.try = try_when
  elseif is_simple and node.kind == "action" and not (node.is_guarded or node.counter) then
    node.try, node.visit = try_enter, visit
  elseif node.is_bare and node.start and not (node.is_guarded or node.copy or node.recheck or node.acts_on_update) then
    node.try, node.visit = node.start, node.advance
  else
    node.try, node.visit = try, visit
  end
end

---Takes the place of a restored parent whose result is already known. It ends when a pass reaches it.
---@param node TreeNode
---@param status string
---@return TreeNode
function walk.settled(node, status)
  local own = { visit = visit, is_bare = false, only_leads = false, may_stop = false }
  function own.advance() return status end
  return setmetatable(own, { __index = node })
end

return walk
