// A starter host, with what the exported trees need. It is yours to change, and no export overwrites it.
// It has the bodies: where agents and things are, moving, health and showing. Items, the journal, claims, tokens
// and conversations are the library's kit. Each place marked ENGINE has a plain stand-in for your game's own.
//
//   var host = new Host(new Pleach.Library(bundle));
//   host.Places["home"] = new Spot { X = 4, Y = 3 };
//   host.Add(new HostAgent { Name = "tom" }).Think("commuter");
//   host.SetPlayer(host.Add(new HostAgent { Name = "hero" })); //? agent:talk_to agent:converse
//   host.Update(dt);   // once a frame
//   string saved = host.Save();   // for host.Restore(saved)

using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using Pleach;

public class Spot
{
    public string Name = "";
    public double X, Y;
    /// <summary>False for an agent who has died or left.</summary>
    public bool Alive = true;

    /// <summary>"wolf" for "wolf#2", and "herb" for "herb 3".</summary>
    public string Sort => System.Text.RegularExpressions.Regex.Replace(Name, "[ #][0-9]+$", "");
    public Value Point => Value.Table("x", X, "y", Y);
    public bool Is(string word) => word == Name || word == Sort;
    public Value CellsTo(Spot other) => !other.Alive ? double.PositiveInfinity : (Value)(long)Math.Max(Math.Abs(Math.Floor(X) - Math.Floor(other.X)), Math.Abs(Math.Floor(Y) - Math.Floor(other.Y))); //? agent:cells_to
    public double DistanceTo(Spot other) => !other.Alive ? double.PositiveInfinity : Math.Sqrt((X - other.X) * (X - other.X) + (Y - other.Y) * (Y - other.Y));
}

public class Host
{
    class Timer { public double Due; public ulong Ticket; public Action<ulong> Act; }

    public readonly Library Library;
    public readonly List<HostAgent> Everyone = new List<HostAgent>();
    public readonly Dictionary<string, Spot> Places = new Dictionary<string, Spot>();
    public readonly List<Spot> Items = new List<Spot>(), Taken = new List<Spot>();
    readonly Dictionary<string, Spot> things = new Dictionary<string, Spot>(); //? agent:claim agent:converse
    public double Time, Hour = 8, DaySeconds = 240;
    public long Tick, Day = 1;
    string player; //? agent:talk_to agent:converse
    bool hasReader; //? agent:talk_to agent:converse
    readonly List<Timer> timers = new List<Timer>();
    // Also those who have died or left, until another takes the name.
    readonly Dictionary<string, HostAgent> named = new Dictionary<string, HostAgent>();

