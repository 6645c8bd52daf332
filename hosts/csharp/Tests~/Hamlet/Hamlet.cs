// Plays the hamlet's first quest on the starter host, across a save and a change of language. The argument is the export's folder.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Pleach;

class Villager : HostAgent
{
    public override void Say(string text) { }
}

class Reader : Villager
{
    public readonly List<string> Seen = new List<string>();
    public string[] Options;
    public Func<int, bool> Answer;
    public Action ReadOn;

    public override void ShowLine(Change line, Action goOn)
    {
        Seen.Add($"{line.Id} {line.Name}: {line.Text}");
        ReadOn = goOn;
    }

    public override void ShowOptions(Change change, Func<int, bool> answer, Action goOn)
    {
        Seen.Add(string.Join("|", change.Options.Select((text, index) => change.Available[index] ? text : $"({text})")));
        Options = change.Options;
        Answer = answer;
    }
}

static class Hamlet
{
    static readonly Reader Hero = new Reader { Name = "hero" };
    static Host host;

    static void Check(bool holds, string words)
    {
        if (!holds) throw new Exception($"{words}\n{string.Join("\n", Hero.Seen)}");
    }

    static void Run(bool readsOn = true)
    {
        for (int tick = 0; tick < 40; tick++)
        {
            var readOn = readsOn ? Hero.ReadOn : null;
            if (readsOn) Hero.ReadOn = null;
            readOn?.Invoke();
            host.Update(0.1);
        }
    }

    static void Visit(string name, bool readsOn = true)
    {
        Check(Hero.Interact(host.Locate(name)), "no interaction with " + name);
        Run(readsOn);
    }

    static void Pick(string words)
    {
        Check(Hero.Answer(Array.IndexOf(Hero.Options, words)), "not available: " + words);
        Run();
    }

    static void Sees(string words) => Check(Hero.Seen.Last() == words, "the last words are not: " + words);

    static void Main(string[] arguments)
    {
        using (var library = new Library(File.ReadAllText(Path.Combine(arguments[0], "bundle.json"))))
        {
            var messages = new List<string>();
            library.OnMessage = (topic, text) => messages.Add(text);
            host = new Host(library);
            host.PutThing("notice", 0, 0);
            host.Add(new Villager { Name = "baker" });
            host.Add(new Villager { Name = "miller" });
            host.Add(Hero).Think("hamlet/flour");
            host.SetPlayer(Hero, isReader: true);
            Run();

            Visit("notice", readsOn: false);
            Sees("line:8vy4mezf : No flour, no feast. Ask at the bakery.");
            Check(Hero.IsTalking, "the line has not waited for its reader");
            Run();
            Visit("baker");
            Sees("Do you need a hand?|Who is the miller?|(A loaf, please. (5 gold))|Goodbye.");
            Check(!Hero.Answer(2), "a greyed option was picked");
            Pick("Do you need a hand?");
            Pick("I will get your flour.");
            Pick("Goodbye.");
            library.Kit.AddItem("hero", "gold", 5);
            Visit("miller");
            Pick("Marta needs flour.");
            host.Restore(host.Save());
            library.Kit.Language = "fr";
            Run();
            Pick("Voici cinq pièces d'or.");
            Sees("line:gqb1044c Meunier: Avec plaisir.");
            Visit("baker");
            Pick("À propos de cette farine.");
            Check(library.Kit.Journal("hero").Single().Stage == "Marta s'est remise à faire du pain.", "the quest is not done");
            Check(library.Kit.Carries("hero", "gold") == 3 && messages.Count == 0, string.Join("\n", messages));
        }
        Console.WriteLine("ok: the hamlet");
    }
}
