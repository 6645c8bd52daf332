using System.Collections.Generic;

namespace Pleach
{
    public enum Status : uint { Running, Success, Failure, Skipped, Aborted }

    public sealed unsafe class Blackboard
    {
        readonly Library library;
        readonly ulong brain;

        internal Blackboard(Library library, ulong brain)
        {
            this.library = library;
            this.brain = brain;
        }

        /// <summary>A copy of all of it, as a table.</summary>
        public Value All => this[null];

        public Value this[string key]
        {
            get
            {
                Native.Value raw;
                using (var scratch = Scratch.Open()) library.Check(Native.pleach_get(library.Handle, brain, scratch.Text(key), &raw));
                return Value.Read(&raw, library);
            }
            set
            {
                using (var scratch = Scratch.Open())
                {
                    var raw = value.Write(scratch, library);
                    library.Check(Native.pleach_set(library.Handle, brain, scratch.Text(key), &raw));
                }
            }
        }
    }

    /// <summary>One agent's run of one tree. Inside a method that a script has called, only <see cref="Send"/>, <see cref="Die"/>, <see cref="Leave"/> and <see cref="Stop"/> may be used.</summary>
    public sealed unsafe class Brain
    {
        internal readonly ulong Handle;
        readonly Library library;
        // The agent's brains, this one among them until it is stopped. An agent of a world has no such list.
        readonly List<Brain> siblings;

        internal Brain(Library library, ulong handle, List<Brain> siblings = null)
        {
            this.library = library;
            this.siblings = siblings;
            Handle = handle;
            Blackboard = new Blackboard(library, handle);
        }

        public Blackboard Blackboard { get; }
        /// <summary>Once it is, it takes no more events.</summary>
        public bool IsStopped { get; internal set; }

        /// <summary>Running, or how its root last ended.</summary>
        public Status Status
        {
            get
            {
                Status status;
                library.Check(Native.pleach_status(library.Handle, Handle, &status));
                return status;
            }
        }

        public void Tick(double dt) => library.Check(Native.pleach_tick(library.Handle, Handle, dt));

        /// <summary>Queues an event for the next tick. With a ticket, only the node that it came from hears it.</summary>
        public void Send(string name, Value data = default(Value), ulong ticket = 0)
        {
            if (IsStopped) return;
            if (library.IsInCallback)
            {
                Postpone(name, data, ticket);
                return;
            }
            using (var scratch = Scratch.Open())
            {
                var raw = data.Write(scratch, library);
                library.Check(Native.pleach_send(library.Handle, Handle, scratch.Text(name), &raw, ticket));
            }
        }

        // It is a method of its own so that only this case makes a closure.
        void Postpone(string name, Value data, ulong ticket) => library.Postponed.Enqueue(() => Send(name, data, ticket));

        /// <summary>Says that its agent has died. From now on it starts only what the event Died sets off.</summary>
        public void Die()
        {
            if (!IsStopped && Native.pleach_die(library.Handle, Handle) == 0) library.Check(0);
        }

        /// <summary>Says that its agent has left the game. From now on it starts no node.</summary>
        public void Leave()
        {
            if (!IsStopped && Native.pleach_leave(library.Handle, Handle) == 0) library.Check(0);
        }

        /// <summary>The brain and its blackboard as JSON, for a later <see cref="Library.Spawn"/>.</summary>
        public string Save()
        {
            byte* json;
            byte isDone = Native.pleach_save(library.Handle, Handle, &json);
            var text = isDone == 0 ? null : Native.Read(json);
            library.Check(isDone);
            return text;
        }

        /// <summary>Aborts its running nodes, and frees it. Inside a method that a script has called, that happens after the tick.</summary>
        public void Stop()
        {
            if (IsStopped) return;
            if (library.IsInCallback)
            {
                Leave();
                library.Postponed.Enqueue(Stop);
                return;
            }
            byte isDone = Native.pleach_remove(library.Handle, Handle);
            IsStopped = isDone != 0;
            if (IsStopped) siblings.Remove(this);
            library.Check(isDone);
        }
    }
}