    public Host(Library library)
    {
        Library = library;
        library.OnChange += Show; //? agent:talk_to agent:converse
        var world = library.Expose<Host>();
        world.Field("tick", self => self.Tick); //? world.tick
        world.Field("time", self => self.Time); //? world.time
        world.Field("hour", self => self.Hour); //? world.hour
        world.Field("day", self => self.Day); //? world.day
        world.Field("turn_based", self => false); //? world.turn_based
        world.Method("between", (self, args) => self.Between(HourOf(args[0]), HourOf(args[1]))); //? world:between
        world.Method("find", (self, args) => Value.Of(self.Find(args[0].Text))); //? world:find
        world.Method("place", (self, args) => self.Places.TryGetValue(args[0].Text, out var spot) ? spot.Point : Value.Nil); //? world:place
        world.Method("agents", (self, args) => Value.List(self.Everyone.Where(one => one.Alive && (args[0].IsNil || one.Is(args[0].Text))).Select(Value.Of).ToArray())); //? world:agents
        world.Method("copies", (self, args) => Value.List(self.Everyone.Where(one => one.Alive && one.Sort == args[0].Text).Select(Value.Of).ToArray())); //? world:copies
        world.Method("is_clear", (self, args) => self.IsClear(Locate(args[0]), Locate(args[1]))); //? world:is_clear
        world.Method("is_open", (self, args) => self.IsOpen(Locate(args[0]))); //? world:is_open
        world.Method("path", (self, args) => self.Path(Locate(args[0]), Locate(args[1]))); //? world:path
        var agent = library.Expose<HostAgent>();
        agent.Field("name", self => self.Name); //? agent.name
        agent.Field("kind", self => self.Sort); //? agent.kind
        agent.Field("x", self => self.X); //? agent.x agent:claim agent:converse
        agent.Field("y", self => self.Y); //? agent.y agent:claim agent:converse
        agent.Field("speed", self => self.Speed); //? agent.speed
        agent.Method("is", (self, args) => self.Is(args[0].Text) || self.Tags.Contains(args[0].Text)); //? agent:is
        agent.Method("can_see", (self, args) => self.CanSee(Locate(args[0]))); //? agent:can_see
        agent.Method("nearest", (self, args) => Value.Of(self.AllWithin(args[0]["range"].Or(double.MaxValue).Number, args[0]).FirstOrDefault())); //? agent:nearest
        agent.Method("all_within", (self, args) => Value.List(self.AllWithin(args[0].Number, args[1]).Select(Value.Of).ToArray())); //? agent:all_within
        agent.Method("flee", (self, args) => self.BeginMove("flee", args[0], args[1])); //? agent:flee
        agent.Method("cells_to", (self, args) => self.CellsTo(Locate(args[0]))); //? agent:cells_to
        agent.Method("teleport", (self, args) => { var spot = Locate(args[0]); self.X = spot.X; self.Y = spot.Y; }); //? agent:teleport
        agent.Method("remove", (self, args) => { self.Alive = false; self.Brains.ForEach(brain => brain.Leave()); After(0, ticket => Remove(self)); }); //? agent:remove
        agent.Field("moving", self => self.Move != null); //? agent.moving
        agent.Field("alive", self => self.Alive); //? agent.alive agent:talk_to agent:converse
        agent.Field("health", self => self.Health); //? agent.health
        agent.Field("max_health", self => self.MaxHealth); //? agent.max_health
        agent.Method("send", (self, args) => self.Send(args[0].Text, args[1])); //? agent:send
        agent.Method("distance_to", (self, args) => self.DistanceTo(Locate(args[0]))); //? agent:distance_to
        agent.Method("stop", (self, args) => self.Stop()); //? moves
        agent.Method("halt", (self, args) => self.EndMove("MoveFail", "halted")); //? agent:halt
        agent.Method("set_speed", (self, args) => { self.Speed = args[0].Number; }); //? agent:set_speed
        agent.Method("say", (self, args) => self.Say(args[0].ToString())); //? agent:say
        agent.Method("notify_server", (self, args) => self.NotifyServer(args[0].Text, args[1])); //? agent:notify_server
        agent.Method("play", (self, args) => self.Play(args[0].Text, args[1].Or(1).Number)); //? agent:play
        agent.Method("cancel", (self, args) => { timers.RemoveAll(timer => timer.Ticket == library.Ticket); }); //? agent:play
        agent.Method("nearest_item", (self, args) => Items.Where(item => item.Is(args[0].Text)).OrderBy(self.DistanceTo).FirstOrDefault()?.Name); //? agent:nearest_item
        agent.Method("pick_up", (self, args) => self.PickUp(Items.Where(item => item.Is(args[0].Text)).OrderBy(self.DistanceTo).FirstOrDefault())); //? agent:pick_up
        agent.Method("interact", (self, args) => self.Interact(Locate(args[0]))); //? agent:interact
        agent.Method("damage", (self, args) => self.Damage(args[0].Number, args[1].IsNil ? null : (HostAgent)Locate(args[1]))); //? health
        agent.Method("heal", (self, args) => { if (self.Alive) self.Health = Math.Min(self.MaxHealth, self.Health + args[0].Number); }); //? health
        agent.Method("attack", (self, args) => self.Attack((HostAgent)Locate(args[0]), args[1].Number, args[2].Or(1.5).Number)); //? agent:attack
        agent.Method("kills", (self, args) => self.Killed.Count(name => args[0].IsNil || new Spot { Name = name }.Is(args[0].Text))); //? agent:kills
        //? more
    }

    public HostAgent Add(HostAgent agent)
    {
        if (Find(agent.Name) != null) throw new ArgumentException("two agents have one name");
        named[agent.Name] = agent;
        Everyone.Add(agent);
        Library.Add(agent, agent.Name);
        agent.Host = this;
        agent.IsSpawned = Tick > 0;
        return agent;
    }

    /// <summary>Stops its brains, and takes it out of the world.</summary>
    public void Remove(HostAgent agent)
    {
        agent.Alive = false;
        Library.Remove(agent);
        Everyone.Remove(agent);
    }

