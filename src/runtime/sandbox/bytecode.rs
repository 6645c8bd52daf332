//! Reads and writes the bytecode that Lua 5.4 dumps. `lundump.c` and `lopcodes.h` in Lua's source define it.

/// The bytes of the signature and of the sizes of types. A count of the main function's upvalues follows.
const HEADER_BYTES: usize = 31;
/// A jump's distance is stored with this added.
const NO_DISTANCE: i32 = (1 << 24) - 1;
/// Lua gives a line by its step from the one before, and at least once in so many instructions in full.
const MOST_LINE_STEPS: usize = 128;

/// The operations that Pleach looks for. `R` is a register, `K` a constant and `U` an upvalue.
pub mod op {
    pub const MOVE: u8 = 0;
    pub const LOAD_INTEGER: u8 = 1;
    /// `R[a] = K[wide]`
    pub const LOAD_CONSTANT: u8 = 3;
    /// The last of the operations from [`LOAD_INTEGER`] on, which all put a literal in `R[a]`.
    pub const LOAD_NIL: u8 = 8;
    /// `R[a] = U[b]`
    pub const GET_UPVALUE: u8 = 9;
    /// `U[b] = R[a]`
    pub const SET_UPVALUE: u8 = 10;
    /// `R[a] = U[b][K[c]]`
    pub const GET_UPVALUE_FIELD: u8 = 11;
    /// `R[a] = R[b][R[c]]`
    pub const GET_ITEM: u8 = 12;
    /// `R[a] = R[b][K[c]]`
    pub const GET_FIELD: u8 = 14;
    /// `U[a][K[b]] = R[c]`
    pub const SET_UPVALUE_FIELD: u8 = 15;
    /// `R[a][K[b]] = R[c]`
    pub const SET_FIELD: u8 = 18;
    /// `R[a] = {}`
    pub const NEW_TABLE: u8 = 19;
    /// `R[a + 1] = R[b]`, and `R[a] = R[b][K[c]]`
    pub const GET_METHOD: u8 = 20;
    /// `R[a] = R[b] + c`, where `c` is signed.
    pub const ADD_IMMEDIATE: u8 = 21;
    /// One of these three follows each arithmetic operation, which skips it unless a metamethod is needed.
    pub const METAMETHOD: u8 = 46;
    pub const METAMETHOD_IMMEDIATE: u8 = 47;
    pub const METAMETHOD_CONSTANT: u8 = 48;
    pub const LENGTH: u8 = 52;
    pub const JUMP: u8 = 56;
    /// Takes the jump that follows if `R[a] > b` comes out as the flag says, where `b` is signed.
    pub const GREATER_IMMEDIATE: u8 = 64;
    /// Calls `R[a]` with `b - 1` arguments for `c - 1` results. A 0 stands for any number.
    pub const CALL: u8 = 68;
    pub const TAIL_CALL: u8 = 69;
    /// The last of the three operations after [`TAIL_CALL`], which all return.
    pub const RETURN_ONE: u8 = 72;
    /// These four jump by their wide operand: the ends of loops backwards, and their beginnings forwards.
    pub const FOR_END: u8 = 73;
    pub const FOR_BEGIN: u8 = 74;
    pub const FOR_IN_BEGIN: u8 = 75;
    pub const FOR_IN_END: u8 = 77;
    /// Fills the list `R[a]` from the registers after it.
    pub const SET_LIST: u8 = 78;
    /// Puts the inner function number `wide` in `R[a]`.
    pub const CLOSURE: u8 = 79;
    /// The first instruction of a function that takes `...`.
    pub const TAKE_VARARGS: u8 = 81;
    /// More bits for the instruction before it.
    pub const EXTRA_ARGUMENT: u8 = 82;
}

#[derive(Clone, Copy, Default)]
pub struct LuaInstruction {
    pub op: u8,
    pub a: u8,
    pub b: u8,
    pub c: u8,
    /// For an operation that stores `R[c]`: it stores `K[c]` instead. For a test: the outcome that jumps.
    pub flag: bool,
    pub line: u32,
}

impl LuaInstruction {
    fn from_word(word: u32, line: u32) -> Self {
        Self {
            op: word as u8 & 0x7f,
            a: (word >> 7) as u8,
            flag: word & 1 << 15 != 0,
            b: (word >> 16) as u8,
            c: (word >> 24) as u8,
            line,
        }
    }

    fn word(self) -> u32 {
        u32::from(self.op) | u32::from(self.a) << 7 | self.wide() << 15
    }

    /// The flag, `b` and `c` as one operand.
    pub fn wide(self) -> u32 {
        u32::from(self.flag) | u32::from(self.b) << 1 | u32::from(self.c) << 9
    }

    pub fn jump(distance: i32, line: u32) -> Self {
        Self::from_word(u32::from(op::JUMP) | ((NO_DISTANCE + distance) as u32) << 7, line)
    }

