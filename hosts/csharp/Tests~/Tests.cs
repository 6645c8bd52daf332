// Plays an export on the starter host and in the world. The argument is the export's folder.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Threading;
using Pleach;
using Engine = UnityEngine.Engine;

class Person : HostAgent
{
    public static readonly List<string> Told = new List<string>();
    public override void Say(string text) { }
    public override void NotifyServer(string message, Value data) => Told.Add(message);
}

class Npc : UnityEngine.MonoBehaviour
{
    public double Mood = 1;
    public Npc Target;
    public void Sulk() => throw new InvalidOperationException("not today");
}

static class Tests
{
    static string folder, bundle;
    static readonly List<string> Said = new List<string>();

    static void Check(bool holds, object words)
    {
        if (!holds) throw new Exception($"{words}\n{string.Join("\n", Said)}");
    }

    static void Refused(Action act, string words)
    {
        try { act(); }
        catch (PleachException refusal) when (refusal.Message.Contains(words)) { return; }
        Check(false, "not refused: " + words);
    }

    static T Listening<T>(T library) where T : Library
    {
        Said.Clear();
        library.OnMessage = (topic, text) => Said.Add($"{topic}: {text}");
        return library;
    }

    static Library Script(string source) => Listening(new Library(Bundle(source)));

    static string Bundle(string source) =>
        "{'format':'pleach-bundle','version':1,'trees':{'t':{'format':'pleach-tree','version':1,'loop':false,'root':{'kind':'action','script':'s'}}},'scripts':{'s':'"
            .Replace('\'', '"') + source + "\"}}";

    static Host Town()
    {
        var host = new Host(Listening(new Library(bundle, seed: 7))) { DaySeconds = 120 };
        foreach (var name in new[] { "home", "office", "gift shop", "green" }) host.Places[name] = new Spot { X = name.Length, Y = name[1] % 7 };
        foreach (var name in new[] { "anvil", "bed", "bench", "table", "well" }) host.PutThing(name, name.Length, 0);
        foreach (var name in new[] { "tom", "hero", "smith", "ann", "elder" }) host.Add(new Person { Name = name, Y = name.Length });
        return host;
    }

    static void TheStarterPassesTheHostCheck()
    {
        var host = Town();
        using (host.Library)
        {
            var brain = host.Find("hero").Think("host_check");
            while (brain.Status == Status.Running) host.Update(0.1);
            Check(brain.Status == Status.Success && brain.Blackboard["kept"].Integer > 40, "promises are broken");
        }
    }

    static void TheCommuterAndTheQuestsArePlayedAcrossASave()
    {
        var cast = new[] { "tom commuter", "hero quests/elder", "hero train", "hero smithy/herbs", "smith smithy/smith" }.Select(role => role.Split(' '));
        var host = Town();
        var brains = cast.Select(role => host.Find(role[0]).Think(role[1])).ToList();
        brains[1].Blackboard["level"] = 4;
        host.Library.Shared["rain"] = false;
        host.Find("hero").Think("train").Stop();
        for (int tick = 1; tick <= 3600; tick++)
        {
            host.Update(0.1);
            var hero = host.Find("hero");
            if (tick == 5) hero.Send("LevelUp");
            if (tick == 300) host.Library.Kit.AddItem("hero", "herb", 3);
            if (tick % 200 == 0) hero.Send("Interact", Value.Table("with", "smith"));
            if (tick != 15 && tick != 220 && tick != 350) continue;
            string save = host.Save();
            host.Library.Dispose();
            host = Town();
            brains = cast.Select(role => host.Find(role[0]).Think(role[1])).ToList();
            Refused(() => host.Restore(save.Substring(0, save.Length / 2)), "cut short");
            host.Restore(save);
            Check(host.Tick == tick, host.Tick);
        }
        Check(string.Join(" ", Person.Told) == "QuestDone Reward" && host.Library.Kit.Carries("hero", "gold") == 10, string.Join(" ", Person.Told));
        Check(host.Library.Kit.Journal("hero").Single().Status == QuestStatus.Done, "the journal");
        Check(host.Library.Kit.Items("smith").Single().Value == 3, "the herbs");
        Check(brains[0].Blackboard["dates"].Integer > 0 && brains[4].Blackboard["horseshoes"].Integer > 0, brains[0].Blackboard.All);
        Check(!Said.Any(line => line.StartsWith("Error")), "a script failed");
        host.Library.Dispose();
        Refused(() => brains[0].Tick(0), "has been freed");
    }

