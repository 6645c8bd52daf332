using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Pleach
{
    public enum Topic : uint { Print, Warning, Error }

    public enum LinkState : uint { Detached, Attached, Paused }

    /// <summary>A bundle that is ready to run. It belongs to the thread that made it, and must be disposed of.</summary>
    public unsafe partial class Library : IDisposable
    {
        sealed class Identity : IEqualityComparer<object>
        {
            public new bool Equals(object a, object b) => ReferenceEquals(a, b);
            public int GetHashCode(object target) => RuntimeHelpers.GetHashCode(target);
        }

        sealed class Known
        {
            public object Target;
            public ulong Id, Seed;
            public string Name;
            /// <summary>Its index in <see cref="Namesakes.Present"/>.</summary>
            public int Slot;
            public readonly List<Brain> Brains = new List<Brain>();
        }

        /// <summary>The objects that share a name. An id comes from the name and a slot, so a scene that is loaded again has the same ids.</summary>
        sealed class Namesakes
        {
            /// <summary>Null where the slot is free.</summary>
            public readonly List<Known> Present = new List<Known>();
            /// <summary>The search for a free slot begins here.</summary>
            public int FirstFree;
            /// <summary>How many there have ever been. Seeds come from this, so a newcomer does not repeat the draws of one who has gone.</summary>
            public int Added;
        }

        internal ulong Handle;
        // A callback may call the kit, which may call back in its turn.
        int callbacks;
        internal bool IsInCallback => callbacks > 0;
        internal readonly Classes Classes = new Classes();
        internal readonly RecentTexts Texts = new RecentTexts();
        /// <summary>What was asked for inside a callback, and is done when the native library has returned.</summary>
        internal readonly Queue<Action> Postponed = new Queue<Action>();
        readonly Dictionary<ulong, object> objects = new Dictionary<ulong, object>();
        readonly Dictionary<object, Known> known = new Dictionary<object, Known>(new Identity());
        readonly Dictionary<string, Namesakes> namesakes = new Dictionary<string, Namesakes>();
        // A weak set of the objects that have been removed.
        readonly ConditionalWeakTable<object, object> removed = new ConditionalWeakTable<object, object>();
        readonly ulong seed;
        GCHandle pin;
        Action<string> recorder, recentWriter;
        Action<Change> listeners;
        ExceptionDispatchInfo thrown;

        /// <summary>Gets what scripts print, and their errors.</summary>
#if UNITY_5_3_OR_NEWER
        public Action<Topic, string> OnMessage = (topic, text) => UnityEngine.Debug.unityLogger.Log(
            topic == Topic.Print ? UnityEngine.LogType.Log : topic == Topic.Warning ? UnityEngine.LogType.Warning : UnityEngine.LogType.Error, text);

        // A destroyed object equals null only when it is compared as a UnityEngine.Object.
        internal static bool IsDestroyed(object target) => target is UnityEngine.Object && (UnityEngine.Object)target == null;
#else
        public Action<Topic, string> OnMessage = (topic, text) => Console.Error.WriteLine(text);

        internal static bool IsDestroyed(object target) => false;
#endif

        /// <summary>Inside a method that a script has called: that run of that node, for <see cref="Brain.Send"/>. Elsewhere 0.</summary>
        public ulong Ticket { get; private set; }

        /// <summary>The blackboard that all agents share.</summary>
        public Blackboard Shared { get; }

        /// <summary>Items, journals, claims and conversations.</summary>
        public Kit Kit { get; }

        /// <summary>Each change of the kit as it happens, which may be in the middle of a tick.</summary>
        public event Action<Change> OnChange
        {
            add
            {
                if (listeners == null) Check(Native.pleach_on_change(Handle, Marshal.GetFunctionPointerForDelegate(OnChanged)));
                listeners += value;
            }
            remove { listeners -= value; }
        }

        /// <summary>Whether an attached editor had paused the game at the last <see cref="UpdateLink"/>.</summary>
        public bool IsPaused { get; private set; }

        internal Library()
        {
            Kit = new Kit(this);
            pin = GCHandle.Alloc(this);
            Shared = new Blackboard(this, 0);
        }

        /// <param name="bundle">The text of a bundle.json.</param>
        /// <param name="seed">With each agent's name, it decides that agent's draws.</param>
        public Library(string bundle, ulong seed = 0) : this()
        {
            this.seed = seed;
            Load(scratch =>
            {
                var host = Host;
                ulong handle;
                Check(Native.pleach_load(scratch.Text(bundle), &host, &handle));
                return handle;
            });
        }

        internal void Load(Func<Scratch, ulong> load)
        {
            try { using (var scratch = Scratch.Open()) Handle = load(scratch); }
            finally { if (Handle == 0) pin.Free(); }
        }

        /// <summary>Ends each call to the native library.</summary>
        internal void Check(byte isDone)
        {
            if (isDone == 0) throw new PleachException(Native.Read(Native.pleach_error()));
            if (IsInCallback) return;
            while (Postponed.Count > 0) Postponed.Dequeue()();
            var fromListener = thrown;
            thrown = null;
            fromListener?.Throw();
        }

        /// <summary>Says which fields and methods scripts see on the objects of a class.</summary>
        public Class<T> Expose<T>() where T : class => new Class<T>(Classes);

        internal virtual object ObjectOf(ulong id) => objects.TryGetValue(id, out var target) ? target : null;

        /// <summary>0, which stands for nil, if the object is gone.</summary>
        internal virtual ulong IdOf(object target)
        {
            if (known.TryGetValue(target, out var entry)) return entry.Id;
            if (IsDestroyed(target) || removed.TryGetValue(target, out var unused)) return 0;
            throw new PleachException($"the library does not know this {target.GetType().Name}; give it to Add first");
        }

        internal bool HasBrains(object target) => known.TryGetValue(target, out var entry) && entry.Brains.Count > 0;

        /// <summary>The FNV-1a hash of both.</summary>
        static ulong Hash(string name, int number)
        {
            ulong hash = 14695981039346656037;
            foreach (char letter in $"{name}/{number}") hash = unchecked((hash ^ letter) * 1099511628211);
            return hash;
        }

        /// <summary>
        /// Lets scripts hold the object, until it is removed. Saves know it by its name. Those that share a name are
        /// numbered, and each takes the lowest number that is free.
        /// </summary>
        public void Add(object target, string name)
        {
            if (known.ContainsKey(target)) return;
            if (!namesakes.TryGetValue(name, out var others)) namesakes[name] = others = new Namesakes();
            // An object with no Pleach Brain is destroyed without a word. When a scene is unloaded, the first is among them.
            if (others.FirstFree > 0 && IsFree(others.Present[0])) others.FirstFree = 0;
            int slot = others.FirstFree;
            while (slot < others.Present.Count && !IsFree(others.Present[slot])) slot++;
            if (slot == others.Present.Count) others.Present.Add(null);
            if (others.Present[slot] != null) Remove(others.Present[slot].Target);
            var entry = new Known { Target = target, Id = Hash(name, slot), Seed = Hash(name, others.Added++), Name = name, Slot = slot };
            objects.Add(entry.Id, target);
            known[target] = others.Present[slot] = entry;
            others.FirstFree = slot + 1;
            Introduce(entry);
        }

        /// <summary>Gives the kit, and the save of a whole game, a name for the object that no other has.</summary>
        void Introduce(Known entry)
        {
            if (IsInCallback)
            {
                Postponed.Enqueue(() => { if (known.ContainsKey(entry.Target)) Introduce(entry); });
                return;
            }
            using (var scratch = Scratch.Open())
                Check(Native.pleach_add(Handle, entry.Id, scratch.Text(entry.Slot == 0 ? entry.Name : $"{entry.Name} ({entry.Slot + 1})")));
        }

        // Inside a callback nothing can be removed, so there a destroyed object keeps its slot.
        bool IsFree(Known holder) => holder == null || (!IsInCallback && IsDestroyed(holder.Target));

        /// <summary>
        /// Stops the object's brains, and lets go of it. To scripts that still hold it, its <c>alive</c> is false. Inside a
        /// method that a script has called, that happens after the tick.
        /// </summary>
        public void Remove(object target)
        {
            if (!known.TryGetValue(target, out var entry)) return;
            if (IsInCallback)
            {
                foreach (var brain in entry.Brains) brain.Leave();
                Postponed.Enqueue(() => Remove(target));
                return;
            }
            while (entry.Brains.Count > 0) entry.Brains[0].Stop();
            // A node's exit may have removed it already.
            if (!known.ContainsKey(target)) return;
            byte isDone = Native.pleach_forget(Handle, entry.Id);
            if (isDone != 0)
            {
                var others = namesakes[entry.Name];
                others.Present[entry.Slot] = null;
                others.FirstFree = Math.Min(others.FirstFree, entry.Slot);
                objects.Remove(entry.Id);
                known.Remove(target);
                removed.GetValue(target, key => string.Empty);
            }
            Check(isDone);
        }

        /// <summary>Starts a brain, and adds its agent and its world. An agent's brains share one blackboard.</summary>
        /// <param name="args">Values for the tree's <c>args</c>, as a JSON object.</param>
        /// <param name="save">What <see cref="Brain.Save"/> gave. Add the objects that it names first.</param>
        public Brain Spawn(string tree, object agent, string name, object world = null, string args = null, string save = null)
        {
            Add(agent, name);
            if (world != null) Add(world, "the world");
            var entry = known[agent];
            using (var scratch = Scratch.Open())
            {
                var spawn = new Native.Spawn
                {
                    agent = entry.Id,
                    world = world == null ? 0 : IdOf(world),
                    seed = unchecked((entry.Seed ^ seed) * 31 + (ulong)entry.Brains.Count),
                    sibling = entry.Brains.Count > 0 ? entry.Brains[0].Handle : 0,
                    name = scratch.Text(entry.Name),
                    args = scratch.Text(args),
                    save = scratch.Text(save),
                };
                ulong handle;
                Check(Native.pleach_spawn(Handle, scratch.Text(tree), &spawn, &handle));
                entry.Brains.Add(new Brain(this, handle, entry.Brains));
                return entry.Brains[entry.Brains.Count - 1];
            }
        }

        /// <summary>Ticks every brain, in spawn order and in one call to the native library, and updates the kit; or runs a world for so long.</summary>
        public void Tick(double dt) => Check(Native.pleach_tick(Handle, 0, dt));

        /// <summary>Gives places away and moves conversations on. Call it once a frame if you tick brains one by one.</summary>
        public void Update(double dt) => Check(Native.pleach_update(Handle, dt));

        /// <summary>The whole game as JSON: every brain under its agent's name, the shared blackboard and the kit, and of a world all the rest.</summary>
        /// <param name="own">Plain data that the game adds, such as where its bodies stand.</param>
        public string Save(Value own = default(Value))
        {
            using (var scratch = Scratch.Open())
            {
                byte* json;
                var raw = own.Write(scratch, this);
                byte isDone = Native.pleach_save_game(Handle, &raw, &json);
                var text = isDone == 0 ? null : Native.Read(json);
                Check(isDone);
                return text;
            }
        }

        /// <summary>
        /// Goes on from what <see cref="Save"/> gave, and returns what the game had added. Each brain takes up what the save holds for
        /// its agent's name and its tree, now or when it is spawned. A save that is refused changes nothing.
        /// </summary>
        public Value Restore(string save)
        {
            using (var scratch = Scratch.Open())
            {
                Native.Value own;
                byte isDone = Native.pleach_restore_game(Handle, scratch.Text(save), &own);
                var value = isDone == 0 ? Value.Nil : Value.Read(&own, this);
                Check(isDone);
                return value;
            }
        }

        /// <summary>Takes up a changed bundle. Brains that use a changed file start again at their roots, or carry on.</summary>
        public void Reload(string bundle, bool carryOn = false)
        {
            using (var scratch = Scratch.Open()) Check(Native.pleach_reload(Handle, scratch.Text(bundle), Native.Flag(carryOn)));
        }

        /// <summary>Records the agents of these names, or all, from now on. Null ends the recording.</summary>
        public void Record(Action<string> writeLine, params string[] names)
        {
            using (var scratch = Scratch.Open())
            {
                var texts = (byte**)scratch.Take(names.Length * IntPtr.Size + 1);
                for (int index = 0; index < names.Length; index++) texts[index] = scratch.Text(names[index]);
                if (recorder != null) Check(Native.pleach_record(Handle, 0, null, UIntPtr.Zero));
                recorder = writeLine;
                Check(Native.pleach_record(Handle, Native.Flag(writeLine != null), texts, (UIntPtr)names.Length));
            }
        }

        /// <summary>Keeps the last so many seconds of a recording in memory.</summary>
        public void KeepRecent(double seconds = 60) => Check(Native.pleach_keep_recent(Handle, seconds));

        public void WriteRecent(Action<string> writeLine)
        {
            recentWriter = writeLine;
            try { Check(Native.pleach_write_recent(Handle)); }
            finally { recentWriter = null; }
        }

        /// <summary>Lets the editor watch the brains, and RUN ITS OWN CODE IN THE GAME. Leave it out of what you ship. Null ends the link.</summary>
        public void Link(string address = "127.0.0.1:7532", string token = null)
        {
            using (var scratch = Scratch.Open()) Check(Native.pleach_link(Handle, scratch.Text(address), scratch.Text(token)));
        }

        /// <summary>Call it once a frame, also in a pause, with the real seconds that have passed.</summary>
        public LinkState UpdateLink(double dt)
        {
            LinkState state;
            Check(Native.pleach_update_link(Handle, dt, &state));
            IsPaused = state == LinkState.Paused;
            return state;
        }

        /// <summary>Frees it with its brains, whose running nodes get no <c>exit</c>.</summary>
        public void Dispose()
        {
            if (!pin.IsAllocated) return;
            Check(Native.pleach_free(Handle));
            pin.Free();
            foreach (var entry in known.Values)
                foreach (var brain in entry.Brains) brain.IsStopped = true;
            objects.Clear();
            namesakes.Clear();
            known.Clear();
        }
    }
}
