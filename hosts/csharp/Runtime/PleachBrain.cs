#if UNITY_5_3_OR_NEWER
using System.Collections.Generic;
using UnityEngine;

namespace Pleach
{
    /// <summary>Puts a brain on a game object. Set <see cref="Library"/> in an Awake, and expose the agent's class there.</summary>
    public sealed class PleachBrain : MonoBehaviour
    {
        public static Library Library;
        /// <summary>What scripts see as <c>world</c>.</summary>
        public static object World;

        // Those that are awake, and whose agents the library does not know yet.
        static readonly List<PleachBrain> Waiting = new List<PleachBrain>();

        // A brain has ticked since the kit was last updated.
        static bool isKitDue;

        [Tooltip("The name of an exported tree")]
        public string tree;
        [Tooltip("The component that scripts see as agent")]
        public MonoBehaviour agent;

        /// <summary>Set it before Start in order to go on from a save.</summary>
        public string SaveToRestore { get; set; }
        public Brain Brain { get; private set; }

        Library owner;
        object self;

        // The library may not be set yet, nor the fields of a component that a script has just added.
        void Awake() => Waiting.Add(this);

        void Start()
        {
            if (Library == null) throw new PleachException("set PleachBrain.Library before any brain starts");
            // Unity starts components in any order, and a save may name any of their agents.
            foreach (var component in Waiting)
                if (component != null) component.AddAgent();
            Waiting.Clear();
            AddAgent();
            Brain = owner.Spawn(tree, self, name, World, save: SaveToRestore);
        }

        void AddAgent()
        {
            object current = agent != null ? agent : this;
            if (owner != Library || self != current) RemoveAgent();
            owner = Library;
            self = current;
            owner.Add(self, name);
        }

        // An agent stays for as long as another of its brains runs.
        void RemoveAgent()
        {
            if (owner != null && !owner.HasBrains(self)) owner.Remove(self);
        }

        void Update()
        {
            if (Brain == null || Brain.IsStopped) return;
            Brain.Tick(Time.deltaTime);
            isKitDue = true;
        }

        // All brains have ticked by now. The first component to get here moves conversations and queues on.
        void LateUpdate()
        {
            if (!isKitDue || Brain == null || Brain.IsStopped) return;
            isKitDue = false;
            owner.Update(Time.deltaTime);
        }

        void OnDestroy()
        {
            Waiting.Remove(this);
            Brain?.Stop();
            RemoveAgent();
        }
    }
}
#endif
