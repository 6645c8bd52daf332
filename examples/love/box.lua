-- The dialogue box: the player's line, and below it the options. Those that are not available are grey.

-- In pixels. It stands below the map, and grows upwards if its words need more room.
local LEFT, TOP, WIDTH, BOTTOM, MARGIN, GAP = 6, 526, 868, 714, 14, 6
local NAME, WORDS, OPEN, GREY = { 1, 0.8, 0.4 }, { 1, 1, 1 }, { 0.6, 0.85, 1 }, { 0.45, 0.45, 0.45 }

---@class Box
---@field line HostLine?
---@field options HostLine[]
---@field answer (fun(index: integer): boolean)?
---@field go_on fun()?
local Box = {}
Box.__index = Box

---@return Box
function Box.new() return setmetatable({ options = {} }, Box) end

function Box:show_line(line, go_on) self.line, self.options, self.go_on = line, {}, go_on end

function Box:show_options(options, answer, go_on) self.options, self.answer, self.go_on = options, answer, go_on end

function Box:hide() self.line, self.options, self.go_on = nil, {}, nil end

---@return boolean
function Box:is_open() return self.line ~= nil or self.options[1] ~= nil end

---@return boolean
function Box:is_asking()
  for _, option in ipairs(self.options) do
    if option.available then return true end
  end
  return false
end

---@param index integer
---@return boolean # False if no such option is available.
function Box:pick(index)
  if not (self.options[index] and self.answer(index)) then return false end
  self:hide()
  return true
end

function Box:read_on()
  if self.go_on and not self:is_asking() then self.go_on() end
end

---@return { text: string, color: number[], option: integer?, top: number, height: number }[] rows, number top
function Box:lay_out()
  local rows, font, line = {}, love.graphics.getFont(), self.line
  if line and line.name then rows[#rows + 1] = { text = line.name, color = NAME } end
  if line then rows[#rows + 1] = { text = line.text, color = WORDS } end
  for index, option in ipairs(self.options) do
    rows[#rows + 1] = { text = index .. ". " .. option.text, color = option.available and OPEN or GREY, option = index }
  end
  local height = 0
  for _, row in ipairs(rows) do
    local _, lines = font:getWrap(row.text, WIDTH - 2 * MARGIN)
    row.top, row.height = height, #lines * font:getHeight() + GAP
    height = height + row.height
  end
  local top = math.min(TOP, BOTTOM - height - 2 * MARGIN)
  for _, row in ipairs(rows) do row.top = top + MARGIN + row.top end
  return rows, top
end

---A click on an option picks it. Any other goes on.
function Box:click(x, y)
  for _, row in ipairs((self:lay_out())) do
    local is_hit = x >= LEFT and x < LEFT + WIDTH and y >= row.top and y < row.top + row.height
    if is_hit and row.option and self:pick(row.option) then return end
  end
  self:read_on()
end

function Box:draw()
  if not self:is_open() then return end
  local rows, top = self:lay_out()
  love.graphics.setColor(0.12, 0.12, 0.16)
  love.graphics.rectangle("fill", LEFT, top, WIDTH, BOTTOM - top, 8)
  for _, row in ipairs(rows) do
    love.graphics.setColor(row.color)
    love.graphics.printf(row.text, LEFT + MARGIN, row.top, WIDTH - 2 * MARGIN)
  end
  if self:is_asking() then return end
  local x, y = LEFT + WIDTH - MARGIN, BOTTOM - MARGIN
  love.graphics.setColor(OPEN)
  love.graphics.polygon("fill", x - 12, y - 8, x, y - 8, x - 6, y)
end

return Box
