//! Reads the bytecode that Lua 5.4 dumps. `lundump.c` and `lopcodes.h` in Lua's source define it.

/// The bytes before the main function: the signature, the sizes of types, and a count of upvalues.
const HEADER_BYTES: usize = 32;

/// The operations that Pleach looks for. `R` is a register, `K` a constant and `U` an upvalue.
pub mod op {
    pub const LOAD_INTEGER: u8 = 1;
    /// The last of the operations from [`LOAD_INTEGER`] on, which all put a literal in `R[a]`.
    pub const LOAD_NIL: u8 = 8;
    /// `R[a] = U[b]`
    pub const GET_UPVALUE: u8 = 9;
    /// `U[b] = R[a]`
    pub const SET_UPVALUE: u8 = 10;
    /// `R[a] = U[b][K[c]]`
    pub const GET_UPVALUE_FIELD: u8 = 11;
    /// `U[a][K[b]] = R[c]`
    pub const SET_UPVALUE_FIELD: u8 = 15;
    /// `R[a][K[b]] = R[c]`
    pub const SET_FIELD: u8 = 18;
    /// `R[a] = {}`
    pub const NEW_TABLE: u8 = 19;
    pub const JUMP: u8 = 56;
    /// Fills the list `R[a]` from the registers after it.
    pub const SET_LIST: u8 = 78;
    /// More bits for the instruction before it.
    pub const EXTRA_ARGUMENT: u8 = 82;
}

#[derive(Clone, Copy)]
pub struct LuaInstruction {
    pub op: u8,
    pub a: u8,
    pub b: u8,
    pub c: u8,
    /// For an operation that stores `R[c]`: it stores `K[c]` instead.
    pub stores_constant: bool,
    pub line: u32,
}

/// One compiled function.
pub struct Prototype<'a> {
    pub code: Vec<LuaInstruction>,
    /// Where its first instruction stands in the dump.
    code_offset: usize,
    /// Empty for those that are not strings.
    pub constants: Vec<&'a [u8]>,
    pub upvalues: Vec<&'a [u8]>,
    /// Each local's name, and the first instruction in its scope.
    pub locals: Vec<(&'a [u8], usize)>,
    /// The functions that are written inside it.
    pub inner: Vec<Prototype<'a>>,
}

impl<'a> Prototype<'a> {
    /// The first function that is written in a chunk. The dump must have its names and lines.
    pub fn first_in(dump: &'a [u8]) -> Option<Self> {
        DumpReader { dump, offset: HEADER_BYTES }.function()?.inner.into_iter().next()
    }

    /// The instruction that makes the table which the one at `store` stores, if the source has a constructor there.
    pub fn constructor_of(&self, store: usize) -> Option<usize> {
        let LuaInstruction { c: register, stores_constant, .. } = self.code[store];
        let start = self.code[..store]
            .iter()
            .rposition(|made| made.op == op::NEW_TABLE && made.a == register)?;
        // `local t = {}; x = t` has the same instructions as `x = {}`.
        let is_in_local = self.locals.iter().any(|(_, from)| (start + 1..=store).contains(from));
        let is_earlier_statement =
            self.code[start..store].iter().any(|step| step.op == op::SET_UPVALUE_FIELD);
        (!stores_constant && !is_in_local && !is_earlier_statement).then_some(start)
    }

    /// A copy of the dump in which the instruction at `from` is a jump to the later one at `to`.
    pub fn with_jump(&self, dump: &[u8], from: usize, to: usize) -> Vec<u8> {
        const NO_DISTANCE: u32 = (1 << 24) - 1;
        let jump = u32::from(op::JUMP) | (NO_DISTANCE + (to - from - 1) as u32) << 7;
        let mut patched = dump.to_vec();
        patched[self.code_offset + 4 * from..][..4].copy_from_slice(&jump.to_ne_bytes());
        patched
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
        self.bytes(count * item_bytes)
    }

    fn constant(&mut self) -> Option<&'a [u8]> {
        match self.bytes(1)?[0] & 0xf {
            3 => self.bytes(8).map(|_number| &[][..]),
            4 => self.string(),
            _ => Some(&[]),
        }
    }

    fn local(&mut self) -> Option<(&'a [u8], usize)> {
        let name = self.string()?;
        let scope_start = self.number()?;
        let _scope_end = self.number()?;
        Some((name, scope_start))
    }

    fn function(&mut self) -> Option<Prototype<'a>> {
        let _source = self.string()?;
        let mut line = self.number()? as u32;
        let _last_line = self.number()?;
        let _parameters_and_stack_size = self.bytes(3)?;
        let words = self.array(4)?;
        let code_offset = self.offset - words.len();
        let constants = self.list(Self::constant)?;
        let _upvalue_origins = self.array(3)?;
        let inner = self.list(Self::function)?;
        let line_steps = self.array(1)?;
        let mut absolute_lines = self
            .list(|reader| reader.number().and_then(|_instruction| reader.number()))?
            .into_iter();
        let locals = self.list(Self::local)?;
        let upvalues = self.list(Self::string)?;

        let mut code = Vec::with_capacity(line_steps.len());
        for (word, step) in words.as_chunks().0.iter().zip(line_steps) {
            line = match *step as i8 {
                i8::MIN => absolute_lines.next()? as u32,
                step => line.wrapping_add_signed(step.into()),
            };
            let word = u32::from_ne_bytes(*word);
            code.push(LuaInstruction {
                op: word as u8 & 0x7f,
                a: (word >> 7) as u8,
                b: (word >> 16) as u8,
                c: (word >> 24) as u8,
                stores_constant: word & 1 << 15 != 0,
                line,
            });
        }
        Some(Prototype { code, code_offset, constants, upvalues, locals, inner })
    }
}
