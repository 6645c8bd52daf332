#if UNITY_5_3_OR_NEWER
using UnityEngine;

namespace Pleach
{
    /// <summary>Puts a brain on a game object. Set <see cref="Library"/> in an Awake, and expose the agent's class there.</summary>
    public sealed class PleachBrain : MonoBehaviour
    {
        public static Library Library;
        /// <summary>What scripts see as <c>world</c>.</summary>
        public static object World;

        [Tooltip("The name of an exported tree")]
        public string tree;
        [Tooltip("The component that scripts see as agent")]
        public MonoBehaviour agent;

        /// <summary>Set it before Start in order to go on from a save.</summary>
        public string SaveToRestore { get; set; }
        public Brain Brain { get; private set; }

        Library owner;
        object self;

        void Start()
        {
            owner = Library ?? throw new PleachException("set PleachBrain.Library before any brain starts");
            self = agent != null ? agent : this;
            Brain = owner.Spawn(tree, self, name, World, save: SaveToRestore);
        }

        void Update() => Brain?.Tick(Time.deltaTime);

        // It ends the agent's other brains too. Once the library is disposed of, nothing is left to do.
        void OnDestroy() => owner?.Remove(self);
    }
}
#endif