    static void AWorldIsSavedInMidQuest()
    {
        string scene = File.ReadAllText(Path.Combine(folder, "smithy.world.json")), save;
        using (var world = Listening(new World(bundle, scene)))
        {
            world.LetStandInPlay(true);
            world.Tick(14);
            Check(world.Kit.Journal("hero").Single().Status == QuestStatus.Active, "the quest has not begun");
            save = world.Save(Value.Table("slot", 2));
        }
        using (var world = Listening(World.Restore(bundle, scene, save, out var own)))
        {
            long gold = 0;
            world.OnChange += change => gold += change.Type == ChangeType.Item && change.Item == "gold" ? change["change"].Integer : 0;
            world.LetStandInPlay(true);
            world.Tick(60);
            Check(gold == 10 && own["slot"].Integer == 2 && Said.Count == 0, gold);
        }
    }

    static void AnExceptionFailsItsNodeAndNamesBothLines()
    {
        using (var library = Script("function enter()\\n agent.mood = agent.mood + 1\\n agent:sulk() end"))
        {
            library.Expose<Npc>().Field("mood", self => self.Mood, (self, mood) => self.Mood = mood.Number).Method("sulk", (self, args) => self.Sulk());
            var npc = new Npc();
            var brain = library.Spawn("t", npc, "npc");
            brain.Tick(0);
            Check(brain.Status == Status.Failure && npc.Mood == 2, brain.Status);
            Check(new[] { "s", ":3", "not today", "Tests.cs:" }.All(Said.Single().Contains), "the error");
            library.Expose<Npc>().Method("sulk", (self, args) => brain.Tick(0));
            library.Spawn("t", npc, "npc").Tick(0);
            Check(Said[1].Contains("inside a callback"), "a tick in a tick");
            library.OnMessage = (topic, text) => { throw new PleachException("the log is full"); };
            Refused(() => library.Spawn("t", npc, "npc").Tick(0), "the log is full");
        }
    }

    static void ATickThatCallsNoMethodAllocatesNothing()
    {
        using (var library = Script("function update() bb.sum = (bb.sum or 0) + agent.mood + #agent.name end"))
        {
            library.Expose<Npc>().Field("mood", self => self.Mood).Field("name", self => self.name);
            var brain = library.Spawn("t", new Npc { name = "é" }, "npc");
            for (int tick = 0; tick < 10; tick++) library.Tick(0.1);
            long before = GC.GetAllocatedBytesForCurrentThread();
            for (int tick = 0; tick < 1000; tick++) library.Tick(0.1);
            long bytes = GC.GetAllocatedBytesForCurrentThread() - before;
            Check(bytes == 0 && brain.Blackboard["sum"].Number == 3 * 1009, $"{bytes} bytes");
            Check(brain.Save() != null && GC.GetAllocatedBytesForCurrentThread() > before, "the count does not count");
        }
    }

    static void NothingIsHeldOnceItIsRemovedOrDisposedOf()
    {
        WeakReference removed = null, disposed = null;
        Library kept = Script("function update() bb.me = agent end");
        Library stillOpen = null;
        // Mono takes whatever is on a stack for a reference, so this is done on a thread that ends.
        var thread = new Thread(() =>
        {
            using (var library = Script("function update() bb.me = agent end"))
            {
                var npc = new Npc();
                library.Spawn("t", npc, "npc").Tick(0);
                Refused(() => kept.Tick(0), "another thread");
                disposed = new WeakReference(library);
            }
            stillOpen = Script("function update() bb.me = agent end");
            var leaver = new Npc();
            stillOpen.Spawn("t", leaver, "npc").Tick(0);
            stillOpen.Remove(leaver);
            removed = new WeakReference(leaver);
        });
        thread.Start();
        thread.Join();
        GC.Collect();
        Check(!removed.IsAlive && !disposed.IsAlive, "something is held");
        GC.KeepAlive(stillOpen);
        kept.Dispose();
    }

    static void ANewcomerIsNotTakenForARemovedNamesake()
    {
        using (var library = Script("function update() print(bb.foe.alive) end"))
        {
            library.Expose<Npc>().Field("alive", self => true);
            var wolf = new Npc();
            library.Add(wolf, "wolf");
            library.Spawn("t", new Npc(), "hero").Blackboard["foe"] = Value.Of(wolf);
            library.Tick(0);
            library.Remove(wolf);
            library.Add(new Npc(), "wolf");
            library.Tick(0);
            Check(Said.Last() == "Print: false", "the wolf");
        }
    }

    static void TheComponentGivesEachCloneItsOwnDraws()
    {
        using (PleachBrain.Library = Script("function update() bb.draw = math.random() end function exit() print(agent.name) end"))
        {
            PleachBrain.Library.Expose<UnityEngine.MonoBehaviour>().Field("name", self => self.name);
            var clones = new[] { 1, 2 }.Select(number => new PleachBrain { name = "clone", tree = "t", agent = new Npc { name = "n" + number } }).ToList();
            Engine.Play(clones.ToArray());
            Check(clones.Select(clone => clone.Brain.Blackboard["draw"].Number).Distinct().Count() == 2, "the draws");
            Engine.Destroy(clones.ToArray());
            Check(string.Join(" ", Said) == "Print: n1 Print: n2", "the exits");
        }
    }

