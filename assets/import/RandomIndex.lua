meta = {
  help = "Stores a random item of a list, and its place, counted from 0.",
  params = {
    { name = "input" },
    { name = "output", type = "key" },
    { name = "output2", type = "key" },
  },
}

function enter()
  local list = params.input or {}
  local place = #list > 0 and math.random(#list) or nil
  if params.output then bb[params.output] = list[place] end
  if params.output2 then bb[params.output2] = place and place - 1 end
  return place ~= nil
end
