-- A whole game as one save, in the form that the Rust runtime writes and reads too.

local brains, data, json, order = require("brain"), require("data"), require("json"), require("order")
local restore, saving, tick, tell = require("restore"), require("save"), require("tick"), require("trace").tell

---@class SavedBoard
---@field values table?
---@field kept string[]? The keys that are not saved, and keep whatever the game has given them.

---@class SavedAgent
---@field blackboard SavedBoard? That of his first brain. A brain that has another holds its own `bb`.
---@field brains Save[]?

---@class GameSave
---@field format string
---@field version integer
---@field runs integer How many runs of nodes there had been. No later run may have the number of a saved one.
---@field agents table<string, SavedAgent>?
---@field shared SavedBoard?
---@field kit table?
---@field host any What the game adds, such as where its bodies stand.
---@field left_out string[]? Each value that is not plain data, such as "hero: bb.path".

local BOARD = { values = "table", kept = { "string" } }

local game = {}

---@param words string
local function refuse(words) error("pleach: save: " .. words, 0) end

---Refuses where a save could not tell the agents apart.
---@param library Library
---@return table<string, Brain[]> # Those that have not been stopped, by their agents' names and in spawn order.
local function brains_by_name(library)
  local all, found = {}, {}
  for brain in pairs(library.brains) do
    if brain.root ~= "stopped" then all[#all + 1] = brain end
  end
  table.sort(all, function(a, b) return library.brains[a] < library.brains[b] end)
  for _, brain in ipairs(all) do
    local name, flaw = library.roster:name_of(brain)
    if flaw then refuse(flaw .. ' (one runs tree "' .. brain.tree.name .. '")') end
    if name then found[name] = data.append(found[name], brain) end
  end
  return found
end

---The keys whose whole values are left out keep whatever the game gives them.
---@param values table
---@param name string
---@param packer Packer
---@return SavedBoard
local function board_of(values, name, packer)
  local board = { values = values }
  for _, path in ipairs(order.keys(packer.left_out)) do
    local key = path:match("^" .. name .. "%.([^.[]*)$")
    if key then board.kept = data.append(board.kept, key) end
  end
  return board
end

---@param library Library
---@param own Brain[]
---@param lose fun(path: string)
---@return SavedAgent
local function save_agent(library, own, lose)
  local agent = { brains = {} }
  local function pack(bb)
    local packer, trees = data.packer(own[1].world, library.ids_or_names), {}
    for _, brain in ipairs(own) do trees[#trees + 1] = brain.bb == bb and brain.tree or nil end
    local values = saving.blackboard(packer, bb, trees)
    for _, path in ipairs(order.keys(packer.left_out)) do lose(path) end
    return values, packer
  end
  local values, packer = pack(own[1].bb)
  agent.blackboard = board_of(values, "bb", packer)
  for index, brain in ipairs(own) do
    local saved = saving.nodes(tick.slots_of(brain), brain.events, library.ids_or_names)
    saved.bb, agent.brains[index] = brain.bb ~= own[1].bb and pack(brain.bb) or nil, saved
    for _, path in ipairs(saved.left_out or {}) do
      -- A parameter that is left out is worked out again, and so is no loss.
      if not path:find(": params", 1, true) then lose(path) end
    end
  end
  return agent
end

---@param library Library
---@return GameSave
function game.save(library)
  restore.settle_late_fields(library)
  local save, agents = { format = "pleach-game", version = 1, runs = library.runs }, {}
  local function lose(path) save.left_out = data.append(save.left_out, path) end
  for name, own in order.pairs(brains_by_name(library)) do
    agents[name] = save_agent(library, own, function(path) lose(name .. ": " .. path) end)
  end
  for name, unclaimed in pairs(library.unclaimed) do
    local agent = agents[name] or {}
    agent.blackboard = data.clone(unclaimed.blackboard) or agent.blackboard
    for _, saved in ipairs(unclaimed.brains or {}) do agent.brains = data.append(agent.brains, data.clone(saved)) end
    agents[name] = next(agent) and agent or nil
  end
  local packer = data.packer(nil, library.ids_or_names)
  save.agents = next(agents) and agents or nil
  save.shared = board_of(packer:pack_table(library.shared, "shared"), "shared", packer)
  for _, path in ipairs(order.keys(packer.left_out)) do lose(path) end
  local losses = packer.losses
  save.kit = library.roster.kit and packer:pack(library.roster.kit:save(), "kit") or nil
  if packer.losses > losses then refuse("the kit holds more values than one save can") end
  return save
end

---Raises an error unless this is a save that can be read.
---@param save any A table, or its JSON.
---@return GameSave # A copy, which the game cannot change meanwhile.
local function read(save)
  if type(save) == "string" then
    local is_json, decoded = pcall(json.decode, (save:gsub("^\239\187\191", "")))
    if not is_json then refuse("it is cut short or damaged: " .. tostring(decoded)) end
    save = decoded
  end
  if type(save) ~= "table" or save.format ~= "pleach-game" then refuse("this is not the save of a whole game") end
  if save.version ~= 1 then
    refuse("it is version " .. tostring(save.version) .. ", and this runtime reads 1; update pleach.lua")
  end
  save = data.clone(save)
  restore.expect(save, { runs = "number", agents = "table", shared = BOARD }, "save")
  if not (save.runs and save.runs >= 0 and save.runs <= 2 ^ 53) then refuse('its "runs" is out of range') end
  for name, agent in pairs(save.agents or {}) do
    restore.expect(name, "string", "agents")
    restore.expect(agent, { blackboard = BOARD, brains = { "table" } }, name)
    data.verify(agent.blackboard)
    for index, saved in ipairs(agent.brains or {}) do
      agent.brains[index] = restore.read(saved)
      for _, node in ipairs(saved.nodes or {}) do
        if (node.run or 0) > save.runs then refuse('its "runs" is out of range') end
      end
    end
  end
  data.verify(save.shared)
  data.verify(save.kit)
  return save
end

---The table stays the same one, since the game and scripts may hold it.
---@param library Library
---@param fields table
---@param board SavedBoard
local function restore_board(library, fields, board)
  local kept = {}
  for _, key in ipairs(board.kept or {}) do kept[key] = rawget(fields, key) end
  for key in next, fields do rawset(fields, key, kept[key]) end
  for _, field in ipairs(data.fields_of(board.values or {})) do
    if data.unpack_field(fields, field[1], field[2], library.look_up) then
      table.insert(library.late_fields, { fields, field[1], field[2] })
    end
  end
end

---Takes up what the restored game holds for this brain. The agent's blackboard goes into the first table that asks.
---@param library Library
---@param brain Brain
---@return boolean # False if the game holds no further brain of this tree for the agent.
function game.claim_saved_brain(library, brain)
  local agent, saved = library.unclaimed[library.roster:name_of(brain) or false], nil
  if not agent then return false end
  for index, other in ipairs(agent.brains or {}) do
    if other.tree == brain.tree.name then
      saved = table.remove(agent.brains, index)
      break
    end
  end
  if saved and saved.bb then
    restore_board(library, brain.bb, { values = saved.bb })
  elseif agent.blackboard then
    restore_board(library, brain.bb, agent.blackboard)
    agent.blackboard = nil
  end
  -- Spawning it has given these keys their defaults.
  for _, key in ipairs(saved and saved.unset or {}) do brain.bb[key] = nil end
  brains.restart(brain, library:compiled_for(brain.tree.name, saved) or brain.tree, saved)
  return saved ~= nil
end

---@param library Library
---@param given GameSave|string
---@return GameSave
function game.restore(library, given)
  local save, all, roster = read(given), brains_by_name(library), library.roster
  local is_read, state = true, nil
  if save.kit or roster.kit then
    is_read, state = pcall(roster:load_kit().read, roster.kit, (data.unpack(save.kit, library.look_up)))
  end
  if not is_read then refuse(tostring(state)) end
  for _, own in order.pairs(all) do
    for _, brain in ipairs(own) do brains.abort(brain) end
  end
  library.runs, library.late_fields = math.max(library.runs, math.floor(save.runs)), {}
  library.unclaimed, library.has_unclaimed_runs = data.clone(save.agents or {}), true
  restore_board(library, library.shared, save.shared or {})
  if state then roster.kit:restore(state) end
  for name, own in order.pairs(all) do
    for _, brain in ipairs(own) do
      if not library.unclaimed[name] then brains.restart(brain, brain.tree, nil) end
      game.claim_saved_brain(library, brain)
    end
  end
  for name, agent in order.pairs(save.agents or {}) do
    for _, saved in ipairs(agent.brains or {}) do
      if not library.bundle.trees[saved.tree] then
        local words = "the save has " .. name .. ' running tree "' .. saved.tree .. '", which the game lacks'
        tell(library, library.on_warning, words)
      end
    end
  end
  return save
end

---The game goes on, so a saved brain that has not been spawned by now keeps no place and holds nobody in talk.
---@param library Library
function game.finish_restoring(library)
  library.has_unclaimed_runs = false
  restore.settle_late_fields(library)
  for _, agent in order.pairs(library.unclaimed) do
    for _, saved in ipairs(agent.brains or {}) do restore.drop_runs(library, saved) end
  end
end

return game