    static void ComponentsMoveAConversationOnOnceInEachFrame()
    {
        using (PleachBrain.Library = Script("function enter() agent:talk_to('smith', 'Well.') end function update() end"))
        {
            var both = new[] { Component("ann"), Component("bob") };
            // A frame takes half a second, and a line one and a half.
            Engine.Play(both);
            Engine.Frame(both);
            Check(PleachBrain.Library.Kit.IsTalking("ann") && !PleachBrain.Library.Kit.IsTalking("bob"), "the first talks");
            Engine.Frame(both);
            Check(!PleachBrain.Library.Kit.IsTalking("ann"), "the first has ended");
            // It keeps the floor for one more frame, in case its tree has more to say.
            Engine.Frame(both);
            Check(PleachBrain.Library.Kit.IsTalking("bob"), "the second talks");
            Engine.Destroy(both);
        }
    }

    /// <summary>A library for components, whose script notes what it sees of <c>bb.foe</c> and of the agent's target.</summary>
    static Library Watchers()
    {
        var library = PleachBrain.Library = Script(
            "local function see(other) return other and (other.alive and other.name or 'dead') or 'nobody' end " +
            "function update() bb.saw = see(bb.foe) .. ' ' .. see(agent.target) end");
        library.Expose<Npc>().Field("name", self => self.name).Field("alive", self => true).Field("target", self => Value.Of(self.Target));
        return library;
    }

    static PleachBrain Component(string name, string save = null) =>
        new PleachBrain { name = name, tree = "t", agent = new Npc { name = name }, SaveToRestore = save };

    static string Saw(PleachBrain component)
    {
        Engine.Send("Update", component);
        return component.Brain.Blackboard["saw"].Text + string.Concat(Said);
    }

    static void ADestroyedOrRemovedObjectIsNilInAFieldAndDeadToThoseWhoHoldIt()
    {
        using (var library = Watchers())
        {
            PleachBrain guard = Component("guard"), wolf = Component("wolf");
            Npc chest = new Npc { name = "chest" }, pooled = new Npc { name = "pooled" };
            library.Add(chest, "chest");
            library.Add(pooled, "pooled");
            Engine.Play(guard, wolf);
            Action<Npc, Action> loses = (foe, end) =>
            {
                guard.Brain.Blackboard["foe"] = Value.Of(((Npc)guard.agent).Target = foe);
                Check(Saw(guard) == $"{foe.name} {foe.name}", Saw(guard));
                end();
                Check(Saw(guard) == "dead nobody", Saw(guard));
            };
            loses((Npc)wolf.agent, () => Engine.Destroy(wolf, wolf.agent));
            loses(chest, () => Engine.Destroy(chest));
            loses(pooled, () => library.Remove(pooled));
        }
    }

    static void ASaveFindsItsObjectsInAnyOrderOfStartAndHoweverOftenTheSceneIsLoaded()
    {
        string save = null;
        for (int session = 0; session < 2; session++)
            using (Watchers())
                for (int load = 0; load < 3; load++)
                {
                    PleachBrain guard = Component("guard", save), wolf = Component("wolf");
                    if (load == 1) Engine.Play(wolf, guard); else Engine.Play(guard, wolf);
                    if (save == null) guard.Brain.Blackboard["foe"] = Value.Of(wolf.agent);
                    Check(Saw(guard) == "wolf nobody" && guard.Brain.Blackboard["foe"].Object == (object)wolf.agent, Saw(guard));
                    save = guard.Brain.Save();
                    // In the second session the wolf's component is never told, as with an object that has none.
                    if (session == 0) Engine.Destroy(wolf);
                    Engine.Destroy(guard, guard.agent, wolf.agent);
                }
    }

    static void AComponentEndsOnlyItsOwnBrainAndOutlivesItsLibrary()
    {
        PleachBrain life = Component("hero"), quest = Component("hero"), stopped = Component("ann");
        quest.agent = life.agent;
        using (Watchers())
        {
            Engine.Play(life, quest, stopped);
            Engine.Destroy(quest);
            stopped.Brain.Stop();
            Engine.Send("Update", stopped);
            Check(quest.Brain.IsStopped && !life.Brain.IsStopped && Saw(life) == "nobody nobody", "the hero");
        }
        Engine.Send("Update", life);
        Engine.Destroy(life, stopped);
        Check(life.Brain.IsStopped, "the disposal");
    }

