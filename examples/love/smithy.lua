-- The first level, which is laid out in code: the commuter, the elder's quest and the smithy.

---@type Level
local smithy = { hint = "Click the smith or a herb.   Space: gain a level." }

local ROWS = {
  "......................",
  ".#####.......#######..",
  ".#...#.......#.....#..",
  ".#...#..##...#.....#..",
  ".##.##..##...###.###..",
  "......................",
  "......######..........",
  "......................",
  ".###.##.......##.###..",
  ".#....#...#...#....#..",
  ".######...#...######..",
  "..........#...........",
  "......................",
}
local CAST = {
  { "tom", 4, 3, { 0.25, 0.5, 0.9 }, { "commuter" } },
  { "hero", 2, 13, { 0.9, 0.5, 0.2 }, { "quests/elder", "train", "smithy/herbs" } },
  { "smith", 8, 8, { 0.6, 0.3, 0.2 }, { "smithy/smith" } },
  { "ann", 18, 10, { 0.9, 0.45, 0.6 }, {} },
  { "elder", 20, 13, { 0.75, 0.75, 0.75 }, {} },
}
local THINGS = { anvil = { 8, 9 }, well = { 9, 11 }, bed = { 3, 4 }, bench = { 3, 10 }, table = { 16, 10 } }

function smithy.build(town)
  town.rows, town.day_seconds = ROWS, 90
  town.places = {
    home = { x = 4, y = 3 }, office = { x = 17, y = 3 }, ["gift shop"] = { x = 4, y = 10 }, green = { x = 13, y = 8 },
  }
  for name, at in pairs(THINGS) do town:put_thing(name, at[1], at[2]) end
  for number = 1, 3 do town:put_item("herb " .. number, 11 + 2 * number, 12) end
  for _, role in ipairs(CAST) do town:add(role[1], role[2], role[3]).color = role[4] end
end

function smithy.start(town)
  for _, role in ipairs(CAST) do
    for _, tree in ipairs(role[5]) do town.named[role[1]]:think(tree) end
  end
  town.named.hero.bb.level = 4
end

return smithy
