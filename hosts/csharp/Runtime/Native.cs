// The C API, as pleach.h declares it.

using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Pleach
{
    /// <summary>The library has refused a call.</summary>
    public sealed class PleachException : Exception
    {
        public PleachException(string message) : base(message) { }
    }

    // IL2CPP knows this attribute by its name.
    [AttributeUsage(AttributeTargets.Method)]
    sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) { }
    }

    // C's bool is a byte here, so that nothing needs marshalling.
    static unsafe class Native
    {
        // On these platforms Unity links plug-ins into the game itself.
#if (UNITY_IOS || UNITY_TVOS || UNITY_VISIONOS || UNITY_WEBGL || UNITY_SWITCH) && !UNITY_EDITOR
        const string Name = "__Internal";
#else
        const string Name = "pleach_c";
#endif
        const CallingConvention C = CallingConvention.Cdecl;

#pragma warning disable 649
        public struct Value { public Kind kind; public uint count; public long integer; public double number; public byte* text; public Value* items; }
        public struct Host { public IntPtr user, get, set, call, exists, tell; }
        public struct Spawn { public ulong agent, world, seed, sibling; public byte* name, args, save; }
        public struct Body { public ulong id; public byte* name; public double x, y, vx, vy, heading, health; public byte* speech, animation; }
        public struct View { public ulong day; public double hour; public Body* bodies; public UIntPtr count; public Value choices; }
#pragma warning restore 649

        [UnmanagedFunctionPointer(C)] public delegate byte Get(IntPtr user, ulong id, byte* name);
        [UnmanagedFunctionPointer(C)] public delegate void Set(IntPtr user, ulong id, byte* name, Value* value);
        [UnmanagedFunctionPointer(C)] public delegate void Call(IntPtr user, ulong id, byte* name, Value* args, UIntPtr count, ulong ticket);
        [UnmanagedFunctionPointer(C)] public delegate byte Exists(IntPtr user, ulong id);
        [UnmanagedFunctionPointer(C)] public delegate void Tell(IntPtr user, uint topic, byte* text);
        [UnmanagedFunctionPointer(C)] public delegate void Changed(IntPtr user, ChangeType type, Value* change);

        [DllImport(Name, CallingConvention = C)] public static extern byte* pleach_error();
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_load(byte* bundle, Host* host, ulong* library);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_free(ulong library);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_spawn(ulong library, byte* tree, Spawn* spawn, ulong* brain);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_remove(ulong library, ulong brain);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_die(ulong library, ulong brain);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_leave(ulong library, ulong brain);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_forget(ulong library, ulong id);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_tick(ulong library, ulong brain, double dt);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_status(ulong library, ulong brain, Status* status);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_send(ulong library, ulong brain, byte* name, Value* data, ulong ticket);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_get(ulong library, ulong brain, byte* key, Value* value);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_set(ulong library, ulong brain, byte* key, Value* value);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_answer(Value* value);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_fail(byte* message);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_save(ulong library, ulong brain, byte** json);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_add(ulong library, ulong id, byte* name);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_update(ulong library, double dt);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_kit(ulong library, byte* method, Value* args, UIntPtr count, Value* result);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_on_change(ulong library, IntPtr listener);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_save_game(ulong library, Value* own, byte** json);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_restore_game(ulong library, byte* json, Value* own);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_restore_world(byte* bundle, byte* scene, byte* costs, UIntPtr width, UIntPtr height, byte* save, Host* host, ulong* library, Value* own);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_reload(ulong library, byte* bundle, byte carryOn);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_record(ulong library, byte isOn, byte** names, UIntPtr count);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_keep_recent(ulong library, double seconds);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_write_recent(ulong library);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_link(ulong library, byte* address, byte* token);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_update_link(ulong library, double dt, LinkState* state);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_load_world(byte* bundle, byte* scene, byte* costs, UIntPtr width, UIntPtr height, ulong seed, Host* host, ulong* library);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_world_view(ulong library, View* view);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_world_control(ulong library, uint control, double x, double y, byte* text);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_world_call(ulong library, ulong id, byte* method, Value* args, UIntPtr count, Value* result);
        [DllImport(Name, CallingConvention = C)] public static extern byte pleach_world_replace(ulong library, byte ofAgents, byte* method);

        public static byte Flag(bool isOn) => isOn ? (byte)1 : (byte)0;

        public static string Read(byte* text)
        {
            int length = 0;
            while (text[length] != 0) length++;
            return length == 0 ? "" : Encoding.UTF8.GetString(text, length);
        }
    }

    /// <summary>The short texts that the library has lately given, so that one which comes in every tick makes no garbage.</summary>
    sealed unsafe class RecentTexts
    {
        const int Longest = 40;
        readonly string[] byHash = new string[256];

        public string Read(byte* text)
        {
            int length = 0, hash = 0;
            for (; text[length] != 0; length++)
            {
                if (length == Longest || text[length] > 127) return Native.Read(text);
                hash = (hash * 31 + text[length]) & 255;
            }
            var known = byHash[hash];
            bool isSame = known != null && known.Length == length;
            for (int index = 0; isSame && index < length; index++) isSame = known[index] == text[index];
            return isSame ? known : byHash[hash] = Native.Read(text);
        }
    }

    /// <summary>Memory for what goes to the library. It is freed at the end of a <c>using</c>, and makes no garbage.</summary>
    unsafe struct Scratch : IDisposable
    {
        [ThreadStatic] static List<IntPtr> blocks;
        int first;

        public static Scratch Open() => new Scratch { first = (blocks = blocks ?? new List<IntPtr>()).Count };

        public void* Take(int bytes)
        {
            blocks.Add(Marshal.AllocHGlobal(bytes));
            return (void*)blocks[blocks.Count - 1];
        }

        public byte* Text(string text)
        {
            if (text == null) return null;
            if (text.IndexOf('\0') >= 0) throw new PleachException("a text with a zero in it cannot be handed to scripts");
            int length = Encoding.UTF8.GetByteCount(text);
            var bytes = (byte*)Take(length + 1);
            fixed (char* letters = text) bytes[Encoding.UTF8.GetBytes(letters, text.Length, bytes, length)] = 0;
            return bytes;
        }

        public void Dispose()
        {
            for (int index = first; index < blocks.Count; index++) Marshal.FreeHGlobal(blocks[index]);
            blocks.RemoveRange(first, blocks.Count - first);
        }
    }
}
