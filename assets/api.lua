---@meta
-- What a Pleach script can use. LuaLS reads this file for completion and help.
--
-- Pleach's checks, exports and proofs read it too, with these tags, which LuaLS ignores:
--
--   @changes nothing   The method only looks, so a rule may call it.
--   @changes self      It changes only what the agent that it is called on is doing.
--   @changes agents    It changes that agent's state, or another agent. With no @changes, it may change anything.
--   @reads PART...     The parts of the game that its result hangs on, and those that it changes. A proof goes by
--   @writes PART...    these: items, quests, things, events, messages and doors, each by the name that it is given;
--                      ground, for items that lie about; life, kills, damage, talk, places, zones and hour; senses, for
--                      distances and sight; and rooms, for who can get where. A move reads and writes places.
--                      A token counts among the things.
--   @raises EVENT...   The events that it causes.
--   @kit GROUP         The kit provides it, unless the game's agent has a method of that group.
--   @group WORD...     The parts of a starter host that it needs. A starter host has a stand-in for each
--                      "aimed" move, and the host check aims each "tried" one at a place.
--   @names KIND        After a parameter or a result: its kind of name. A Target names places. An event's name is
--                      "sent" or "heard"; "options" is a table of NamingOptions, and a "query" is that or a tag.
--   @event NAME        An event of the world's. "data" lists the fields that a game must give it, "ticket" means that
--                      it goes to the node that caused it, and "unless" names the event that makes it needless.
--                      "runtime" means that the runtime raises it, and no game.

---@event MoveFinish ticket
---@event MoveFail data=reason ticket unless=MoveFinish
---@event AnimationFinish data=name ticket
---@event DialogFinish data=npc,choice,index ticket
-- The node of a conversation is to say what comes next. Only the kit sends it.
---@event DialogTurn ticket runtime
---@event RoutePoint data=passed ticket
---@event ZoneEnter
---@event ZoneExit
---@event Damaged data=amount,by,health
---@event Died data=by
---@event Killed data=name,kind
---@event QuestProgress
---@event QuestComplete
---@event Interact data=by,with,kind
---@event PickedUp data=item,count,thing
---@event Queued data=thing,turn,x,y ticket unless=Claimed
---@event Claimed data=thing,turn,x,y ticket
-- An action or a service gets this before its `update`, for each of its live parameters that has changed.
---@event ParamChanged data=name ticket runtime

---The options that hold a name, in whichever table of options they stand.
---@class NamingOptions
---@field tag? string @names tags
---@field relation? string @names relations
---@field target? Target
---@field around? Target
---@field leader? Target

---A place's name, an agent, an agent's name, or a point.
---@alias Target string|Agent|Point
---@alias Point { x: number, y: number }
---@alias SketchShape { at: Target?, ring: number?, area: number?, meter: number?, line: Target?, text: string? }
---@alias Query { tag: string, relation: string, range: number, visible: boolean, filter: fun(other: Agent): boolean }

-- # Names that every script sees

---The agent whose brain is running.
---@type Agent
agent = nil

---The world that it is in.
---@type World
world = nil

---The agent's blackboard: values that all its nodes and brains share.
---@type table<string, any>
bb = nil

---The blackboard that all agents share.
---@type table<string, any>
shared = nil

---This node's parameters, with the defaults from `meta.params`. For reading only.
---@type table<string, any>
params = nil

---The arguments of the tree that this node stands in.
---@type table<string, any>
args = nil

---This node.
---@type Node
self = nil

---Return it from `enter`, `update` or `trigger` to finish the action well. `true` does the same.
SUCCESS = "success"

---Return it to fail the action. `false` does the same.
FAILURE = "failure"

---Return it to go on. Returning nothing does the same.
RUNNING = "running"

---If the event is among this tick's: the newest one's data, or `true`. Otherwise nil.
---In a guard it is also nil once the node has started for each time that the event came.
---@param event string @names heard
---@return any
---@changes nothing
function heard(event) end

---A text in the game's language. Scripts call it through `std/lib/text`, which gives it the blackboard's values.
---@param words string
---@param value_of fun(key: string): string?
---@param options? table
---@return string
---@changes nothing
function look_up_text(words, value_of, options) end

-- # The node

