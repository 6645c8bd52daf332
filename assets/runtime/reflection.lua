-- What C#'s reflection says that a member takes. XLua itself turns a value of the wrong type into null or 0.

---A kind of plain value, the `System.Type` of an object, or nil if XLua can be left to judge.
---@alias Wanted "string"|"number"|"whole number"|userdata|nil

---By the name of a type of .NET's.
local WANTED = {
  String = "string", Single = "number", Double = "number",
  Byte = "whole number", SByte = "whole number", Int16 = "whole number", UInt16 = "whole number",
  Int32 = "whole number", UInt32 = "whole number",
}
---XLua makes these of more than one kind of value.
local LENIENT = { Object = true, Decimal = true, ["Byte[]"] = true, ["Nullable`1"] = true }

local reflection = {}

---`BindingFlags.Public | BindingFlags.Instance`. XLua takes flags that are left out for 0, and then finds nothing.
---@return userdata
local function public_members() return rawget(_G, "CS").System.Reflection.BindingFlags.__CastFrom(20) end

---@param of userdata A `System.Type`.
---@return Wanted
local function wanted_by(of)
  local is_lenient = LENIENT[of.Name] or of.IsPrimitive or of.IsEnum or of.IsByRef or of.ContainsGenericParameters
  return WANTED[of.Name] or not is_lenient and of or nil
end

---@class Overload
---@field count number How many arguments it takes.
---@field [integer] Wanted

---@param object userdata
---@param name string
---@return Overload[]? # Nil if the class has no such method, as for an extension method.
function reflection.overloads(object, name)
  local variadic = rawget(_G, "typeof")(rawget(_G, "CS").System.ParamArrayAttribute)
  local methods = object:GetType():GetMethods(public_members())
  local overloads = {}
  for index = 0, methods.Length - 1 do
    if methods[index].Name == name then
      local parameters, overload = methods[index]:GetParameters(), { count = 0 }
      for place = 0, parameters.Length - 1 do
        local parameter = parameters[place]
        if parameter:IsDefined(variadic, false) then
          overload.count = math.huge
        elseif not parameter.IsOut then
          overload.count = overload.count + 1
          overload[overload.count] = wanted_by(parameter.ParameterType)
        end
      end
      overloads[#overloads + 1] = overload
    end
  end
  return overloads[1] and overloads
end

---@param object userdata
---@param name string A property's or a field's.
---@return Wanted
function reflection.field(object, name)
  local class = object:GetType()
  local property = class:GetProperty(name, public_members())
  local field = not property and class:GetField(name, public_members())
  local of = property and property.PropertyType or field and field.FieldType
  return of and wanted_by(of) or nil
end

---@param value any
---@param wanted Wanted
---@return string? # What is wrong with the value, if anything is.
function reflection.misfit(value, wanted)
  if value == nil or not wanted then return nil end
  local kind = type(value)
  local fits
  if type(wanted) ~= "string" then
    -- XLua makes an object of a table, and a delegate of a function.
    fits = kind == "table" or kind == "function" or kind == "userdata" and wanted:IsInstanceOfType(value)
  elseif wanted == "string" then
    fits = kind == "string" or kind == "number"
  else
    local number = tonumber(value)
    fits = number and (wanted == "number" or number % 1 == 0)
  end
  if fits then return nil end
  return (type(wanted) == "string" and wanted or wanted.Name) .. " expected, got "
    .. (kind == "number" and tostring(value) or kind)
end

---@param overload Overload
---@param given { n: integer, [integer]: any } The object, and then the arguments.
---@return integer? place, string? misfit # Of the first argument that does not fit its parameter.
local function first_misfit(overload, given)
  for place = 1, given.n - 1 do
    local misfit = reflection.misfit(given[place + 1], overload[place])
    if misfit then return place, misfit end
  end
  return nil
end

---Finds the overload that takes the most of the arguments. A shorter one does not excuse a misfit in a longer one that
---takes as many.
---@param overloads Overload[]
---@param given { n: integer, [integer]: any } The object, and then the arguments.
---@return integer taken, string? misfit # What is wrong with the next argument, if that overload has a place for it.
function reflection.fit(overloads, given)
  local most, fault = -1, nil
  for _, overload in ipairs(overloads) do
    local place, misfit = first_misfit(overload, given)
    local taken = place and place - 1 or math.min(overload.count, given.n - 1)
    if taken > most or taken == most and misfit then most, fault = taken, misfit end
  end
  return most, fault
end

return reflection
