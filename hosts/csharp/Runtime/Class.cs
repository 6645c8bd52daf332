using System;
using System.Collections.Generic;

namespace Pleach
{
    unsafe delegate void MethodCall(object self, Native.Value* args, Library library);

    sealed class Member
    {
        // Get and Call also give the script their results.
        public Action<object, Library> Get;
        public Action<object, Value> Set;
        public MethodCall Call;
    }

    /// <summary>What scripts see of one of the game's classes, and of those that derive from it.</summary>
    public sealed unsafe class Class<T> where T : class
    {
        readonly Classes classes;

        internal Class(Classes classes) { this.classes = classes; }

        /// <summary>Without <paramref name="set"/>, scripts can only read it.</summary>
        public Class<T> Field(string name, Func<T, Value> get, Action<T, Value> set = null)
        {
            var member = new Member { Get = (self, library) => get((T)self).Answer(library) };
            if (set != null) member.Set = (self, value) => set((T)self, value);
            return Add(name, member);
        }

        /// <summary>The method gets the object, and a list of the script's arguments.</summary>
        public Class<T> Method(string name, Func<T, Value, Value> call) => Add(name, new Member
        {
            Call = (self, raw, library) =>
            {
                var args = default(Value);
                args.Fill(raw, library);
                call((T)self, args).Answer(library);
            },
        });

        public Class<T> Method(string name, Action<T, Value> call) => Method(name, (self, args) => { call(self, args); return Value.Nil; });

        Class<T> Add(string name, Member member)
        {
            classes.Add(typeof(T), name, member);
            return this;
        }
    }

    sealed unsafe class Classes
    {
        readonly Dictionary<Type, Dictionary<string, Member>> declared = new Dictionary<Type, Dictionary<string, Member>>();
        // A name keeps its address, so no text is made in order to look it up again.
        readonly Dictionary<Type, Dictionary<long, Member>> found = new Dictionary<Type, Dictionary<long, Member>>();
        // Agents of one class mostly ask for the same thing, one after another.
        Type lastType;
        byte* lastName;
        Member lastMember;

        public void Add(Type type, string name, Member member)
        {
            if (!declared.ContainsKey(type)) declared[type] = new Dictionary<string, Member>();
            declared[type][name] = member;
            found.Clear();
            lastType = null;
        }

        /// <summary>Null if there is none.</summary>
        public Member Find(Type type, byte* name)
        {
            if (!ReferenceEquals(type, lastType) || name != lastName)
            {
                lastMember = Search(type, name);
                lastType = type;
                lastName = name;
            }
            return lastMember;
        }

        Member Search(Type type, byte* name)
        {
            if (!found.TryGetValue(type, out var known)) found[type] = known = new Dictionary<long, Member>();
            if (known.TryGetValue((long)name, out var member)) return member;
            for (; type != null && member == null; type = type.BaseType)
                if (declared.TryGetValue(type, out var members)) members.TryGetValue(Native.Read(name), out member);
            return known[(long)name] = member;
        }
    }
}
