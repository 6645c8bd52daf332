-- Works out a number's plural category by CLDR's rules, which a bundle holds as tables.

---@class PluralRule
---@field category "zero"|"one"|"two"|"few"|"many"
---@field any PluralRelation[][] It holds if all the relations of any of these do.

---@class PluralRelation
---@field operand string CLDR's letter.
---@field modulus integer?
---@field ranges [integer, integer][]
---@field is_negated boolean?

local plurals = {}

---@param number number
---@return table<string, number> # Those that are left out are 0.
local function operands_of(number)
  local size = math.abs(number)
  local digits = size % 1 > 0 and ("%.14g"):format(size):match("^%d+%.(%d+)$") or ""
  local fraction = tonumber(digits) or 0
  return { n = size, i = size - size % 1, v = #digits, w = #digits, f = fraction, t = fraction }
end

---@param relation PluralRelation
---@param operands table<string, number>
---@return boolean
local function holds(relation, operands)
  local value = operands[relation.operand] or 0
  if relation.modulus then value = value % relation.modulus end
  for _, range in ipairs(relation.ranges) do
    if value % 1 == 0 and value >= range[1] and value <= range[2] then return not relation.is_negated end
  end
  return relation.is_negated == true
end

---@param relations PluralRelation[]
---@param operands table<string, number>
---@return boolean
local function all_hold(relations, operands)
  for _, relation in ipairs(relations) do
    if not holds(relation, operands) then return false end
  end
  return true
end

---@param rules PluralRule[]
---@param number number
---@return "zero"|"one"|"two"|"few"|"many"|"other"
function plurals.category(rules, number)
  if number - number ~= 0 then return "other" end
  local operands = operands_of(number)
  for _, rule in ipairs(rules) do
    for _, relations in ipairs(rule.any) do
      if all_hold(relations, operands) then return rule.category end
    end
  end
  return "other"
end

return plurals
