// Workload W2 through the C# package, with the guards as C# objects. It gets the bundle on standard input and the
// number of guards as its argument. Each line "play" makes it play 200 ticks, and any other ends it.

using System;
using System.Linq;
using Pleach;

class Guard
{
    public Brain Brain;
    public string Seen;
    public bool Moving;
    public int Walks, Calls, Rounds;

    static void Main(string[] arguments)
    {
        using (var library = new Library(Console.ReadLine()))
        {
            library.OnMessage = (topic, text) => { throw new Exception(text); };
            library.Expose<Guard>()
                .Field("moving", self => self.Moving)
                .Method("can_see", (self, args) => self.Seen == args[0].Text)
                .Method("move_to", (self, args) => { self.Moving = true; self.Walks++; })
                .Method("follow_route", (self, args) => { self.Moving = true; self.Rounds++; })
                .Method("stop", (self, args) => { self.Moving = false; })
                .Method("say", (self, args) => { self.Calls++; });
            var guards = Enumerable.Range(0, int.Parse(arguments[0])).Select(number => new Guard()).ToArray();
            for (int index = 0; index < guards.Length; index++) guards[index].Brain = library.Spawn("guard", guards[index], "guard" + index);
            var random = new Random(1);
            var order = Enumerable.Range(0, guards.Length).OrderBy(index => random.Next()).ToArray();
            while (Console.ReadLine() == "play")
            {
                for (int tick = 0; tick < 200; tick++)
                    foreach (int index in order) guards[index].Tick(tick - 1 - index % 40);
                Console.WriteLine("played");
            }
            Console.WriteLine(guards.All(guard => guard.Walks == 4 && guard.Calls == 2 && guard.Rounds == 5 && guard.Moving));
        }
    }

    void Tick(int age)
    {
        if (age == 0) Brain.Send("Alarm");
        if (age == 20 || age == 130) Brain.Send("MoveFinish");
        if (age == 110 || age == 145) Seen = age == 110 ? "thief" : null;
        Brain.Tick(0.05);
    }
}
