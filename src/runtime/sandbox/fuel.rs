//! Makes compiled Lua count its own work. Lua's hook could count it too, but doubles the time of every instruction.
//!
//! A *checkpoint* is put at the start of each function that Lua can call, at the start of each round of a loop, and now
//! and then in long code. It takes steps from the upvalue `fuel`, which all functions share. When none are left it
//! calls the upvalue `refuel`, which bills them to the meter and gives more. A checkpoint takes only the steps that are
//! sure to follow it, so a script is never charged for more than it has done.

use super::bytecode::{LuaInstruction, Prototype, op};

/// The last two upvalues of every function. No script can write such names.
pub const UPVALUES: [&str; 2] = ["(fuel)", "(refuel)"];
/// Instructions after which long code gets another checkpoint.
const LONGEST_STRETCH: usize = 64;
const CHECKPOINT_LENGTH: usize = 8;
/// A signed operand is stored with this added.
const ZERO: u8 = 127;
/// The number of `__sub` among Lua's metamethods.
const SUBTRACTION: u8 = 7;

/// Adds the checkpoints to a chunk's main function, and to all inside it. None if one has no room for them.
pub fn add_checkpoints(main: &mut Prototype) -> Option<()> {
    meter(main, 0)
}

/// `outer_fuel` is the place of `fuel` among the upvalues of the function round this one.
fn meter(function: &mut Prototype, outer_fuel: u8) -> Option<()> {
    let fuel = u8::try_from(function.upvalue_origins.len() + 2).ok()? - 2;
    if function.upvalues.len() == function.upvalue_origins.len() {
        function.upvalues.extend(UPVALUES.map(str::as_bytes));
    }
    function.upvalue_origins.extend([[0, outer_fuel, 0], [0, outer_fuel + 1, 0]]);
    let register = function.registers;
    function.registers = register.checked_add(1)?;

    let old = std::mem::take(&mut function.code);
    let has_checkpoint = places(&old, function.is_entry)?;
    // Where each old instruction has gone, or else the checkpoint before it.
    let mut moved = Vec::with_capacity(old.len() + 1);
    for (index, instruction) in old.iter().enumerate() {
        moved.push(function.code.len());
        if has_checkpoint[index] {
            let steps = sure_steps(&old[index..], &has_checkpoint[index..]);
            function.code.extend(checkpoint(register, fuel, steps, instruction.line));
        }
        function.code.push(*instruction);
    }
    moved.push(function.code.len());

    let itself = |index: usize| moved[index + 1] - 1;
    for (index, jump) in old.iter().enumerate() {
        let Some(distance) = jump.distance() else { continue };
        let target = target_of(index, distance, &old)?;
        // Lua takes for granted that this jump lands on the call of the iterator.
        let target = if jump.op == op::FOR_IN_BEGIN { itself(target) } else { moved[target] };
        function.code[itself(index)] =
            jump.with_distance(target as i32 - itself(index) as i32 - 1)?;
    }
    for end in function.locals.iter_mut().flat_map(|local| &mut local.scope) {
        *end = *moved.get(*end)?;
    }
    function.inner.iter_mut().try_for_each(|inner| meter(inner, fuel))
}

fn target_of(index: usize, distance: i32, code: &[LuaInstruction]) -> Option<usize> {
    (index + 1).checked_add_signed(distance as isize).filter(|target| *target < code.len())
}

/// For each instruction, whether a checkpoint goes before it.
fn places(code: &[LuaInstruction], is_entry: bool) -> Option<Vec<bool>> {
    let mut places = vec![false; code.len()];
    *places.get_mut(usize::from(code.first()?.op == op::TAKE_VARARGS))? = !is_entry;
    for (index, instruction) in code.iter().enumerate() {
        if let Some(distance) = instruction.distance().filter(|distance| *distance < 0) {
            places[target_of(index, distance, code)?] = true;
        }
    }
    let mut last = 0;
    for index in 1..code.len() {
        places[index] |= index - last >= LONGEST_STRETCH && stands_alone(code[index - 1]);
        if places[index] {
            last = index;
        }
    }
    Some(places)
}

/// True only of instructions that do not look at the one after them, or leave values on the stack for it.
fn stands_alone(instruction: LuaInstruction) -> bool {
    match instruction.op {
        op::CALL => instruction.c != 0,
        op::MOVE | op::GET_UPVALUE..=op::SET_FIELD => true,
        op::METAMETHOD..=op::METAMETHOD_CONSTANT => true,
        _ => false,
    }
}

/// The instructions that are run from here up to the first jump, return or further checkpoint.
fn sure_steps(code: &[LuaInstruction], has_checkpoint: &[bool]) -> u8 {
    let mut steps = 0;
    for (index, instruction) in code.iter().enumerate().take(LONGEST_STRETCH) {
        if index > 0 && has_checkpoint[index] {
            break;
        }
        let is_skipped = (op::METAMETHOD..=op::METAMETHOD_CONSTANT).contains(&instruction.op);
        steps += u8::from(!is_skipped);
        if instruction.distance().is_some()
            || (op::TAIL_CALL..=op::RETURN_ONE).contains(&instruction.op)
        {
            break;
        }
    }
    steps.max(1)
}

/// `local left = fuel - steps; if left <= 0 then left = refuel() end; fuel = left`
fn checkpoint(register: u8, fuel: u8, steps: u8, line: u32) -> [LuaInstruction; CHECKPOINT_LENGTH] {
    let step = |op, b, c| LuaInstruction { op, a: register, b, c, flag: false, line };
    [
        step(op::GET_UPVALUE, fuel, 0),
        step(op::ADD_IMMEDIATE, register, ZERO - steps),
        step(op::METAMETHOD_IMMEDIATE, ZERO + steps, SUBTRACTION),
        LuaInstruction { flag: true, ..step(op::GREATER_IMMEDIATE, ZERO, 0) },
        LuaInstruction::jump(2, line),
        step(op::GET_UPVALUE, fuel + 1, 0),
        step(op::CALL, 1, 2),
        step(op::SET_UPVALUE, fuel, 0),
    ]
}
