// What the native library calls. IL2CPP needs these to be static, and no exception may leave one.

using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Pleach
{
    public unsafe partial class Library
    {
        // They are kept here so that they are never collected.
        static readonly Native.Get OnGet = Get;
        static readonly Native.Set OnSet = Set;
        static readonly Native.Call OnCall = Call;
        static readonly Native.Exists OnExists = Exists;
        static readonly Native.Tell OnTell = Tell;
        static readonly Native.Changed OnChanged = Changed;

        internal Native.Host Host => new Native.Host
        {
            user = GCHandle.ToIntPtr(pin),
            get = Marshal.GetFunctionPointerForDelegate(OnGet),
            set = Marshal.GetFunctionPointerForDelegate(OnSet),
            call = Marshal.GetFunctionPointerForDelegate(OnCall),
            exists = Marshal.GetFunctionPointerForDelegate(OnExists),
            tell = Marshal.GetFunctionPointerForDelegate(OnTell),
        };

        static Library Enter(IntPtr user)
        {
            var library = (Library)GCHandle.FromIntPtr(user).Target;
            library.callbacks++;
            return library;
        }

        void Leave()
        {
            if (--callbacks == 0) Ticket = 0;
        }

        object Needed(ulong id) => ObjectOf(id) ?? throw new PleachException("the object has been removed from the game");

        static void Fail(Exception exception)
        {
            var where = (exception.StackTrace ?? "").Split('\n');
            var first = Array.Find(where, line => !line.Contains("at Pleach.") && !line.Contains("at System.")) ?? "";
            using (var scratch = Scratch.Open())
                Native.pleach_fail(scratch.Text($"{exception.GetType().Name}: {exception.Message} {first.Trim()}".Trim().Replace("\0", "")));
        }

        [MonoPInvokeCallback(typeof(Native.Get))]
        static byte Get(IntPtr user, ulong id, byte* name)
        {
            var library = Enter(user);
            try
            {
                var target = library.Needed(id);
                if (IsDestroyed(target) && Native.Read(name) == "alive")
                {
                    ((Value)false).Answer(library);
                    return 0;
                }
                var member = library.Classes.Find(target.GetType(), name);
                member?.Get?.Invoke(target, library);
                return Native.Flag(member?.Call != null);
            }
            catch (Exception exception) { Fail(exception); return 0; }
            finally { library.Leave(); }
        }

        [MonoPInvokeCallback(typeof(Native.Set))]
        static void Set(IntPtr user, ulong id, byte* name, Native.Value* value)
        {
            var library = Enter(user);
            try
            {
                var target = library.Needed(id);
                var set = library.Classes.Find(target.GetType(), name)?.Set;
                if (set == null) throw new PleachException($"{target.GetType().Name} has no field {Native.Read(name)} that scripts may set");
                set(target, Value.Read(value, library));
            }
            catch (Exception exception) { Fail(exception); }
            finally { library.Leave(); }
        }

        [MonoPInvokeCallback(typeof(Native.Call))]
        static void Call(IntPtr user, ulong id, byte* name, Native.Value* args, UIntPtr count, ulong ticket)
        {
            var library = Enter(user);
            try
            {
                var target = library.Needed(id);
                var call = library.Classes.Find(target.GetType(), name)?.Call;
                if (call == null) throw new PleachException($"{target.GetType().Name} has no method {Native.Read(name)}");
                library.Ticket = ticket;
                var list = new Native.Value { kind = Kind.List, count = (uint)count, items = args };
                call(target, &list, library);
            }
            catch (Exception exception) { Fail(exception); }
            finally { library.Leave(); }
        }

        [MonoPInvokeCallback(typeof(Native.Exists))]
        static byte Exists(IntPtr user, ulong id)
        {
            var target = ((Library)GCHandle.FromIntPtr(user).Target).ObjectOf(id);
            return Native.Flag(target != null && !IsDestroyed(target));
        }

        [MonoPInvokeCallback(typeof(Native.Changed))]
        static void Changed(IntPtr user, ChangeType type, Native.Value* fields)
        {
            var library = Enter(user);
            try { library.listeners?.Invoke(new Change { Type = type, Fields = Value.Read(fields, library) }); }
            catch (Exception exception) { library.thrown = library.thrown ?? ExceptionDispatchInfo.Capture(exception); }
            finally { library.Leave(); }
        }

        [MonoPInvokeCallback(typeof(Native.Tell))]
        static void Tell(IntPtr user, uint topic, byte* text)
        {
            var library = Enter(user);
            try
            {
                if (topic <= (uint)Topic.Error) library.OnMessage?.Invoke((Topic)topic, Native.Read(text));
                else (topic == 3 ? library.recorder : library.recentWriter)?.Invoke(Native.Read(text));
            }
            catch (Exception exception) { library.thrown = library.thrown ?? ExceptionDispatchInfo.Capture(exception); }
            finally { library.Leave(); }
        }
    }
}