    public HostAgent Find(string name) => name != null && named.TryGetValue(name, out var agent) && agent.Alive ? agent : null;

    /// <summary>In a pause no time passes. Only an attached editor that has paused the game can still step the brains.</summary>
    public void Update(double dt, bool isPaused = false)
    {
        if (isPaused && !Library.IsPaused) return;
        if (!isPaused)
        {
            double hours = Hour + dt * 24 / DaySeconds;
            Tick++;
            Time += dt;
            Day += (long)(hours / 24);
            Hour = hours % 24;
        }
        Library.Tick(dt);
        if (isPaused) return;
        for (int index = 0; index < timers.Count; index++)
        {
            var timer = timers[index];
            if (timer.Due > Time + 1e-9) continue;
            timers.RemoveAt(index--);
            timer.Act(timer.Ticket);
        }
        foreach (var agent in Everyone) agent.GoOn(dt); //? moves
    }

    /// <summary>The whole game as JSON: the library's save, with the clock and the bodies in it.</summary>
    public string Save() => Library.Save(Value.Table(
        "tick", Tick, "time", Time, "day", Day, "hour", Hour,
        "bodies", Value.List(Everyone.Select(agent => agent.Save()).ToArray()),
        "gone", Value.Table(named.Values.Where(agent => !agent.Alive).SelectMany(agent => new Value[] { agent.Name, true }).ToArray()),
        "taken", Value.Table(Taken.SelectMany(item => new Value[] { item.Name, true }).ToArray())));

    /// <summary>Goes on from what <see cref="Save"/> gave. Set the host up as for a new game first. A save that is refused changes nothing.</summary>
    /// <param name="spawn">Makes an agent of this name who came after the game had begun.</param>
    public void Restore(string save, Func<string, HostAgent> spawn = null)
    {
        var host = Library.Restore(save);
        if (host.IsNil) return;
        Tick = host["tick"].Integer;
        Time = host["time"].Number;
        Day = host["day"].Integer;
        Hour = host["hour"].Number;
        timers.Clear();
        var bodies = host["bodies"].Items.ToDictionary(body => body["name"].Text);
        foreach (var agent in Everyone.ToList())
            if (!bodies.ContainsKey(agent.Name) && (agent.IsSpawned || host["gone"][agent.Name].IsTrue)) Remove(agent);
        foreach (var body in host["bodies"].Items)
        {
            var name = body["name"].Text;
            var agent = Everyone.Find(one => one.Name == name);
            if (agent == null && (body["is_spawned"].IsTrue || named.ContainsKey(name)))
            {
                agent = Add(spawn?.Invoke(name) ?? new HostAgent { Name = name });
                foreach (var tree in body["trees"].Items) agent.Think(tree.Text);
            }
            agent?.Restore(body);
        }
        var all = Items.Concat(Taken).ToList();
        Items.Clear();
        Taken.Clear();
        foreach (var item in all) (host["taken"][item.Name].IsTrue ? Taken : Items).Add(item);
    }

    //? agent:claim agent:converse
    /// <summary>Adds a thing that agents use, such as a bed or a notice. Those for whom it has no place queue.</summary>
    public void PutThing(string name, double x, double y, int places = 1)
    {
        things[name] = new Spot { Name = name, X = x, Y = y };
        Library.Kit.PutThing(name, things[name].Sort, x, y, places);
    }

    //? agent:talk_to agent:converse
    /// <summary>Conversations ask about the player, run their commands for him, and begin when he interacts. Call it once.</summary>
    /// <param name="isReader">A reader's lines wait until he goes on. Any other line shows for 1.5 seconds.</param>
    public void SetPlayer(HostAgent agent, bool isReader = false)
    {
        player = agent.Name;
        agent.Think("std/dialogue"); //? agent:converse
        hasReader = isReader;
        if (isReader) Library.Kit.WaitForReader(player);
    }

    //? agent:talk_to agent:converse
    public bool IsReader(HostAgent agent) => hasReader && agent.Name == player;