---@class Node
---@field name string The node's name, or else what its card says.
---@field elapsed number Seconds since the node was entered; 0 while it is not running.
---@field memory table A table that is empty each time the node is entered, and goes into saved games.
---@field restored boolean Whether the node was entered by restoring a saved game.
---@field options table In a choice: a list of `{ id =, value = }`, one for each answer that can run.
---@field text_scope string Where the node stands, by which `std/lib/text` tells texts with the same words apart.
---@field UserData Agent The same as `agent`, as XLua trees write it.
local Node = {}

---Finishes this action well. It also works from a callback.
---@changes self
function Node:succeed() end

---Fails this action. It also works from a callback.
---@changes self
function Node:fail() end

---In a choice: goes on with the answer of `self.options[i]`. It also works from a callback.
---@param i integer
---@changes self
function Node:choose(i) end

---Saves time: `update` is not called until `self.elapsed` reaches `seconds`, or with none, until this is
---called again. Events still arrive. It does nothing unless the function given is this node's own `update`.
---@param update function
---@param seconds? number
---@param unit? "hours" So many of the world's hours from now. A game's clock may jump, so only the preview heeds it.
---@changes self
function Node:skip_updates(update, seconds, unit) end

---The same as `self:succeed()`, as XLua trees write it.
---@changes self
function Node:Break() end

-- # The agent

---@class Agent
---@field name string Its name in the scene.
---@field x number Cells from the left edge.
---@field y number Cells from the top edge.
---@field vx number Cells a second to the right.
---@field vy number Cells a second downwards.
---@field heading number Degrees: 0 is east and 90 south.
---@field speed number Its top speed, in cells a second.
---@field moving boolean Whether some node has given it a move.
---@field kind string Its name without its number: `wolf` for `wolf#2`.
---@field alive boolean False once it has died or been removed.
---@field health number What is left of its health.
---@field max_health number Its full health.
---@field points integer Action points left in this turn.
---@field bb table<string,any> Its blackboard.
Agent = {}

---Finds a path and walks it. Raises `MoveFinish`, or `MoveFail` with a `reason`.
---With the option `near`, it stops that many cells short, so the target may be in a wall or a pen.
---With `closest`, if there is no way, it walks as close as it can get and finishes there.
---@param target Target
---@param options? { near: number?, closest: boolean? }
---@changes self
---@raises MoveFinish MoveFail
---@group moves aimed
function Agent:move_to(target, options) end

---Ends this node's own move.
---@changes self
---@group moves
function Agent:stop() end

---Ends any move. Its owner hears `MoveFail` with the reason `halted`.
---@changes self
---@group moves
function Agent:halt() end

---Ends this node's own animation and dialogue.
---@changes self
function Agent:cancel() end

---Changes its top speed, in cells a second.
---@param speed number
---@changes agents
---@writes places
function Agent:set_speed(speed) end

---Cells to the target, as the crow flies. Infinity for an agent who has died or left.
---@param target Target
---@return number
---@changes nothing
---@reads senses
function Agent:distance_to(target) end

---Plays an animation, for 1 second unless told. Raises `AnimationFinish`.
---@param name string @names animations
---@param seconds? number
---@changes self
---@raises AnimationFinish
function Agent:play(name, seconds) end

---Shows a speech bubble, for 2.5 seconds unless told.
---@param text string
---@param seconds? number
---@changes self
function Agent:say(text, seconds) end

---Draws in the preview's Tactics overlay, for so many seconds or until this node sketches that name again. A shape is
---a `ring` or an `area` of so many cells, a `meter` from 0 to 1, a `line` to a target, a `text`, or else a dot. It is
---drawn `at` a target, or at this agent. The `std/` scripts do without this method in a game that lacks it.
---@param name string
---@param shapes? SketchShape[]
---@param seconds? number
---@changes self
function Agent:sketch(name, shapes, seconds) end

---Holds a dialogue. A line is the other's words, or `{ who = "me", text = "..." }`.
---It begins once none of those who talk is in another, and they stand still until it ends. Raises `DialogFinish` with
---`npc` and, if there were choices, the `choice` made and its `index`; or with `broken_off` if one of them is gone.
---@param npc Agent|string @names agents
---@param lines string|(string|{ who: string?, text: string })[]
---@param choices? string[]
---@changes agents
---@raises DialogFinish
---@kit talk
---@reads life
---@writes talk
function Agent:talk_to(npc, lines, choices) end

