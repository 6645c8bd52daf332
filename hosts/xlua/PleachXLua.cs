// Runs Pleach's Lua runtime in XLua. Put pleach.lua and bundle.lua where your loader finds them.
// It makes no delegate of a Lua function, so nothing needs to be listed under [CSharpCallLua].

using System;
using XLua;

namespace Pleach.ForXLua
{
    public sealed class Library : IDisposable
    {
        const string Glue = @"
            local seed, report = ...
            local pleach = require('pleach')
            local glue, names, objects, kin, link = {}, {}, {}, {}, nil
            -- How many of each name there have ever been, and the name that each object's seeds come from.
            local added, seed_names = {}, {}
            local library = pleach.load(require('bundle'), {
              globals = { CS = CS },
              on_error = function(fault) report:Report(true, tostring(fault)) end,
              on_warning = function(text) report:Report(true, text) end,
              on_print = function(text) report:Report(false, text) end,
              id_of = function(object) return names[object] end,
              object_of = function(name) return objects[name] and not report:IsDestroyed(objects[name]) and objects[name] or nil end,
            })
            local function numbered(name, number) return number == 1 and name or name .. '/' .. number end
            function glue.add(object, name)
              if names[object] then return end
              local number, own = 1, name
              while objects[own] and (library.brain or not report:IsDestroyed(objects[own])) do
                number = number + 1
                own = numbered(name, number)
              end
              if objects[own] then glue.remove(objects[own]) end
              added[name] = (added[name] or 0) + 1
              names[object], objects[own], kin[object], seed_names[object] = own, object, {}, numbered(name, added[name])
              library:add(object, own)
            end
            function glue.remove(object)
              for _, brain in ipairs(kin[object] or {}) do brain:stop() end
              library:remove(object)
              if names[object] then objects[names[object]], names[object], kin[object], seed_names[object] = nil, nil, nil, nil end
            end
            function glue.spawn(tree, agent, name, world, save)
              glue.add(agent, name)
              if world then glue.add(world, 'the world') end
              local brains, own, words = kin[agent], seed, seed_names[agent] .. '/' .. #kin[agent]
              for index = 1, #words do own = (own * 131 + words:byte(index)) % 2147483647 end
              brains[#brains + 1] = library:spawn(tree, {
                agent = agent, world = world, name = names[agent], seed = own, bb = brains[1] and brains[1].bb,
                restore = save and pleach.json.decode(save),
              })
              return brains[#brains]
            end
            function glue.tick(brain, dt) brain:tick(dt) end
            function glue.update(dt) library:update(dt) return true end
            function glue.save_game() return pleach.json.encode(library:save()) end
            function glue.restore(save) library:restore(save) end
            function glue.send(brain, event, data, ticket) brain:send(event, data, ticket ~= 0 and ticket or nil) end
            function glue.save(brain) return pleach.json.encode(brain:save()) end
            function glue.ticket() return library:ticket() or 0 end
            function glue.link(host, port, token)
              if link then link:close() end
              link = host and library:link({ socket = require('socket.core'), host = host, port = port, token = token })
            end
            function glue.update_link(dt)
              if link then link:update(dt) end
              return link and link:is_paused() or false
            end
            return glue, library";

        readonly LuaTable glue;
        readonly LuaFunction tick, update, ticket, updateLink;

        /// <summary>The Lua library itself, for <c>shared</c>, <c>kit</c>, <c>record</c> and <c>reload</c>.</summary>
        public readonly LuaTable Lua;
        /// <summary>Gets what scripts print, and with true their errors.</summary>
#if UNITY_5_3_OR_NEWER
        public Action<bool, string> OnMessage = (isError, text) =>
            UnityEngine.Debug.unityLogger.Log(isError ? UnityEngine.LogType.Error : UnityEngine.LogType.Log, text);

        /// <summary>The glue calls it.</summary>
        public bool IsDestroyed(object target) => target is UnityEngine.Object && (UnityEngine.Object)target == null;
#else
        public Action<bool, string> OnMessage = (isError, text) => Console.Error.WriteLine(text);

        /// <summary>The glue calls it.</summary>
        public bool IsDestroyed(object target) => false;
#endif

        /// <param name="seed">With each agent's name, it decides that agent's draws.</param>
        public Library(LuaEnv env, int seed = 0)
        {
            using (var chunk = env.LoadString(Glue, "PleachXLua"))
            {
                var made = chunk.Call(seed & int.MaxValue, this);
                glue = (LuaTable)made[0];
                Lua = (LuaTable)made[1];
            }
            tick = glue.Get<LuaFunction>("tick");
            update = glue.Get<LuaFunction>("update");
            ticket = glue.Get<LuaFunction>("ticket");
            updateLink = glue.Get<LuaFunction>("update_link");
        }

        /// <summary>The glue calls it.</summary>
        public void Report(bool isError, string text) => OnMessage?.Invoke(isError, text);

        object Call(string name, params object[] args)
        {
            using (var function = glue.Get<LuaFunction>(name)) return function.Call(args)?[0];
        }

        /// <summary>Inside a method that a script has called: that run of that node, for <see cref="Brain.Send"/>. Elsewhere 0.</summary>
        public double Ticket => ticket.Func<int, double>(0);

        /// <summary>Lets saves name the object. Of those that share a name, each takes the first free one of "name", "name/2" and so on.</summary>
        public void Add(object target, string name) => Call("add", target, name);

        /// <summary>Stops the object's brains, and lets go of it.</summary>
        public void Remove(object target) => Call("remove", target);

        /// <summary>Starts a brain with a seed of its own, and adds its agent and its world. An agent's brains share one blackboard.</summary>
        public Brain Spawn(string tree, object agent, string name, object world = null, string save = null) =>
            new Brain(this, (LuaTable)Call("spawn", tree, agent, name, world, save));

        /// <summary>Gives places away and moves conversations on. Call it once a frame, after the brains have ticked.</summary>
        public void Update(double dt) => update.Func<double, bool>(dt);

        /// <summary>The whole game as JSON: every brain under its agent's name, the shared blackboard and the kit.</summary>
        public string Save() => (string)Call("save_game");

        /// <summary>Goes on from what <see cref="Save"/> gave. A save that is refused throws, and changes nothing.</summary>
        public void Restore(string save) => Call("restore", save);

        /// <summary>Lets the editor watch the brains, and RUN ITS OWN CODE IN THE GAME. Leave it out of what you ship.</summary>
        public void Link(string host = "127.0.0.1", int port = 7532, string token = null) => Call("link", host, port, token);

        /// <summary>Call it once a frame with the real seconds that have passed. True while the editor has paused the brains.</summary>
        public bool UpdateLink(double dt) => updateLink.Func<double, bool>(dt);

        public void Dispose()
        {
            Link(null);
            foreach (var held in new LuaBase[] { tick, update, ticket, updateLink, glue, Lua }) held.Dispose();
        }

        public sealed class Brain
        {
            readonly Library library;
            readonly LuaTable brain;

            internal Brain(Library library, LuaTable brain)
            {
                this.library = library;
                this.brain = brain;
            }

            public LuaTable Blackboard => brain.Get<LuaTable>("bb");

            /// <summary>"running", or how its root last ended.</summary>
            public string Status => brain.Get<string>("status");

            public void Tick(double dt) => library.tick.Action(brain, dt);

            /// <summary>The data may be a LuaTable, a dictionary, a list or any object. With a ticket, only the node that it came from hears it.</summary>
            public void Send(string name, object data = null, double ticket = 0) => library.Call("send", brain, name, data, ticket);

            /// <summary>The brain and its blackboard as JSON, for a later <see cref="Spawn"/>.</summary>
            public string Save() => (string)library.Call("save", brain);
        }
    }
}