    //? agent:talk_to agent:converse
    /// <summary>Shows a conversation to the player if he is in it, and otherwise to the agent who holds it.</summary>
    void Show(Change change)
    {
        if (change.Type == ChangeType.Restored) Everyone.ForEach(agent => agent.SetConversation(null));
        foreach (var name in change.Talkers.Where(named.ContainsKey))
            named[name].SetConversation(change.Type == ChangeType.TalkBegin ? change.Agent : null);
        if (change.Type == ChangeType.Command) Command(change.Text); //? agent:converse
        if (change.Type == ChangeType.Answer) (Find(change.Speaker) ?? Find(change.Agent))?.Say(change.Text);
        if (change.Type != ChangeType.Line && change.Type != ChangeType.Options) return;
        var audience = Find(Find(player)?.TalkHolder == change.Agent ? player : change.Agent);
        Action goOn = () => Library.Kit.GoOn(change.Agent);
        if (change.Type == ChangeType.Line) audience?.ShowLine(change, goOn);
        else audience?.ShowOptions(change, index => Library.Kit.Answer(change.Agent, index + 1), goOn);
    }

    //? agent:converse
    /// <summary>ENGINE: carries out a command of Yarn that is no script, such as "camera wide".</summary>
    public virtual void Command(string text) => Console.WriteLine($"<<{text}>>");

    /// <summary>Acts after so many seconds, with the ticket of the node that is running now.</summary>
    public void After(double seconds, Action<ulong> act) => timers.Add(new Timer { Due = Time + seconds, Ticket = Library.Ticket, Act = act });

    /// <summary>What a name, an agent or a point stands for.</summary>
    public Spot Locate(Value target)
    {
        if (target.Kind != Kind.Text) return target.Object as Spot ?? new Spot { X = target["x"].Or(target[0]).Number, Y = target["y"].Or(target[1]).Number };
        var found = Places.TryGetValue(target.Text, out var place) ? place : named.TryGetValue(target.Text, out var agent) ? agent : null;
        found = found ?? (things.TryGetValue(target.Text, out var thing) ? thing : null); //? agent:claim agent:converse
        found = found ?? Items.Find(item => item.Name == target.Text); //? bag
        return found ?? throw new KeyNotFoundException($"there is no place, agent or thing \"{target}\"");
    }

    //? world:between
    public virtual bool Between(double from, double to) => from <= to ? from <= Hour && Hour < to : from <= Hour || Hour < to;

    //? world:between
    static double HourOf(Value time) => time.Kind != Kind.Text
        ? time.Number
        : time.Text.Split(':').Select((part, index) => double.Parse(part, CultureInfo.InvariantCulture) / Math.Pow(60, index)).Sum();

    //? world:is_open
    /// <summary>ENGINE: whether an agent can stand there.</summary>
    public virtual bool IsOpen(Spot spot) => true;

    //? world:is_clear sight
    /// <summary>ENGINE: whether no wall stands between the two.</summary>
    public virtual bool IsClear(Spot from, Spot to) => true;

    //? world:path
    /// <summary>ENGINE: the points of a way and its length, or nil if there is none.</summary>
    public virtual Value Path(Spot from, Spot to) => Value.Several(Value.List(from.Point, to.Point), from.DistanceTo(to));

}

public class HostAgent : Spot
{
    public class Motion { public string Method; public Spot Target; public Value Options; public ulong Ticket; } //? moves agent.moving
    public Motion Move; //? moves agent.moving
    public double Speed = 3; //? moves agent.speed agent:set_speed
    public double Health = 100, MaxHealth = 100; //? health agent.health agent.max_health
    public readonly List<string> Tags = new List<string>(); //? agent:is agent:nearest agent:all_within
    public double Sight = 8; //? sight
    public Host Host;
    public bool IsTalking;
    /// <summary>It was added after the first update.</summary>
    public bool IsSpawned;
    public readonly List<Brain> Brains = new List<Brain>();
    readonly List<string> trees = new List<string>();

    /// <summary>What a save holds of its body. Add your own fields here.</summary>
    public virtual Value Save() => Value.Table(
        "speed", Speed, //? moves agent.speed agent:set_speed
        "health", Health, //? health agent.health agent.max_health
        "killed", Value.List(Killed.Select(name => (Value)name).ToArray()), //? health
        "name", Name, "x", X, "y", Y, "alive", Alive, "is_spawned", IsSpawned, "trees", Value.List(trees.Select(tree => (Value)tree).ToArray()));

