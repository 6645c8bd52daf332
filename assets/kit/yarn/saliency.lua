-- Picks one of the lines or nodes of a group that can run.

---@class Candidate
---@field id string
---@field complexity integer?

---Whether each prefers the more specific, whether it first prefers the less seen, and whether it draws among equals.
local STRATEGIES = {
  first = {},
  best = { is_best = true },
  best_least_recently_seen = { is_best = true, counts = true },
  random_best_least_recently_seen = { is_best = true, counts = true, draws = true },
}

local saliency = { STRATEGIES = STRATEGIES, USUAL = "random_best_least_recently_seen" }

---@generic T: Candidate
---@param context YarnContext
---@param candidates T[]
---@param is_alone boolean The group has no other member, so nothing need be counted.
---@return T?
function saliency.pick(context, candidates, is_alone)
  if is_alone or not candidates[1] then return candidates[1] end
  local strategy, seen = STRATEGIES[context.saliency], context.memory.seen
  local best, least, highest = {}, math.huge, 0
  for _, candidate in ipairs(candidates) do
    local times = strategy.counts and seen[candidate.id] or 0
    local complexity = strategy.is_best and candidate.complexity or 0
    if times < least or times == least and complexity > highest then best, least, highest = {}, times, complexity end
    if times == least and complexity == highest then best[#best + 1] = candidate end
  end
  local picked = best[strategy.draws and best[2] and context.random(1, #best) or 1]
  if strategy.counts then seen[picked.id] = least + 1 end
  return picked
end

return saliency
