// Just enough of Unity for the package to compile as it does there.

namespace UnityEngine
{
    public class MonoBehaviour { public string name; }
    public class TooltipAttribute : System.Attribute { public TooltipAttribute(string text) { } }
    public static class Time { public static float deltaTime = 0.5f; }
    public enum LogType { Log, Error }
    public class Logger { public void Log(LogType type, object text) => System.Console.WriteLine(text); }
    public static class Debug { public static Logger unityLogger = new Logger(); }
}
