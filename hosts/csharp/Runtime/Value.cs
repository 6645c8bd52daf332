using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Runtime.CompilerServices;

namespace Pleach
{
    public enum Kind : uint { Nil, Boolean, Integer, Number, Text, Object, List, Table }

    /// <summary>A value of Lua's. Numbers, booleans and texts become one by themselves.</summary>
    public struct Value
    {
        public static readonly Value Nil = default(Value);
        static readonly Value[] None = new Value[0];

        public Kind Kind { get; private set; }
        long integer;
        double number;
        // A text, an object, a list's values, or a table's keys and values in turns.
        object reference;
        bool isSeveral;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static implicit operator Value(bool flag) => new Value { Kind = Kind.Boolean, integer = flag ? 1 : 0 };
        public static implicit operator Value(long whole) => new Value { Kind = Kind.Integer, integer = whole, number = whole };
        public static implicit operator Value(double number) => new Value { Kind = Kind.Number, number = number };
        public static implicit operator Value(string text) => Holding(Kind.Text, text);

        static Value Holding(Kind kind, object reference) => reference == null ? Nil : new Value { Kind = kind, reference = reference };

        /// <summary>An object that the library knows, or nil for null and for a Unity object that has been destroyed.</summary>
        public static Value Of(object target) => Library.IsDestroyed(target) ? Nil : Holding(Kind.Object, target);
        public static Value List(params Value[] items) => Holding(Kind.List, items);
        /// <summary>Keys and values in turns: <c>Value.Table("x", 1, "y", 2)</c>.</summary>
        public static Value Table(params Value[] keysAndValues) => Holding(Kind.Table, keysAndValues);
        /// <summary>What a method returns in order to give a script more than one result.</summary>
        public static Value Several(params Value[] results) => new Value { Kind = Kind.List, reference = results, isSeveral = true };

        public bool IsNil => Kind == Kind.Nil;
        /// <summary>As in Lua, all is true but nil and false.</summary>
        public bool IsTrue => Kind == Kind.Boolean ? integer != 0 : !IsNil;
        public double Number => Kind == Kind.Integer || Kind == Kind.Number ? number : throw Mismatch("number");
        public long Integer => Kind == Kind.Integer ? integer : Number % 1 == 0 ? (long)number : throw Mismatch("whole number");
        public string Text => Kind == Kind.Text || IsNil ? (string)reference : throw Mismatch("text");
        /// <summary>The game's object, or null if it is none.</summary>
        public object Object => Kind == Kind.Object ? reference : null;
        public Value Or(Value usual) => IsNil ? usual : this;

        Value[] Parts(Kind kind) => Kind == kind ? (Value[])reference : None;
        /// <summary>A list's values. Anything else has none.</summary>
        public IReadOnlyList<Value> Items => Parts(Kind.List);
        /// <summary>A table's keys. Anything else has none.</summary>
        public IEnumerable<Value> Keys => Parts(Kind.Table).Where((part, index) => index % 2 == 0);

        /// <summary>A list's value, counted from 0; or nil.</summary>
        public Value this[int index]
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get
            {
                var items = Parts(Kind.List);
                return (uint)index < (uint)items.Length ? items[index] : Nil;
            }
        }

        /// <summary>A table's field, or nil.</summary>
        public Value this[string key]
        {
            get
            {
                var parts = Parts(Kind.Table);
                for (int index = 0; index + 1 < parts.Length; index += 2)
                    if (parts[index].Kind == Kind.Text && parts[index].Text == key) return parts[index + 1];
                return Nil;
            }
        }

        Exception Mismatch(string wanted) => new InvalidCastException($"a {wanted} was expected, and not {this}");

        public override string ToString()
        {
            switch (Kind)
            {
                case Kind.Nil: return "nil";
                case Kind.Boolean: return IsTrue ? "true" : "false";
                case Kind.Integer: return integer.ToString(CultureInfo.InvariantCulture);
                case Kind.Number: return number.ToString(CultureInfo.InvariantCulture);
                case Kind.List:
                case Kind.Table: return "{" + string.Join(", ", Parts(Kind)) + "}";
                default: return reference.ToString();
            }
        }

        internal static unsafe Value Read(Native.Value* raw, Library library)
        {
            var value = Nil;
            value.Fill(raw, library);
            return value;
        }

        /// <summary>Makes a nil the same as the library's value. Values are filled in place, since Mono is slow to copy one.</summary>
        internal unsafe void Fill(Native.Value* raw, Library library)
        {
            Kind = raw->kind;
            switch (raw->kind)
            {
                case Kind.Text:
                    reference = library.Texts.Read(raw->text);
                    break;
                case Kind.Object:
                    this = Of(library.ObjectOf((ulong)raw->integer));
                    break;
                case Kind.List:
                case Kind.Table:
                    var items = raw->count == 0 ? None : new Value[raw->count];
                    for (int index = 0; index < items.Length; index++) items[index].Fill(raw->items + index, library);
                    reference = items;
                    break;
                default:
                    integer = raw->integer;
                    number = raw->number;
                    break;
            }
        }

        internal unsafe Native.Value Write(Scratch scratch, Library library, int levels = 64)
        {
            if (levels == 0) throw new PleachException("data is past the limit of 64 levels");
            var raw = new Native.Value { kind = Kind, integer = integer, number = number };
            if (Kind == Kind.Text) raw.text = scratch.Text(Text);
            if (Kind == Kind.Object) raw.integer = (long)library.IdOf(reference);
            if (Kind != Kind.List && Kind != Kind.Table) return raw;
            var parts = Parts(Kind);
            raw.count = (uint)parts.Length;
            raw.items = (Native.Value*)scratch.Take(parts.Length * sizeof(Native.Value) + 1);
            for (int index = 0; index < parts.Length; index++) raw.items[index] = parts[index].Write(scratch, library, levels - 1);
            return raw;
        }

        /// <summary>Gives it to the script whose call is running.</summary>
        internal unsafe void Answer(Library library)
        {
            if (isSeveral)
            {
                foreach (var result in Parts(Kind.List)) result.Answer(library);
                return;
            }
            var raw = new Native.Value { kind = Kind, integer = integer, number = number };
            if (reference == null)
            {
                Native.pleach_answer(&raw);
                return;
            }
            using (var scratch = Scratch.Open())
            {
                raw = Write(scratch, library);
                Native.pleach_answer(&raw);
            }
        }
    }
}
