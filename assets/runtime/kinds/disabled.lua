-- A disabled node of any kind. It is always skipped, and so has no run to advance or to save.

local function never() return false end

---@type Kind
return { gate = never }