    /// How far it may jump, from the instruction after it.
    pub fn distance(self) -> Option<i32> {
        match self.op {
            op::JUMP => Some((self.word() >> 7) as i32 - NO_DISTANCE),
            op::FOR_BEGIN => Some(self.wide() as i32 + 1),
            op::FOR_IN_BEGIN => Some(self.wide() as i32),
            op::FOR_END | op::FOR_IN_END => Some(-(self.wide() as i32)),
            _ => None,
        }
    }

    /// The same jump over another distance. None if it cannot go so far.
    pub fn with_distance(self, distance: i32) -> Option<Self> {
        let wide = match self.op {
            op::JUMP => {
                return (distance.abs() < NO_DISTANCE).then(|| Self::jump(distance, self.line));
            }
            op::FOR_BEGIN => distance - 1,
            _ => distance.abs(),
        };
        let word = u32::from(self.op) | u32::from(self.a) << 7 | (wide as u32) << 15;
        (0..1 << 17).contains(&wide).then(|| Self::from_word(word, self.line))
    }
}

pub struct Local<'a> {
    pub name: &'a [u8],
    /// The first instruction in its scope, and the first after that.
    pub scope: [usize; 2],
}

/// One compiled function.
pub struct Prototype<'a> {
    /// Its chunk's name, its first and last lines, and its parameters, as they were dumped.
    heading: &'a [u8],
    first_line: u32,
    pub registers: u8,
    pub code: Vec<LuaInstruction>,
    /// False in a stripped dump, which has no names either.
    pub has_lines: bool,
    /// Empty for those that are not strings.
    pub constants: Vec<&'a [u8]>,
    dumped_constants: &'a [u8],
    /// For each upvalue: 1 if it is a local of the function round this one and 0 if an upvalue, which one, and its kind.
    pub upvalue_origins: Vec<[u8; 3]>,
    pub upvalues: Vec<&'a [u8]>,
    pub locals: Vec<Local<'a>>,
    /// The functions that are written inside it.
    pub inner: Vec<Prototype<'a>>,
    /// No Lua can get hold of it, so only the runtime calls it. A dump does not say this.
    pub is_entry: bool,
}

impl<'a> Prototype<'a> {
    /// The main function of a chunk.
    pub fn read(dump: &'a [u8]) -> Option<Self> {
        DumpReader { dump, offset: HEADER_BYTES + 1 }.function()
    }

    /// The first function that is written in a chunk.
    pub fn first_in(dump: &'a [u8]) -> Option<Self> {
        Self::read(dump)?.inner.into_iter().next()
    }

    /// The instruction that makes the table which the one at `store` stores, if the source has a constructor there.
    pub fn constructor_of(&self, store: usize) -> Option<usize> {
        let LuaInstruction { c: register, flag: stores_constant, .. } = self.code[store];
        let start = self.code[..store]
            .iter()
            .rposition(|made| made.op == op::NEW_TABLE && made.a == register)?;
        // `local t = {}; x = t` has the same instructions as `x = {}`.
        let is_in_local =
            self.locals.iter().any(|local| (start + 1..=store).contains(&local.scope[0]));
        let is_earlier_statement =
            self.code[start..store].iter().any(|step| step.op == op::SET_UPVALUE_FIELD);
        (!stores_constant && !is_in_local && !is_earlier_statement).then_some(start)
    }

    /// A dump of this main function, in place of the one that it was read from.
    pub fn write(&self, read_from: &[u8]) -> Vec<u8> {
        let mut writer = DumpWriter(read_from[..HEADER_BYTES].to_vec());
        writer.0.push(self.upvalue_origins.len() as u8);
        writer.function(self);
        writer.0
    }
}

/// Each method gives none if the dump ends too soon.
struct DumpReader<'a> {
    dump: &'a [u8],
    offset: usize,
}

