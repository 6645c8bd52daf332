-- Runs another tree, whose root is its one child. Its state is that tree's `args`.

local children, guard = require("children"), require("guard")

local subtree = children.decorator({ only_leads = true })

function subtree.restore(slots, node, saved)
  return guard.fill_args(slots, node, node[1], node.args, saved and saved.args)
end
subtree.prepare = subtree.restore

function subtree.save(slots, node, saved, packer)
  if saved.running and node.uses_args then
    saved.args = packer:pack_entries(slots[node[1].scope].fields, node.args, "node " .. saved.id .. ": args")
  end
end

return subtree