    public virtual void Restore(Value body)
    {
        X = body["x"].Number;
        Y = body["y"].Number;
        Alive = body["alive"].IsTrue;
        IsSpawned = body["is_spawned"].IsTrue;
        Move = null; //? moves agent.moving
        Speed = body["speed"].Or(Speed).Number; //? moves agent.speed agent:set_speed
        Health = body["health"].Or(Health).Number; //? health agent.health agent.max_health
        Killed.Clear(); //? health
        Killed.AddRange(body["killed"].Items.Select(name => name.Text)); //? health
        if (!Alive) Host.After(0, ticket => Host.Remove(this));
    }

    /// <summary>Starts one more brain, with a seed of its own and the blackboard of the others.</summary>
    public Brain Think(string tree, string args = null, string save = null)
    {
        for (int index = Brains.Count - 1; index >= 0; index--)
        {
            if (!Brains[index].IsStopped) continue;
            Brains.RemoveAt(index);
            trees.RemoveAt(index);
        }
        Brains.Add(Host.Library.Spawn(tree, this, Name, Host, args, save));
        trees.Add(tree);
        return Brains[Brains.Count - 1];
    }

    /// <summary>With a ticket, only the node that it came from hears the event.</summary>
    public virtual void Send(string name, Value data = default(Value), ulong ticket = 0)
    {
        foreach (var brain in Brains) brain.Send(name, data, ticket);
    }

    //? sight
    /// <summary>ENGINE: here it sees all round.</summary>
    public virtual bool CanSee(Spot target) => DistanceTo(target) <= Sight && Host.IsClear(this, target);

    //? agent:nearest agent:all_within
    /// <summary>ENGINE: the others in range, nearest first. Here a relation is taken for a tag, and a filter is left out.</summary>
    public virtual IEnumerable<HostAgent> AllWithin(double range, Value options)
    {
        var word = options.Kind == Kind.Text ? options : options["tag"].Or(options["relation"]);
        return Host.Everyone
            .Where(other => other != this && other.Alive && DistanceTo(other) <= range)
            .Where(other => word.IsNil || other.Is(word.Text) || other.Tags.Contains(word.Text))
            .Where(other => !options["visible"].IsTrue || CanSee(other))
            .OrderBy(other => DistanceTo(other));
    }

    //? moves
    /// <summary>ENGINE: moves the body on for one frame. Here it goes straight through anything.</summary>
    /// <returns>True once it has arrived, false if it never can, and null while it is on its way.</returns>
    public virtual bool? Advance(Motion move, double dt)
    {
        double gap = DistanceTo(move.Target), left = gap - move.Options["near"].Or(0).Number, way = 1;
        if (move.Method == "flee") { left = move.Options["far"].Or(8).Number - gap; way = -1; } //? agent:flee
        if (move.Method == "face" || left <= 0) return true;
        if (gap == 0) return false; //? agent:flee
        double step = Math.Min(left, Speed * dt);
        X += (move.Target.X - X) / gap * step * way;
        Y += (move.Target.Y - Y) / gap * step * way;
        return step == left ? true : (bool?)null;
    }

    //? moves
    /// <summary>A body has one move at a time, which belongs to the node that began it.</summary>
    public void BeginMove(string method, Value target, Value options)
    {
        var move = new Motion { Method = method, Target = Host.Locate(target), Options = options, Ticket = Host.Library.Ticket };
        if (Move != null && Move.Ticket != move.Ticket) EndMove("MoveFail", "replaced");
        Move = move;
    }

    //? moves
    /// <summary>A move that the game began has no ticket, and no node is told of its end.</summary>
    public void EndMove(string name, string reason = null)
    {
        if (Move != null && Move.Ticket != 0) Send(name, reason == null ? Value.Nil : Value.Table("reason", reason), Move.Ticket);
        Move = null;
    }

    //? moves
    public void GoOn(double dt)
    {
        if (Move != null && !Move.Target.Alive) EndMove("MoveFail", "gone");
        bool? hasArrived = Move == null || IsTalking ? null : Advance(Move, dt);
        if (hasArrived == true) EndMove("MoveFinish");
        if (hasArrived == false) EndMove("MoveFail", "no path");
    }

    //? moves
    public void Stop()
    {
        if (Move?.Ticket == Host.Library.Ticket) Move = null;
    }

    //? agent:say agent:talk_to agent:converse
    /// <summary>ENGINE: shows a speech bubble.</summary>
    public virtual void Say(string text) => Console.WriteLine($"{Name}: {text}");

    //? agent:notify_server
    /// <summary>ENGINE: tells the server.</summary>
    public virtual void NotifyServer(string message, Value data) => Console.WriteLine($"{Name} tells the server {message}");

