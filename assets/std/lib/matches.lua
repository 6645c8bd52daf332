---Whether an event's data has every field of `wanted`.
---@param data any
---@param wanted table?
---@return boolean
return function(data, wanted)
  local has_fields = type(data) == "table" or type(data) == "userdata"
  for key, value in pairs(wanted or {}) do
    if not has_fields or data[key] ~= value then return false end
  end
  return true
end