---With no answers, this node will hear `DialogTurn` if time has passed when its answers are about to be shown. It then
---gives them anew. A choice has new `self.options` by then.
---@param answers? string[]
---@changes self
---@kit talk
function Agent:renew_answers(answers) end

---Begins a conversation in Yarn, or with `false` for `other` a bark. Raises `DialogTurn` whenever the node is to call
---`continue_conversation`, and `DialogFinish` at the end. Use `std/converse` or `std/bark`, which do all this.
---@param other? Agent|string|false
---@param node? string
---@changes agents
---@raises DialogFinish
---@kit yarn
---@reads life
---@writes talk
function Agent:converse(other, node) end

---Runs this node's conversation up to its next line, options or command. It gives a bark's line.
---@param context table
---@return table?
---@changes self
---@kit yarn
function Agent:continue_conversation(context) end

---Whether this node has a conversation.
---@return boolean
---@changes nothing
---@kit yarn
function Agent:has_conversation() end

---Ends this node's conversation in Yarn.
---@changes self
---@kit yarn
function Agent:end_conversation() end

---For the tree `std/dialogue`: conversations ask about this agent and this blackboard, and have him run their commands.
---@param blackboard? table
---@changes self
---@kit yarn
function Agent:play_conversations(blackboard) end

---For that tree: the next command of a conversation. With none, this node hears `DialogTurn` when one comes.
---@return table?
---@changes self
---@kit yarn
function Agent:take_command() end

---For that tree: whether a conversation still waits for the command that was taken.
---@return boolean
---@changes nothing
---@kit yarn
function Agent:has_command() end

---For that tree: the conversation goes on, or is broken off.
---@param is_done boolean
---@changes self
---@kit yarn
function Agent:end_command(is_done) end

---What the game would tell its server. It shows in the log.
---@param message string @names messages
---@param data? any
---@changes self
---@writes messages
function Agent:notify_server(message, data) end

---Sends an event to that agent's brains. They hear it in the next tick.
---@param event string @names sent
---@param data? any
---@changes agents
---@writes events
function Agent:send(event, data) end

-- # Items, things and quests

---How many of that kind of item it carries.
---@param item string @names items
---@return integer
---@changes nothing
---@kit items
---@reads items
function Agent:carries(item) end

---Gives it items out of nowhere, 1 unless told.
---@param item string @names items
---@param count? integer
---@changes agents
---@kit items
---@writes items
function Agent:add_item(item, count) end

---Takes items from it, 1 unless told. False, and none is taken, if it has too few.
---@param item string @names items
---@param count? integer
---@return boolean
---@changes agents
---@kit items
---@reads items
---@writes items
function Agent:remove_item(item, count) end

---The name of the nearest item of that name or kind that is there now, or nil. It serves as a target.
---@param item string @names items
---@return string?
---@changes nothing
---@group bag
---@reads ground senses
function Agent:nearest_item(item) end

---Picks that item up, and hears `PickedUp`. False if it is not there, or is more than 1.6 cells away.
---@param item string @names items
---@return boolean
---@changes agents
---@raises PickedUp
---@group bag
---@reads ground places
---@writes ground
function Agent:pick_up(item) end

---Claims a place at a thing of that name or kind. Raises `Queued` whenever its `turn` in the queue changes, and then
---`Claimed`, each with the `thing` and the `x` and `y` to stand at. After a restore, give the last `turn` back.
---One who queues for a kind takes any thing of that kind that comes free.
---@param thing string @names things
---@param turn? integer
---@changes self
---@raises Queued Claimed
---@kit claims
---@reads things places
---@writes things
function Agent:claim(thing, turn) end

---Lets go of what this node has claimed, or leaves its queue.
---@changes self
---@kit claims
---@writes things
function Agent:release() end

---How many tokens of that name are held: of those that are that agent's, or with none, of everyone's.
---@param name string
---@param of? Agent|string @names agents
---@return integer
---@changes nothing
---@kit tokens
---@reads things
function Agent:tokens_held(name, of) end

---Gives this node a token, in place of any that it has. After a restore, the node must take it again.
---@param name string
---@param of? Agent|string @names agents
---@changes self
---@kit tokens
---@writes things
function Agent:take_token(name, of) end

---Lets go of this node's token.
---@changes self
---@kit tokens
---@writes things
function Agent:release_token() end

