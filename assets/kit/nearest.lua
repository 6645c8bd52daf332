-- Finds, among many things, the one with the shortest wait, and of those the nearest.
-- It is a k-d tree in which each branch knows its shortest wait.

---@class Branch
---@field thing Thing
---@field parent Branch?
---@field best Thing Of this branch, the first that has the shortest wait.
---@field low Point The corners of the box round its things.
---@field high Point
---@field [integer] Branch Its two halves, or fewer.

local nearest = {}

---@param branch Branch
local function find_best(branch)
  local best = branch.thing
  for _, half in ipairs(branch) do
    local other = half.best
    if other.wait < best.wait or other.wait == best.wait and other.order < best.order then best = other end
  end
  branch.best = best
end

---@param things Thing[] At least one. It is sorted here.
---@param branches table<Thing, Branch> Receives each thing's branch.
---@return Branch
function nearest.build(things, branches)
  local low, high = { x = math.huge, y = math.huge }, { x = -math.huge, y = -math.huge }
  for _, thing in ipairs(things) do
    low.x, low.y = math.min(low.x, thing.x), math.min(low.y, thing.y)
    high.x, high.y = math.max(high.x, thing.x), math.max(high.y, thing.y)
  end
  local axis = high.x - low.x >= high.y - low.y and "x" or "y"
  table.sort(things, function(a, b) return a[axis] < b[axis] or a[axis] == b[axis] and a.order < b.order end)
  local middle = math.ceil(#things / 2)
  local branch = { thing = things[middle], best = things[middle], low = low, high = high }
  for _, range in ipairs({ { 1, middle - 1 }, { middle + 1, #things } }) do
    local half = {}
    for index = range[1], range[2] do half[#half + 1] = things[index] end
    if half[1] then
      branch[#branch + 1] = nearest.build(half, branches)
      branch[#branch].parent = branch
    end
  end
  find_best(branch)
  branches[branch.thing] = branch
  return branch
end

---Call it when the wait at this branch's thing has changed.
---@param branch Branch?
function nearest.refresh(branch)
  while branch do
    find_best(branch)
    branch = branch.parent
  end
end

---The square of the distance from a point to a box.
---@param x number
---@param y number
---@param low Point
---@param high Point
---@return number
local function gap_to(x, y, low, high)
  local across, down = math.max(low.x - x, 0, x - high.x), math.max(low.y - y, 0, y - high.y)
  return across * across + down * down
end

---@param root Branch
---@param x number
---@param y number
---@return Thing
function nearest.find(root, x, y)
  local found = root.best
  local least = gap_to(x, y, found, found)
  local function may_win(thing, gap)
    return thing.wait == found.wait and (gap < least or gap == least and thing.order < found.order)
  end
  local function search(branch)
    if not (branch and may_win(branch.best, gap_to(x, y, branch.low, branch.high))) then return end
    local gap = gap_to(x, y, branch.thing, branch.thing)
    if may_win(branch.thing, gap) then found, least = branch.thing, gap end
    local near, far = branch[1], branch[2]
    if far and gap_to(x, y, far.low, far.high) < gap_to(x, y, near.low, near.high) then near, far = far, near end
    search(near)
    search(far)
  end
  search(root)
  return found
end

return nearest
