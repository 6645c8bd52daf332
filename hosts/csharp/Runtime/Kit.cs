using System;
using System.Collections.Generic;
using System.Linq;

namespace Pleach
{
    public enum ChangeType : uint { Item, Quest, Objective, Claim, Release, TalkBegin, Line, Options, Answer, TalkEnd, Restored, Language, Bark, Command }

    public enum QuestStatus { Waiting, Active, Done, Failed, Abandoned }

    /// <summary>Something that has changed in the kit. The manual says which fields each type has.</summary>
    public struct Change
    {
        public ChangeType Type { get; internal set; }
        internal Value Fields;

        public string Agent => Fields["agent"].Text;
        public string Item => Fields["item"].Text;
        public long Count => Fields["count"].Integer;
        public string Quest => Fields["quest"].Text;
        public QuestStatus Status => Kit.StatusOf(Fields["status"]);
        public string Thing => Fields["thing"].Text;
        public string Speaker => Fields["speaker"].Text;
        public string Text => Fields["text"].Text;
        public string[] Talkers => Fields["talkers"].Items.Select(name => name.Text).ToArray();
        /// <summary>A line's id, for its voice file.</summary>
        public string Id => Fields["id"].Text;
        /// <summary>The speaker's name as a player reads it.</summary>
        public string Name => Fields["name"].Text;
        public string[] Tags => Fields["tags"].Items.Select(tag => tag.Text).ToArray();
        public string[] Options => Fields["options"].Items.Select(option => option["text"].Text).ToArray();
        /// <summary>For each of the options, whether it can be picked.</summary>
        public bool[] Available => Fields["options"].Items.Select(option => option["available"].IsTrue).ToArray();
        /// <summary>Any field by its name, such as "stage" or "turn".</summary>
        [System.Runtime.CompilerServices.IndexerName("Field")]
        public Value this[string field] => Fields[field];
    }

    public struct Objective
    {
        public string Text;
        public long Have, Need;
    }

    public struct JournalEntry
    {
        public string Quest, Title, Stage;
        public QuestStatus Status;
        /// <summary>In the order in which they were added.</summary>
        public Objective[] Objectives;
    }

    /// <summary>The items, journals, claims and conversations of a library's agents, who go by their names. Callbacks may use it.</summary>
    public sealed unsafe class Kit
    {
        readonly Library library;

        internal Kit(Library library) { this.library = library; }

        internal static QuestStatus StatusOf(Value word) => (QuestStatus)Enum.Parse(typeof(QuestStatus), word.Text, true);

        /// <summary>Calls any method that the manual lists for the kit in Lua.</summary>
        public Value Call(string method, params Value[] args)
        {
            using (var scratch = Scratch.Open())
            {
                Native.Value result, list = Value.List(args).Write(scratch, library);
                byte isDone = Native.pleach_kit(library.Handle, scratch.Text(method), list.items, (UIntPtr)list.count, &result);
                var value = isDone == 0 ? Value.Nil : Value.Read(&result, library);
                library.Check(isDone);
                return value;
            }
        }

        public long Carries(string agent, string item) => Call("carries", agent, item).Integer;
        public void AddItem(string agent, string item, long count = 1) => Call("add_item", agent, item, count);
        /// <summary>False, and none is taken, if the agent has too few.</summary>
        public bool RemoveItem(string agent, string item, long count = 1) => Call("remove_item", agent, item, count).IsTrue;

        /// <summary>Each kind of item that the agent carries, with its count, in the order of their names.</summary>
        public KeyValuePair<string, long>[] Items(string agent) =>
            Call("items", agent).Items.Select(entry => new KeyValuePair<string, long>(entry["item"].Text, entry["count"].Integer)).ToArray();

        /// <summary>The agent's quests, in the order in which they entered its journal.</summary>
        public JournalEntry[] Journal(string agent) => Call("journal", agent).Items.Select(entry => new JournalEntry
        {
            Quest = entry["quest"].Text, Title = entry["title"].Text, Stage = entry["stage"].Text, Status = StatusOf(entry["status"]),
            Objectives = entry["objectives"].Items.Select(one => new Objective { Text = one["text"].Text, Have = one["have"].Integer, Need = one["need"].Integer }).ToArray(),
        }).ToArray();

        /// <summary>Declares a thing that so many agents can use at once, such as a bed, or moves it.</summary>
        public void PutThing(string name, string kind, double x, double y, long places = 1) =>
            Call("put_thing", name, Value.Table("kind", kind, "x", x, "y", y, "places", places));
        public void RemoveThing(string name) => Call("remove_thing", name);

        /// <summary>The language in which words are shown. With null, they are shown as they were written.</summary>
        public string Language
        {
            get => Call("language").Text;
            set => Call("set_language", value);
        }
        /// <summary>The bundle's, in alphabetical order.</summary>
        public string[] Languages => Call("languages").Items.Select(name => name.Text).ToArray();
        /// <summary>The name of an agent, a speaker or an item in the present language.</summary>
        public string ShownName(string name) => Call("shown_name", name).Text;

        /// <summary>Whether the agent is in a conversation. Its body should stand still meanwhile.</summary>
        public bool IsTalking(string agent) => Call("is_talking", agent).IsTrue;
        /// <summary>Picks an option, counted from 1. False if no such option is on offer.</summary>
        public bool Answer(string agent, long index) => Call("answer", agent, index).IsTrue;
        /// <summary>The lines of this agent's conversations wait for <see cref="GoOn"/>. With null, all go by in their own time.</summary>
        public void WaitForReader(string agent) => Call("wait_for_reader", agent);
        public void GoOn(string agent) => Call("go_on", agent);
    }
}