---Interacts with an agent or a thing, as the player does: both hear `Interact`, and an item is picked up. False if it
---is more than 1.6 cells away.
---@param target Agent|string @names places
---@return boolean
---@changes agents
---@raises Interact PickedUp
---@group bag
---@reads ground places
---@writes ground
function Agent:interact(target) end

---Sets a quest in its journal to `"waiting"`, `"active"`, `"done"`, `"failed"` or `"abandoned"`. A new status or
---`stage` clears the quest's objectives.
---@param quest string @names quests
---@param status string @names statuses
---@param options? { title: string, stage: string }
---@changes agents
---@kit quests
---@writes quests
function Agent:journal(quest, status, options) end

---Adds an objective to a quest in its journal, or changes the count of the one with these words, or with this `id`.
---With `resume`, one that has not been reached keeps its count if that is higher. Returns its count.
---@param quest string @names quests
---@param text string
---@param have integer
---@param need integer
---@param options? { id: string, resume: boolean }
---@return integer
---@changes agents
---@kit quests
---@reads quests
---@writes quests
function Agent:objective(quest, text, have, need, options) end

---The status of a quest in its journal. One that is not there is `"waiting"`.
---@param quest string @names quests
---@return string @names statuses
---@changes nothing
---@kit quests
---@reads quests
function Agent:quest_status(quest) end

-- # Chasing and evading

---The basic chase: closes the gap on each axis. Like every move with a target, it raises `MoveFinish` within
---`near` cells.
---@param target Target
---@param options? { near: number }
---@changes self
---@raises MoveFinish MoveFail
---@group moves aimed tried
function Agent:chase(target, options) end

---Chases along a Bresenham line of cells. Fails if a wall is on the line.
---@param target Target
---@param options? { near: number }
---@changes self
---@raises MoveFinish MoveFail
---@group moves aimed tried
function Agent:chase_line(target, options) end

---Heads for where the target will be.
---@param target Target
---@param options? { near: number }
---@changes self
---@raises MoveFinish MoveFail
---@group moves aimed tried
function Agent:intercept(target, options) end

---Widens the gap on each axis. Like `flee` and `evade`, it raises `MoveFinish` at `far` cells (default 8).
---Cornered, it raises `MoveFail` as `blocked`.
---@param threat Target
---@param options? { far: number }
---@changes self
---@raises MoveFinish MoveFail
---@group moves
function Agent:back_away(threat, options) end

---Runs straight away, and along walls.
---@param threat Target
---@param options? { far: number }
---@changes self
---@raises MoveFinish MoveFail
---@group moves
function Agent:flee(threat, options) end

---Runs from where the threat will be.
---@param threat Target
---@param options? { far: number }
---@changes self
---@raises MoveFinish MoveFail
---@group moves
function Agent:evade(threat, options) end

-- # Steering and flocking

---Full speed straight at the target.
---@param target Target
---@param options? { near: number }
---@changes self
---@raises MoveFinish MoveFail
---@group moves aimed tried
function Agent:seek(target, options) end

---Straight at the target, slowing within `slow` cells (default 2) to stop there.
---@param target Target
---@param options? { near: number, slow: number }
---@changes self
---@raises MoveFinish MoveFail
---@group moves aimed tried
function Agent:arrive(target, options) end

---Turns on the spot to look at the target.
---@param target Target
---@changes self
---@raises MoveFinish MoveFail
---@group moves aimed tried
function Agent:face(target) end

---Strolls until stopped, at `pace` (default 0.5) of its speed, within `range` cells of `around` if given.
---@param options? { pace: number, around: Target, range: number } @names options
---@changes self
---@raises MoveFail
---@group moves
function Agent:wander(options) end

---Goes on ahead until stopped, turning away from walls.
---@changes self
---@raises MoveFail
---@group moves
function Agent:avoid_walls() end

---Keeps this velocity, in cells a second, until stopped.
---@param vx number
---@param vy number
---@changes self
---@raises MoveFail
---@group moves
function Agent:drive(vx, vy) end

---Blends moves by weight: `{ { "seek", target = "home" }, { "avoid_walls", weight = 2 } }`. Each part takes its
---own options. It ends when the first part does.
---@param parts table[] @names options
---@changes self
---@raises MoveFinish MoveFail
---@group moves
function Agent:steer(parts) end

---Flocks until stopped, with the other copies of the same agent or with those of a `tag`. Options: `radius` (3),
---`fov` (270), the weights `separation` (1.5), `alignment` (1) and `cohesion` (1), and a `leader`.
---@param options? table @names options
---@changes self
---@raises MoveFail
---@group moves
function Agent:flock(options) end

