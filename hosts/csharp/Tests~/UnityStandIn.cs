// Just enough of Unity for the package to compile and behave as it does there.

using System.Collections.Generic;
using System.Reflection;

namespace UnityEngine
{
    /// <summary>Once it is destroyed it equals null, though it is no null reference.</summary>
    public class Object
    {
        public string name;
        internal bool isDestroyed;

        static object Live(Object one) => (object)one == null || one.isDestroyed ? null : one;
        public static bool operator ==(Object left, Object right) => Live(left) == Live(right);
        public static bool operator !=(Object left, Object right) => Live(left) != Live(right);
        public override bool Equals(object other) => this == other as Object;
        public override int GetHashCode() => base.GetHashCode();
    }

    public class MonoBehaviour : Object { }
    public class TooltipAttribute : System.Attribute { public TooltipAttribute(string text) { } }
    public static class Time { public static float deltaTime = 0.5f; }
    public enum LogType { Log, Warning, Error }

    public class Logger
    {
        public readonly List<string> Lines = new List<string>();
        public void Log(LogType type, object text) => Lines.Add($"{type}: {text}");
    }

    public static class Debug { public static Logger unityLogger = new Logger(); }

    /// <summary>What the engine does to components.</summary>
    public static class Engine
    {
        public static void Send(string message, params MonoBehaviour[] components)
        {
            foreach (var component in components)
                component.GetType().GetMethod(message, BindingFlags.NonPublic | BindingFlags.Instance)?.Invoke(component, null);
        }

        public static void Play(params MonoBehaviour[] components)
        {
            Send("Awake", components);
            Send("Start", components);
            Frame(components);
            Frame(components);
        }

        public static void Frame(params MonoBehaviour[] components)
        {
            Send("Update", components);
            Send("LateUpdate", components);
        }

        public static void Destroy(params MonoBehaviour[] components)
        {
            Send("OnDestroy", components);
            foreach (var component in components) component.isDestroyed = true;
        }
    }
}