    //? agent:play
    /// <summary>ENGINE: plays an animation.</summary>
    public virtual void Play(string name, double seconds) => Host.After(seconds, ticket => Send("AnimationFinish", Value.Table("name", name), ticket));

    //? agent:talk_to agent:converse
    /// <summary>The agent whose node holds the conversation that this one is in. It stands still meanwhile.</summary>
    public string TalkHolder { get; private set; }
    public void SetConversation(string holder)
    {
        if (IsTalking && holder == null) HideDialogue();
        IsTalking = holder != null;
        TalkHolder = holder;
    }

    //? agent:talk_to agent:converse
    /// <summary>ENGINE: shows a line, again after a restore or a change of language. Here it is a bubble, and a reader goes on at once.</summary>
    /// <param name="line">It has an Id for its voice file, Speaker, Name, Text, Tags and ["markup"].</param>
    /// <param name="goOn">To be called when the line has been read.</param>
    public virtual void ShowLine(Change line, Action goOn)
    {
        (Host.Find(line.Speaker) ?? this).Say(line.Text);
        if (Host.IsReader(this)) goOn();
    }

    //? agent:talk_to agent:converse
    /// <summary>ENGINE: shows Options, and greys out those that are not Available. Here those are left out.</summary>
    /// <param name="answer">Picks one, counted from 0. It gives false for one that is not available.</param>
    /// <param name="goOn">To be called if none is available.</param>
    public virtual void ShowOptions(Change change, Func<int, bool> answer, Action goOn)
    {
        var open = Enumerable.Range(0, change.Options.Length).Where(index => change.Available[index]).ToList();
        if (open.Count == 0) goOn();
        else Offer(open.Select(index => change.Options[index]).ToList(), choice => answer(open[choice]));
    }

    //? agent:talk_to agent:converse
    /// <summary>ENGINE: hides the line and the options, since its conversation has let it go.</summary>
    public virtual void HideDialogue() { }

    //? agent:talk_to agent:converse
    /// <summary>ENGINE: lets the player pick an answer, counted from 0. Here it is always the first.</summary>
    public virtual void Offer(IReadOnlyList<string> choices, Action<int> answer) => answer(0);

    //? agent:pick_up agent:interact Interact
    public bool PickUp(Spot item)
    {
        if (item == null || !Alive || DistanceTo(item) > 1.6 || !Host.Items.Remove(item)) return false;
        Host.Taken.Add(item);
        Host.Library.Kit.AddItem(Name, item.Sort);
        Send("PickedUp", Value.Table("item", item.Sort, "count", 1, "thing", item.Name));
        return true;
    }

    //? agent:interact Interact
    /// <summary>Call it too when the player talks to an agent or uses a thing.</summary>
    public bool Interact(Spot target)
    {
        if (!Alive || IsTalking || DistanceTo(target) > 1.6) return false;
        var data = Value.Table("by", Name, "with", target.Name, "kind", target.Sort);
        Send("Interact", data);
        (target as HostAgent)?.Send("Interact", data);
        PickUp(target);
        return true;
    }

    //? health
    public readonly List<string> Killed = new List<string>();
    public void Damage(double amount, HostAgent by)
    {
        if (!Alive) return;
        Health = Math.Max(0, Health - amount);
        Alive = Health > 0;
        Send("Damaged", Value.Table("amount", amount, "by", by?.Name, "health", Health));
        if (Alive) return;
        foreach (var brain in Brains) brain.Die();
        Send("Died", Value.Table("by", by?.Name));
        EndMove("MoveFail", "died"); //? moves
        // It stays for one more update, so that its brains can hear of this.
        long diedIn = Host.Tick;
        Action<ulong> leave = null;
        leave = ticket => { if (Host.Tick > diedIn) Host.Remove(this); else Host.After(1e-9, leave); };
        Host.After(0, leave);
        by?.Killed.Add(Name);
        by?.Send("Killed", Value.Table("name", Name, "kind", Sort));
    }

    //? agent:attack
    /// <summary>Nil if the victim is out of range, or either of the two is dead.</summary>
    public Value Attack(HostAgent victim, double damage, double range)
    {
        if (!Alive || DistanceTo(victim) > range) return Value.Nil;
        victim.Damage(damage, this);
        return true;
    }

}