---Only the flocking rule that keeps away from mates.
---@param options? { radius: number, fov: number, tag: string } @names options
---@changes self
---@raises MoveFail
---@group moves
function Agent:separate(options) end

---Only the flocking rule that goes the way that mates go.
---@param options? { radius: number, fov: number, tag: string } @names options
---@changes self
---@raises MoveFail
---@group moves
function Agent:align(options) end

---Only the flocking rule that heads for the middle of the mates.
---@param options? { radius: number, fov: number, tag: string } @names options
---@changes self
---@raises MoveFail
---@group moves
function Agent:cohere(options) end

-- # Patterns and simple pathing

---Plays instructions such as `"step 3, turn 90, wait 1"`, once or with `loop`. A turn is in degrees to the right.
---@param instructions string|string[]
---@param options? { loop: boolean }
---@changes self
---@raises MoveFinish MoveFail
---@group moves
function Agent:pattern(instructions, options) end

---Goes straight if the target is in sight, and otherwise takes a random step.
---@param target Target
---@param options? { near: number }
---@changes self
---@raises MoveFinish MoveFail
---@group moves aimed tried
function Agent:stumble_to(target, options) end

---Traces round obstacles until the target is in sight.
---@param target Target
---@param options? { near: number }
---@changes self
---@raises MoveFinish MoveFail
---@group moves aimed tried
function Agent:trace_to(target, options) end

---Follows the trail that another agent leaves.
---@param quarry Agent|string @names places
---@param options? { near: number }
---@changes self
---@raises MoveFinish MoveFail
---@group moves aimed
function Agent:follow_crumbs(quarry, options) end

---Walks a route of the scene, or a list of targets. `mode` is `"once"`, `"loop"` or `"back and forth"`. Each point
---passed raises `RoutePoint`; give its `passed` as an option to go on from there.
---@param route string|Target[] @names routes
---@param options? { mode: string, passed: integer }
---@changes self
---@raises MoveFinish MoveFail RoutePoint
---@group moves
function Agent:follow_route(route, options) end

---Goes by the scene's waypoint graph.
---@param target Target
---@param options? { near: number }
---@changes self
---@raises MoveFinish MoveFail
---@group moves aimed
function Agent:navigate_to(target, options) end

-- # Senses

---Whether the target is within its sight and its cone, and behind no wall. False for an agent who has died or left.
---@param target Target
---@return boolean
---@changes nothing
---@group sight
---@reads senses
function Agent:can_see(target) end

---The nearest other living agent, or nil. Give a tag, a filter function, or a table with any of `tag`, `relation`,
---`range`, `visible` and `filter`.
---@param options? string|function|Query @names query
---@return Agent?
---@changes nothing
---@group sight
---@reads senses
function Agent:nearest(options) end

---The other living agents within so many cells, nearest first. The options are those of `nearest`.
---@param range number
---@param options? string|function|Query @names query
---@return Agent[]
---@changes nothing
---@group sight
---@reads senses
function Agent:all_within(range, options) end

---Where the target was, and how it moved, one reaction time ago.
---@param target Target
---@return { x: number, y: number, vx: number, vy: number }
---@changes nothing
---@reads senses
function Agent:perceive(target) end

---The point that it would aim at: what it perceives, off by up to its aim error.
---@param target Target
---@return Point
---@changes self
---@reads senses
function Agent:aim(target) end

---Changes its reaction time, in seconds, and its aim error, in degrees.
---@param reaction number
---@param aim_error? number
---@changes self
function Agent:set_skill(reaction, aim_error) end

---Whether it is in that zone.
---@param zone string @names zones
---@return boolean
---@changes nothing
---@reads zones
function Agent:in_zone(zone) end

---Whether the word is its name, its kind or one of its tags.
---@param word string @names tags
---@return boolean
---@changes nothing
function Agent:is(word) end

---Its word for the other agent, such as `"enemy"`, or nil.
---@param other Agent|string @names agents
---@return string?
---@changes nothing
function Agent:relation(other) end

---Sets, or with nil clears, its word for an agent, a kind or a tag.
---@param whom Agent|string @names tags
---@param word? string @names relations
---@changes agents
---@writes life
function Agent:set_relation(whom, word) end

-- # Health, turns and coming and going