    static void AMethodMayRemoveItsOwnAgent()
    {
        using (var library = Script("function update() agent:remove() end function exit(status) agent:remove() print(status) end"))
        {
            library.Expose<Npc>().Method("remove", (self, args) => library.Remove(self));
            var brain = library.Spawn("t", new Npc(), "npc");
            library.Tick(0);
            library.Tick(0);
            Check(brain.IsStopped && Said.Single() == "Print: aborted", "the removal");
        }
    }

    static void MessagesReachUnitysConsoleAndScriptsIgnoreThePlayersLocale()
    {
        using (var library = new Library(Bundle("function enter() print(1.5 .. '', 'a' < 'B') bb.me = agent end function update() end")))
        {
            var npc = new Npc();
            var brain = library.Spawn("t", npc, "npc");
            brain.Tick(0);
            string save = brain.Save();
            library.Remove(npc);
            library.Spawn("t", new Npc(), "other", save: save);
            var lines = UnityEngine.Debug.unityLogger.Lines;
            Check(lines.Count == 2 && lines[0] == "Log: 1.5\tfalse" && lines[1].StartsWith("Warning: "), string.Join("|", lines));
        }
    }

    static void ThePlayerOfAWorldTakesTheQuest()
    {
        using (var world = Listening(new World(bundle, File.ReadAllText(Path.Combine(folder, "smithy.world.json")))))
        {
            var hero = world.Find("hero");
            string stage = null;
            world.SetAgentMethod("journal", (self, args) => stage = self == hero ? args[2]["stage"].Text : null);
            world.WaitForAnswers(true);
            world.Interact("smith");
            for (int frame = 0; frame < 1000 && stage == null; frame++)
            {
                world.Tick(0.04);
                world.Look();
                if (world.Choices.Count > 0) world.Answer(0);
            }
            Check(stage == "Find herbs in the meadow." && hero.Blackboard["accepted"].IsTrue, stage);
            Check(world.Bodies[0].Agent == hero && world.Bodies[0].X < 8 && world.Hour > 8, world.Bodies[0].X);
            Check(world.Call(hero, "distance_to", Value.Of(world.Find("smith"))).Number < 5, "the distance");
        }
    }

    static void AnEditorAttachesPausesAndSets()
    {
        var door = new TcpListener(IPAddress.Loopback, 0);
        door.Start();
        var host = Town();
        using (host.Library)
        {
            var brain = host.Find("tom").Think("commuter");
            var lines = new List<string>();
            host.Library.Record(lines.Add, "tom");
            host.Library.Link(door.LocalEndpoint.ToString());
            Action<Func<LinkState, bool>> until = holds =>
            {
                for (int frame = 0; !holds(host.Library.UpdateLink(0.001)); frame++, Thread.Sleep(5), host.Update(0.1)) Check(frame < 2000, "the link");
            };
            until(state => door.Pending());
            using (var editor = door.AcceptTcpClient())
            {
                var orders = new StreamWriter(editor.GetStream()) { AutoFlush = true };
                orders.Write("{'hello':1}\n{'welcome':''}\n{'breakpoints':{'list':[{'on':'enter','tree':'commuter','name':'work'}]}}\n".Replace('\'', '"'));
                until(state => state == LinkState.Paused);
                orders.Write("{\"set\":{\"agent\":1,\"key\":\"coins\",\"value\":99}}\n");
                until(state => brain.Blackboard["coins"].Number == 99);
            }
            until(state => state == LinkState.Detached);
            Check(lines[0].Contains("pleach-recording") && lines.Any(line => line.Contains("to_work")), "the recording");
        }
        door.Stop();
    }

    static void Main(string[] arguments)
    {
        folder = arguments[0];
        bundle = File.ReadAllText(Path.Combine(folder, "bundle.json"));
        foreach (var test in new Action[]
        {
            TheStarterPassesTheHostCheck, TheCommuterAndTheQuestsArePlayedAcrossASave, AWorldIsSavedInMidQuest, AnExceptionFailsItsNodeAndNamesBothLines,
            ATickThatCallsNoMethodAllocatesNothing, NothingIsHeldOnceItIsRemovedOrDisposedOf, TheComponentGivesEachCloneItsOwnDraws,
            ANewcomerIsNotTakenForARemovedNamesake, ThePlayerOfAWorldTakesTheQuest, AnEditorAttachesPausesAndSets,
            ADestroyedOrRemovedObjectIsNilInAFieldAndDeadToThoseWhoHoldIt, AComponentEndsOnlyItsOwnBrainAndOutlivesItsLibrary,
            ASaveFindsItsObjectsInAnyOrderOfStartAndHoweverOftenTheSceneIsLoaded, AMethodMayRemoveItsOwnAgent,
            MessagesReachUnitysConsoleAndScriptsIgnoreThePlayersLocale, ComponentsMoveAConversationOnOnceInEachFrame,
        })
        {
            test();
            Console.WriteLine("ok: " + test.Method.Name);
        }
    }
}