impl<'a> DumpReader<'a> {
    fn bytes(&mut self, count: usize) -> Option<&'a [u8]> {
        let bytes = self.dump.get(self.offset..)?.get(..count)?;
        self.offset += count;
        Some(bytes)
    }

    /// Seven bits to a byte, highest first. The last byte has its top bit set.
    fn number(&mut self) -> Option<usize> {
        let mut number = 0;
        loop {
            let byte = self.bytes(1)?[0];
            number = number << 7 | usize::from(byte & 0x7f);
            if byte >= 0x80 {
                return Some(number);
            }
        }
    }

    fn string(&mut self) -> Option<&'a [u8]> {
        let length = self.number()?.saturating_sub(1);
        self.bytes(length)
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number()?).map(|_| item(self)).collect()
    }

    /// The bytes of a list whose items have this size.
    fn array(&mut self, item_bytes: usize) -> Option<&'a [u8]> {
        let count = self.number()?;
        self.bytes(count.checked_mul(item_bytes)?)
    }

    fn constant(&mut self) -> Option<&'a [u8]> {
        match self.bytes(1)?[0] & 0xf {
            3 => self.bytes(8).map(|_number| &[][..]),
            4 => self.string(),
            _ => Some(&[]),
        }
    }

    fn local(&mut self) -> Option<Local<'a>> {
        Some(Local { name: self.string()?, scope: [self.number()?, self.number()?] })
    }

    fn function(&mut self) -> Option<Prototype<'a>> {
        let start = self.offset;
        let _source = self.string()?;
        let first_line = self.number()? as u32;
        let _last_line = self.number()?;
        let _parameters = self.bytes(2)?;
        let heading = &self.dump[start..self.offset];
        let registers = self.bytes(1)?[0];
        let words = self.array(4)?;
        let start = self.offset;
        let constants = self.list(Self::constant)?;
        let dumped_constants = &self.dump[start..self.offset];
        let upvalue_origins = self.array(3)?.as_chunks().0.to_vec();
        let inner = self.list(Self::function)?;
        let line_steps = self.array(1)?;
        let mut absolute_lines = self
            .list(|reader| reader.number().and_then(|_instruction| reader.number()))?
            .into_iter();
        let locals = self.list(Self::local)?;
        let upvalues = self.list(Self::string)?;

        let mut line = first_line;
        let mut code = Vec::with_capacity(words.len() / 4);
        for (index, word) in words.as_chunks().0.iter().enumerate() {
            line = match line_steps.get(index).map_or(0, |step| *step as i8) {
                i8::MIN => absolute_lines.next()? as u32,
                step => line.wrapping_add_signed(step.into()),
            };
            code.push(LuaInstruction::from_word(u32::from_ne_bytes(*word), line));
        }
        Some(Prototype {
            heading,
            first_line,
            registers,
            code,
            has_lines: !line_steps.is_empty(),
            constants,
            dumped_constants,
            upvalue_origins,
            upvalues,
            locals,
            inner,
            is_entry: false,
        })
    }
}

struct DumpWriter(Vec<u8>);

impl DumpWriter {
    fn number(&mut self, number: usize) {
        for group in (1..=number.checked_ilog2().unwrap_or(0) / 7).rev() {
            self.0.push((number >> (7 * group)) as u8 & 0x7f);
        }
        self.0.push(number as u8 | 0x80);
    }

    fn string(&mut self, text: &[u8]) {
        self.number(text.len() + 1);
        self.0.extend(text);
    }

    fn list<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, &T)) {
        self.number(items.len());
        for item in items {
            write(self, item);
        }
    }

    /// As `savelineinfo` in Lua's `lcode.c`.
    fn lines(&mut self, first_line: u32, code: &[LuaInstruction]) {
        let mut absolute_lines = Vec::new();
        let mut line = first_line;
        let mut steps_in_a_row = 0;
        self.number(code.len());
        for (index, instruction) in code.iter().enumerate() {
            let step = i64::from(instruction.line) - i64::from(line);
            line = instruction.line;
            if step.abs() > i8::MAX.into() || steps_in_a_row == MOST_LINE_STEPS {
                absolute_lines.push((index, line));
                self.0.push(i8::MIN as u8);
                steps_in_a_row = 1;
            } else {
                self.0.push(step as u8);
                steps_in_a_row += 1;
            }
        }
        self.list(&absolute_lines, |writer, (index, line)| {
            writer.number(*index);
            writer.number(*line as usize);
        });
    }

    fn function(&mut self, function: &Prototype) {
        self.0.extend(function.heading);
        self.0.push(function.registers);
        self.list(&function.code, |writer, step| writer.0.extend(step.word().to_ne_bytes()));
        self.0.extend(function.dumped_constants);
        self.list(&function.upvalue_origins, |writer, origin| writer.0.extend(origin));
        self.list(&function.inner, Self::function);
        self.lines(function.first_line, if function.has_lines { &function.code } else { &[] });
        self.list(&function.locals, |writer, local| {
            writer.string(local.name);
            writer.number(local.scope[0]);
            writer.number(local.scope[1]);
        });
        self.list(&function.upvalues, |writer, name| writer.string(name));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dump_that_is_read_and_written_stays_the_same() {
        let lua = mlua::Lua::new();
        let far_apart = format!("local a = 1{}return a", "\n".repeat(300));
        for source in [include_str!("stdlib.lua"), include_str!("loader.lua"), &far_apart] {
            for is_stripped in [false, true] {
                let dump = lua.load(source).into_function().unwrap().dump(is_stripped);
                let written = Prototype::read(&dump).unwrap().write(&dump);
                assert!(
                    lua.load(&written).into_function().unwrap().dump(true) == {
                        lua.load(&dump).into_function().unwrap().dump(true)
                    }
                );
                let lines = |dump| {
                    Vec::from_iter(Prototype::read(dump).unwrap().code.iter().map(|step| step.line))
                };
                assert_eq!(lines(&written), lines(&dump));
            }
        }
    }
}
