using System;
using System.Collections.Generic;

namespace Pleach
{
    /// <summary>What a game needs in order to draw an agent of a world. Lengths are in cells, and the heading in degrees from east.</summary>
    public struct Body
    {
        public Brain Agent;
        public string Name, Speech, Animation;
        public double X, Y, VX, VY, Heading, Health;
    }

    /// <summary>
    /// A library with the preview's own paths, steering, crowds, senses, clock and things. It spawns the brains of its
    /// scene itself, and an agent's first brain stands for that agent.
    /// </summary>
    public sealed unsafe class World : Library
    {
        const ulong Itself = 1;
        Dictionary<ulong, Body> seen = new Dictionary<ulong, Body>(), seenBefore = new Dictionary<ulong, Body>();
        readonly List<Body> bodies = new List<Body>();

        /// <param name="scene">The text of an exported NAME.world.json, or of a scene that names no map file.</param>
        /// <param name="costs">A map of the game's own, by row and column: 0 is a wall, 1 plain ground, and more is slower.</param>
        public World(string bundle, string scene, ulong seed = 1, byte[,] costs = null)
        {
            var grid = costs ?? new byte[0, 0];
            Load(scratch =>
            {
                var host = Host;
                ulong handle;
                UIntPtr width = (UIntPtr)grid.GetLength(1), height = (UIntPtr)grid.GetLength(0);
                fixed (byte* cells = grid)
                    Check(Native.pleach_load_world(scratch.Text(bundle), scratch.Text(scene), cells, width, height, seed, &host, &handle));
                return handle;
            });
        }

        World() { }

        /// <summary>A new world that goes on from what <see cref="Library.Save"/> gave. Dispose of the old one once this has returned.</summary>
        /// <param name="own">What the game had added to the save.</param>
        public static World Restore(string bundle, string scene, string save, out Value own, byte[,] costs = null)
        {
            var world = new World();
            var grid = costs ?? new byte[0, 0];
            var added = Value.Nil;
            world.Load(scratch =>
            {
                var host = world.Host;
                ulong handle;
                Native.Value raw;
                UIntPtr width = (UIntPtr)grid.GetLength(1), height = (UIntPtr)grid.GetLength(0);
                fixed (byte* cells = grid)
                    world.Check(Native.pleach_restore_world(scratch.Text(bundle), scratch.Text(scene), cells, width, height, scratch.Text(save), &host, &handle, &raw));
                added = Value.Read(&raw, world);
                return handle;
            });
            own = added;
            return world;
        }

        /// <summary>These four are as they were at the last <see cref="Look"/>.</summary>
        public IReadOnlyList<Body> Bodies => bodies;
        public long Day { get; private set; }
        public double Hour { get; private set; }
        /// <summary>The answers for which a dialogue of the player's is waiting.</summary>
        public IReadOnlyList<Value> Choices { get; private set; } = new Value[0];

        /// <summary>Reads where everybody is, in one call to the native library.</summary>
        public void Look()
        {
            Native.View view;
            Check(Native.pleach_world_view(Handle, &view));
            Day = (long)view.day;
            Hour = view.hour;
            Choices = Value.Read(&view.choices, this).Items;
            var present = seenBefore;
            present.Clear();
            bodies.Clear();
            for (var raw = view.bodies; raw < view.bodies + (int)view.count; raw++)
            {
                seen.TryGetValue(raw->id, out var last);
                bodies.Add(present[raw->id] = new Body
                {
                    Agent = last.Agent ?? new Brain(this, raw->id), Name = last.Name ?? Native.Read(raw->name),
                    Speech = Native.Read(raw->speech), Animation = Native.Read(raw->animation),
                    X = raw->x, Y = raw->y, VX = raw->vx, VY = raw->vy, Heading = raw->heading, Health = raw->health,
                });
            }
            seenBefore = seen;
            seen = present;
        }

        internal override object ObjectOf(ulong id)
        {
            if (id == Itself) return this;
            if (!seen.TryGetValue(id, out var body)) seen[id] = body = new Body { Agent = new Brain(this, id) };
            return body.Agent;
        }

        internal override ulong IdOf(object target) =>
            target == this ? Itself : (target as Brain)?.Handle ?? throw new PleachException("only a world's own agents can be handed to its scripts");

        /// <summary>The agent of this name, or null.</summary>
        public Brain Find(string name) => (Brain)Call(this, "find", name).Object;

        /// <summary>Calls a method of an agent, or of this world, as a script would: spawn, set_door, damage.</summary>
        public Value Call(object target, string method, params Value[] args)
        {
            using (var scratch = Scratch.Open())
            {
                Native.Value result, list = Value.List(args).Write(scratch, this);
                byte isDone = Native.pleach_world_call(Handle, IdOf(target), scratch.Text(method), list.items, (UIntPtr)list.count, &result);
                var value = isDone == 0 ? Value.Nil : Value.Read(&result, this);
                Check(isDone);
                return value;
            }
        }

        /// <summary>Gives every agent a method of the game's, in place of any that it has of this name.</summary>
        public void SetAgentMethod(string name, Func<Brain, Value, Value> method)
        {
            Expose<Brain>().Method(name, method);
            using (var scratch = Scratch.Open()) Check(Native.pleach_world_replace(Handle, 1, scratch.Text(name)));
        }

        public void SetWorldMethod(string name, Func<World, Value, Value> method)
        {
            Expose<World>().Method(name, method);
            using (var scratch = Scratch.Open()) Check(Native.pleach_world_replace(Handle, 0, scratch.Text(name)));
        }

        void Control(uint control, double x = 0, double y = 0, string text = null)
        {
            using (var scratch = Scratch.Open()) Check(Native.pleach_world_control(Handle, control, x, y, scratch.Text(text)));
        }

        /// <summary>The player keeps going this way, until both are 0.</summary>
        public void Steer(double x, double y) => Control(0, x, y);
        public void GoTo(double x, double y) => Control(1, x, y);
        /// <summary>The player walks up to it and interacts with it; with no name, with whatever is at hand.</summary>
        public void Interact(string name = "") => Control(2, text: name);
        public void Press(string key) => Control(3, text: key);
        /// <summary>Else dialogues are answered as the scene says.</summary>
        public void WaitForAnswers(bool waits) => Control(4, Native.Flag(waits));
        /// <summary>Picks one of the <see cref="Choices"/>, counted from 0.</summary>
        public void Answer(int choice) => Control(5, choice);
        public void LetStandInPlay(bool plays) => Control(6, Native.Flag(plays));
    }
}
