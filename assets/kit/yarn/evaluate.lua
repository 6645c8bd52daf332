-- Works out the expressions of a compiled conversation.

local functions = require("kit/yarn/functions")

---A constant, or a list: `{ "variable", name, unset }`, `{ "call", name, ... }`, or an operator with its operands.
---@alias Term any

---What a conversation can look at.
---@class YarnContext
---@field program Program
---@field memory YarnMemory
---@field shared table
---@field saliency string
---@field runs_commands boolean Otherwise each goes to the game.
---@field steps integer How many have been taken since the conversation last waited.
---@field random fun(low: integer?, high: integer?): number
---@field call fun(name: string, ...: any): any Calls a function of the game's or of the project's.
---@field has_content fun(title: string): boolean
---@field off_budget fun(work: function)
---@field explain (fun(step: table))? Hears of each step and each test.
---@field reads string[][]? Receives what a test reads: each name with its value.
---@field file string? Where it is, for messages.
---@field line integer?

---@param value any
---@return string
local function quoted(value) return type(value) == "string" and '"' .. value .. '"' or functions.text(value):lower() end

---@param value any
---@return number
local function number(value)
  if type(value) == "number" then return value + 0.0 end
  if value == nil then return 0.0 end
  error((type(value) == "table" and "a table" or quoted(value)) .. " stands where a number is needed", 0)
end

---@param value any
---@return integer
local function whole(value)
  if math.abs(number(value)) > 1e9 then error("a range is past the limit of 1000000000", 0) end
  return math.floor(functions.of_numbers.int(number(value)))
end

---@param context YarnContext
---@param low integer
---@param high integer
---@return number
local function draw(context, low, high)
  if high < low then error("there is no whole number from " .. low .. " to " .. high, 0) end
  return context.random(low, high)
end

---@type table<string, fun(context: YarnContext, a: any, b: any): any>
local OF_CONTEXT = {
  visited = function(context, title) return context.memory.visits[title] ~= nil end,
  visited_count = function(context, title) return context.memory.visits[title] or 0 end,
  has_any_content = function(context, title) return context.has_content(title) end,
  random = function(context) return context.random() end,
  dice = function(context, sides) return draw(context, 1, whole(sides)) end,
  random_range = function(context, low, high) return draw(context, whole(low), whole(high)) end,
  random_range_float = function(context, low, high)
    return number(low) + context.random() * (number(high) - number(low))
  end,
}

---A key that has no value counts as 0, false or no words.
---@param a any
---@param b any
---@return boolean
local function are_equal(a, b)
  if a == nil then a, b = b, a end
  return a == b or b == nil and (a == 0 or a == false or a == "")
end

---@type table<string, fun(a: any, b: any): any>
local OPERATORS = {
  ["=="] = are_equal,
  ["!="] = function(a, b) return not are_equal(a, b) end,
  ["<"] = function(a, b) return number(a) < number(b) end,
  ["<="] = function(a, b) return number(a) <= number(b) end,
  [">"] = function(a, b) return number(a) > number(b) end,
  [">="] = function(a, b) return number(a) >= number(b) end,
  ["+"] = function(a, b)
    if type(a) == "string" or type(b) == "string" then return functions.text(a) .. functions.text(b) end
    return number(a) + number(b)
  end,
  ["-"] = function(a, b) return number(a) - number(b) end,
  ["*"] = function(a, b) return number(a) * number(b) end,
  ["/"] = function(a, b) return number(a) / number(b) end,
  ["%"] = function(a, b) return math.fmod(number(a), number(b)) end,
  xor = function(a, b) return (not a) ~= (not b) end,
}

local evaluate
local unpack = table.unpack or unpack -- luacheck: ignore 113 143

---@param context YarnContext
---@param name string
---@param value any
local function note_read(context, name, value)
  for _, read in ipairs(context.reads) do
    if read[1] == name then return end
  end
  table.insert(context.reads, { name, value == nil and "not set" or quoted(value) })
end

---@param context YarnContext
---@param term Term
---@return any
local function call(context, term)
  local name, count, arguments = term[2], #term - 2, {}
  for index = 1, count do arguments[index] = evaluate(context, term[index + 2]) end
  if functions.of_numbers[name] then
    for index = 1, count do arguments[index] = number(arguments[index]) end
  end
  local plain = functions.of_numbers[name] or functions.of_values[name]
  if plain then return plain(unpack(arguments, 1, count)) end
  local result
  if OF_CONTEXT[name] then
    result = OF_CONTEXT[name](context, arguments[1], arguments[2])
  else
    result = context.call(name, unpack(arguments, 1, count))
  end
  if context.reads then
    for index = 1, count do arguments[index] = quoted(arguments[index]) end
    note_read(context, name .. "(" .. table.concat(arguments, ", ") .. ")", result)
  end
  return result
end

---@param context YarnContext
---@param term Term
---@return any
local function apply(context, term)
  local operator = term[1]
  if operator == "variable" then
    local value = context.shared[term[2]]
    if value == nil then value = term[3] end
    if context.reads then note_read(context, "$" .. term[2], value) end
    return value
  elseif operator == "call" then
    return call(context, term)
  elseif operator == "join" then
    local parts = {}
    for index = 2, #term do parts[index - 1] = functions.text(evaluate(context, term[index])) end
    return table.concat(parts)
  end
  local first = evaluate(context, term[2])
  if operator == "not" then return not first end
  if operator == "and" then return first and evaluate(context, term[3]) and true or false end
  if operator == "or" then return (first or evaluate(context, term[3])) and true or false end
  if #term == 2 then return -number(first) end
  return OPERATORS[operator](first, evaluate(context, term[3]))
end

---@param context YarnContext
---@param term Term
---@return any
function evaluate(context, term)
  if type(term) ~= "table" then return term end
  local value = apply(context, term)
  if type(value) == "number" then return functions.tidy(value) end
  return value
end

return evaluate
