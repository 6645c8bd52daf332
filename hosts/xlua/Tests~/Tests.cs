// Tests the C# half of the glue. Its Lua half needs the real XLua.

using System;

namespace XLua
{
    public class LuaBase : IDisposable { public void Dispose() { } }
    public class LuaTable : LuaBase { public T Get<T>(string key) => default(T); }
    public class LuaEnv { public LuaFunction LoadString(string chunk, string name) => new LuaFunction(); }

    public class LuaFunction : LuaBase
    {
        public object[] Call(params object[] args) => new object[] { new LuaTable(), new LuaTable() };
        public void Action<T1, T2>(T1 first, T2 second) { }
        public TResult Func<T, TResult>(T argument) => default(TResult);
    }
}

static class Tests
{
    static void Main()
    {
        var library = new Pleach.ForXLua.Library(new XLua.LuaEnv());
        library.Report(false, "hello");
        library.Report(true, "s:1: slip");
        string console = string.Join("|", UnityEngine.Debug.unityLogger.Lines);
        if (console != "Log: hello|Error: s:1: slip") throw new Exception("Unity's console has: " + console);

        var npc = new UnityEngine.MonoBehaviour();
        if (library.IsDestroyed(npc)) throw new Exception("a living object counts as destroyed");
        UnityEngine.Engine.Destroy(npc);
        if (!library.IsDestroyed(npc)) throw new Exception("a destroyed object counts as living");
        Console.WriteLine("ok: the XLua glue");
    }
}
