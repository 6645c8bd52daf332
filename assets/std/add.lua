meta = {
  title = "Add to a key", group = "Remembering",
  help = "Add to a number on the blackboard, such as gold, or take from it. A key that is not set counts as 0.",
  label = "Add {amount} to {key}",
  adds_to = "key",
  params = {
    { name = "key", type = "key", required = true, help = "The blackboard key" },
    { name = "amount", type = "number", default = 1, help = "Below 0, it takes away" },
    { name = "least", type = "number", help = "The result is never below this" },
    { name = "most", type = "number", help = "The result is never above this" },
  },
}

function enter()
  local sum = (bb[params.key] or 0) + params.amount
  sum = math.min(sum, params.most or sum)
  bb[params.key] = math.max(sum, params.least or sum)
end