---Aims at an agent, and deals the damage if it hits. True for a hit, false for a miss, and nil if the other is
---beyond `range` (default 1.5) or no action point is left.
---@param victim Agent|string @names agents
---@param damage number
---@param range? number
---@return boolean?
---@changes agents
---@raises Damaged Died Killed
---@group health
---@reads senses
---@writes life
function Agent:attack(victim, damage, range) end

---Takes health from this agent, which hears `Damaged`, and at 0 `Died`. Then `by` hears `Killed`.
---@param amount number
---@param by? Agent|string @names agents
---@changes agents
---@raises Damaged Died Killed
---@group health
---@writes life
function Agent:damage(amount, by) end

---Gives health back, up to its full health.
---@param amount number
---@changes agents
---@group health
---@writes life
function Agent:heal(amount) end

---How many it has killed, of that tag if one is given.
---@param tag? string @names tags
---@return integer
---@changes nothing
---@group health
---@reads kills
function Agent:kills(tag) end

---Steps at once into a neighbouring cell, for one action point. False if it cannot.
---@param dx integer
---@param dy integer
---@return boolean
---@changes self
---@reads places
---@writes places
function Agent:step(dx, dy) end

---Spends action points, 1 unless told. False if it has too few. In real time all is free.
---@param points? integer
---@return boolean
---@changes self
function Agent:spend(points) end

---Steps to the target on open ground. A diagonal neighbour is 1 away, and an agent who has died or left infinitely far.
---@param target Target
---@return number
---@changes nothing
---@reads senses
function Agent:cells_to(target) end

---Puts it there at once.
---@param target Target
---@changes agents
---@reads places
---@writes places rooms
function Agent:teleport(target) end

---Takes it out of the world. Its brains start no further node, and are aborted at the end of the tick.
---@changes agents
---@writes life
function Agent:remove() end

-- # The world

---@class World
---@field tick integer Ticks so far; the first is 1.
---@field time number Seconds so far.
---@field hour number The time of day: 13.5 is half past one.
---@field day integer Counts from 1.
---@field turn_based boolean Whether a tick is a turn.
---@field width integer Cells across the map; 0 on open ground.
---@field height integer Cells down the map; 0 on open ground.
World = {}

---The agent of that name. Nil if there is none, or if he has died or left.
---@param name string @names agents
---@return Agent?
---@changes nothing
function World:find(name) end

---The living copies of an agent, such as `wolf#1` and `wolf#2` for `wolf`, in spawn order.
---@param name string @names agents
---@return Agent[]
---@changes nothing
function World:copies(name) end

---Where the place of that name is, or nil.
---@param name string @names places
---@return Point?
---@changes nothing
function World:place(name) end

---Whether the hour is in this span, which may cross midnight. `from` is in it and `to` is not. Each is a number
---such as `8.5`, or a text such as `"08:30"`.
---@param from number|string
---@param to number|string
---@return boolean
---@changes nothing
---@reads hour
function World:between(from, to) end

---The shortest eight-way path between two cells, as points and its length; nil if there is none.
---@param from Target
---@param to Target
---@return Point[]?, number?
---@changes nothing
---@reads senses
function World:path(from, to) end

---Every living agent, or those of a tag, in spawn order.
---@param tag? string @names tags
---@return Agent[]
---@changes nothing
function World:agents(tag) end

---How many have died, of that tag if one is given.
---@param tag? string @names tags
---@return integer
---@changes nothing
---@reads kills
function World:deaths(tag) end

---The health that everyone, or those of a tag, have lost since the run began or was loaded. Healing takes nothing off.
---@param tag? string @names tags
---@return number
---@changes nothing
---@reads kills damage
function World:damage_taken(tag) end

---Makes an agent from one of the scene's templates. Its brains start in the next tick.
---@param template string @names templates
---@param at? Target
---@return Agent
---@writes life
function World:spawn(template, at) end

---Whether that cell is not a wall.
---@param target Target
---@return boolean
---@changes nothing
---@reads places
function World:is_open(target) end

---Whether no wall stands on the straight line between the two.
---@param from Target
---@param to Target
---@return boolean
---@changes nothing
---@reads senses
function World:is_clear(from, to) end

---Opens or shuts a door. False if somebody stands in it.
---@param name string @names doors
---@param open boolean
---@return boolean
---@writes doors rooms
function World:set_door(name, open) end
