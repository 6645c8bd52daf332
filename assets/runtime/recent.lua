-- The last stretch of a recording, in a bounded buffer.

---@alias Segment { began: number, header: string, bytes: integer, [integer]: string } From one keyframe to the next.

---@class Ring
---@field [integer] Segment Oldest first.
---@field names table<string, true>? Whom it keeps.
---@field seconds number
---@field most_bytes integer
---@field bytes integer
local Ring = {}
Ring.__index = Ring

function Ring:drop_oldest() self.bytes = self.bytes - table.remove(self, 1).bytes end

---@param now number
---@param header string
function Ring:begin_segment(now, header)
  self[#self + 1] = { began = now, header = header, bytes = 0 }
  while self[2] and self[2].began <= now - self.seconds do self:drop_oldest() end
end

---A segment that alone is too large is given up, and nothing is kept until the next.
---@param line string
function Ring:add(line)
  local last = self[#self]
  if not last then return end
  last[#last + 1], last.bytes, self.bytes = line, last.bytes + #line + 1, self.bytes + #line + 1
  while self[1] and self.bytes > self.most_bytes do self:drop_oldest() end
end

---@param names table<string, true>?
---@param seconds number?
---@param bytes integer?
---@return Ring
return function(names, seconds, bytes)
  return setmetatable({ names = names, seconds = seconds or 60, most_bytes = bytes or 16 * 2 ^ 20, bytes = 0 }, Ring)
end
