//! The calls for the kit, and for the save of a whole game.

use std::cell::RefCell;
use std::ffi::{c_char, c_void};
use std::mem::ManuallyDrop;

use pleach::mlua::{MultiValue, Value};
use pleach::{Change, GameSave};

use crate::Outcome;
use crate::game::{call_back, with_game, with_kit};
use crate::value::{Arena, PleachValue, out, slice, text};

/// The types of the kit's changes. The manual lists the fields of each.
pub const PLEACH_ITEM: u32 = 0;
pub const PLEACH_QUEST: u32 = 1;
pub const PLEACH_OBJECTIVE: u32 = 2;
pub const PLEACH_CLAIM: u32 = 3;
pub const PLEACH_RELEASE: u32 = 4;
pub const PLEACH_TALK_BEGIN: u32 = 5;
pub const PLEACH_LINE: u32 = 6;
pub const PLEACH_OPTIONS: u32 = 7;
pub const PLEACH_ANSWERED: u32 = 8;
pub const PLEACH_TALK_END: u32 = 9;
pub const PLEACH_RESTORED: u32 = 10;
pub const PLEACH_LANGUAGE: u32 = 11;
pub const PLEACH_BARK: u32 = 12;
pub const PLEACH_COMMAND: u32 = 13;

thread_local! {
    /// What pleach_kit has given back last. It has no destructor, so that a game's exit handlers can still call that.
    static GIVEN: ManuallyDrop<RefCell<Option<Arena>>> = const { ManuallyDrop::new(RefCell::new(None)) };
}

pub(crate) fn free_given() {
    GIVEN.with(|given| given.take());
}

fn type_of(change: &Change) -> Option<u32> {
    Some(match change {
        Change::Item { .. } => PLEACH_ITEM,
        Change::Quest { .. } => PLEACH_QUEST,
        Change::Objective { .. } => PLEACH_OBJECTIVE,
        Change::Claim { .. } => PLEACH_CLAIM,
        Change::Release { .. } => PLEACH_RELEASE,
        Change::TalkBegin { .. } => PLEACH_TALK_BEGIN,
        Change::Line { .. } => PLEACH_LINE,
        Change::Options { .. } => PLEACH_OPTIONS,
        Change::Answer { .. } => PLEACH_ANSWERED,
        Change::TalkEnd { .. } => PLEACH_TALK_END,
        Change::Restored => PLEACH_RESTORED,
        Change::Language { .. } => PLEACH_LANGUAGE,
        Change::Bark { .. } => PLEACH_BARK,
        Change::Command { .. } => PLEACH_COMMAND,
        _ => return None,
    })
}

/// Makes one of the game's objects known as the agent of this name, before it has a brain or though it never gets one.
/// The kit and the save of a whole game go by that name, until pleach_forget.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pleach_add(library: u64, object: u64, name: *const c_char) -> bool {
    with_game(library, |game| {
        game.ensure_no_world()?;
        // SAFETY: The header says what the pointer must be. So it does for each one below.
        let name = unsafe { text(name, "the name") }?;
        Ok(game.library.add(&game.bridge.object(object)?, name)?)
    })
}

/// Gives places away and moves conversations on. Call it once a frame if you tick brains one by one; pleach_tick with
/// brain 0 does it by itself.
#[unsafe(no_mangle)]
pub extern "C" fn pleach_update(library: u64, dt: f64) -> bool {
    with_game(library, |game| {
        game.ensure_no_world()?;
        Ok(game.library.update(dt)?)
    })
}

/// From now on, words are shown in this language of the bundle's. With null, they are shown as they were written.
/// A callback may call this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pleach_set_language(library: u64, language: *const c_char) -> bool {
    with_kit(library, |kit, _| {
        // SAFETY: See `pleach_add`.
        let language = (!language.is_null()).then(|| unsafe { text(language, "the language") });
        Ok(kit.set_language(language.transpose()?)?)
    })
}

/// Calls a method that the manual lists for the kit, such as items, journal, add_item, put_thing or answer. Agents go by
/// their names. `result` may be null. A callback may call this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pleach_kit(
    library: u64,
    method: *const c_char,
    args: *const PleachValue,
    count: usize,
    result: Option<&mut PleachValue>,
) -> bool {
    with_kit(library, |kit, bridge| {
        // SAFETY: See `pleach_add`.
        let (method, args): (_, Outcome<MultiValue>) = unsafe {
            let args = slice(args, count, "the args")?.iter().map(|arg| bridge.to_lua(Some(arg)));
            (text(method, "the method's name")?, args.collect())
        };
        let value: Value = kit.call(method, args?)?;
        if let Some(result) = result {
            let mut arena = Arena::default();
            *result = bridge.to_c(&value, &mut arena)?;
            GIVEN.with(|given| given.replace(Some(arena)));
        }
        Ok(())
    })
}

/// From now on `listener` is told of each change of the kit as it happens, with the host's `user`. `type` is one of
/// PLEACH_ITEM to PLEACH_COMMAND, and `change` is a table of its fields. A null listener ends that.
#[unsafe(no_mangle)]
pub extern "C" fn pleach_on_change(
    library: u64,
    listener: Option<
        unsafe extern "C" fn(user: *mut c_void, r#type: u32, change: *const PleachValue),
    >,
) -> bool {
    with_game(library, |game| {
        let user = game.bridge.host.user;
        game.library.on_change(move |change| {
            let mut arena = Arena::default();
            let fields = serde_json::to_value(change).ok().map(|data| arena.data(&data));
            if let (Some(listener), Some(of), Some(fields)) = (listener, type_of(change), fields) {
                // SAFETY: The game has given this function for this, and the arena outlives the call.
                call_back(|| unsafe { listener(user, of, &fields) });
            }
        });
        Ok(())
    })
}

/// The whole game as JSON: every brain under its agent's name, the shared blackboard and the kit, and of a world all the
/// rest. `own` is plain data that the game adds, such as where its bodies stand. It may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pleach_save_game(
    library: u64,
    own: Option<&PleachValue>,
    json: Option<&mut *const c_char>,
) -> bool {
    with_game(library, |game| {
        // SAFETY: See `pleach_add`.
        let own = game.bridge.to_data(&unsafe { game.bridge.to_lua(own) }?)?;
        let save = match &game.world {
            Some(world) => world.save(),
            None => game.library.save(),
        };
        *out(json)? = game.given.text(&save?.with_host_data(own).to_json())?;
        Ok(())
    })
}

/// Goes on from what pleach_save_game gave. Each brain takes up what the save holds for its agent's name and its tree,
/// now or when it is spawned. `own`, which may be null, becomes what the game had added. A save that is refused changes
/// nothing. For a world there is pleach_restore_world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pleach_restore_game(
    library: u64,
    json: *const c_char,
    own: Option<&mut PleachValue>,
) -> bool {
    with_game(library, |game| {
        if game.world.is_some() {
            return Err("a world is restored by pleach_restore_world, which makes a new one".into());
        }
        // SAFETY: See `pleach_add`.
        let save = GameSave::from_json(unsafe { text(json, "the save") }?)?;
        game.library.restore(&save)?;
        *own.unwrap_or(&mut PleachValue::default()) = game.given.data(save.host_data());
        Ok(())
    })
}
