-- Under a utility selector or a schedule, a child that fails or is skipped is spent: it is passed over until its
-- gate has closed and opened again. The parent's first row of marks says how each spent child's gate was last seen.

local children = require("children")

local SEEN_CLOSED, SEEN_OPEN = 1, 2

local spent = {}

---@param slots Slots
---@param node TreeNode
---@param place integer
---@param is_open boolean
function spent.add(slots, node, place, is_open) slots[node.marks + place] = is_open and SEEN_OPEN or SEEN_CLOSED end

---Whether the child could be tried if its gate were now found open.
---@param slots Slots
---@param node TreeNode
---@param place integer
---@return boolean
function spent.could_be_freed(slots, node, place) return slots[node.marks + place] ~= SEEN_OPEN end

---Notes a spent child's gate, and frees the child if that has just opened.
---@param slots Slots
---@param node TreeNode
---@param place integer
---@param is_open boolean
function spent.note(slots, node, place, is_open)
  local slot = node.marks + place
  slots[slot] = not is_open and SEEN_CLOSED or slots[slot] ~= SEEN_CLOSED and SEEN_OPEN
end

---@param slots Slots
---@param node TreeNode
function spent.clear(slots, node)
  for slot = node.marks + 1, node.marks + node.count do slots[slot] = false end
end

---@param slots Slots
---@param node TreeNode
---@param saved SavedNode
function spent.save(slots, node, saved) saved.marks = saved.running and children.save_marks(slots, node, node.marks) end

---@param slots Slots
---@param node TreeNode
---@param saved SavedNode?
---@return true
function spent.restore(slots, node, saved)
  return children.restore_marks(slots, node, node.marks, saved and saved.marks)
end

return spent
