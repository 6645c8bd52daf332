//! Budgeted calls through Lua's C API.
//!
//! The safe API cannot count allocation for each call, nor re-arm the hook so that `pcall` cannot
//! outlive a budget. `cargo bench` shows what the raw calls gain over it.
//!
//! Scripts run on one worker thread of the Lua state. Between calls its stack holds exactly the
//! store, the message handler and the closure whose upvalues are `agent`, `bb` and the rest.
//! A game's function can get hold of that thread, and later reset or resume it with safe code. So the
//! stack is looked at before each use, and a worker that was disturbed is replaced.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_int, c_void};
use std::ptr;
use std::rc::Rc;

use mlua::ffi::{self, lua_Debug, lua_State};
use mlua::{Function, Lua, Table, Thread};

use super::layout::RawValue;
use super::lines::{self, Tracer};
use super::stack::Stack;
use super::upvalue::RawUpvalue;
use crate::locale::CLocale;
use crate::runtime::report::Status;
use crate::runtime::sandbox::meter::{Budget, Meter};
use crate::runtime::sandbox::store::{Slot, Store};
use crate::runtime::sandbox::values::{Arg, Plain, Reply};

pub(super) const STORE: c_int = 1;
pub(super) const HANDLER: c_int = 2;
pub(super) const CONTEXT: c_int = 3;
/// Instructions between calls of the hook. The allocator cannot tell which coroutine is running, so each of those
/// has to look for itself whether a budget is spent.
const NEVER: c_int = 0;
const COROUTINE_STEP: c_int = 10;
/// Larger than Lua's stack can be. Only such blocks are refused: a smaller one is granted and the
/// next instruction fails, which can say its line.
const HUGE_BLOCK: usize = 20 << 20;
/// Loading makes little garbage, so the collector waits for so much.
const FIRST_COLLECTION_KILOBYTES: c_int = 512;
const MOST_ARGUMENTS: usize = 8;
/// The identity of a value that is not known by its address.
pub(super) const UNKNOWN: usize = usize::MAX;

/// A call that did not return. Its error value is in [`Slot::RESULT`].
pub struct Unwound {
    pub spent: Option<Budget>,
    /// The innermost script on the stack, and its line.
    pub place: Option<(String, u32)>,
}

/// What the allocator and the hook need. They find it as the allocator's user data.
struct HookData {
    meter: Rc<Meter>,
    worker: Cell<*mut lua_State>,
    /// A call is under way, even if the meter looks away from it.
    is_busy: Cell<bool>,
    /// The thread is in the "C" locale for a whole batch of calls.
    keeps_locale: Cell<bool>,
    place: RefCell<Option<(String, u32)>>,
    /// While there is one, the hook is also called for every line.
    tracer: RefCell<Option<(Rc<dyn Tracer>, mlua::WeakLua)>>,
    inner: ffi::lua_Alloc,
    inner_data: *mut c_void,
}

pub struct Vm {
    watch: Rc<HookData>,
    /// The addresses of the interned words "running", "success" and "failure".
    words: [*const c_void; 3],
    /// For each name of `Binding`, the identity of what it now means, or [`UNKNOWN`].
    pub(super) bound: [Cell<usize>; 5],
    /// Those of `context`, which keeps them alive.
    pub(super) upvalues: [*const RawUpvalue; 5],
    /// Keeps the worker alive.
    thread: RefCell<Thread>,
    store: Table,
    pub(super) store_address: *const c_void,
    /// Returns what the names of `Binding` mean.
    pub context: Function,
    /// A thread that never runs, and that no other code can reach. Its stack is like the worker's.
    pub(super) desk: *mut lua_State,
    _desk_thread: Thread,
    pub(super) lua: Lua,
}

/// A function to be called with one number.
#[derive(Clone, Copy)]
pub struct Call {
    pub source: u32,
    pub function: Slot,
    pub number: f64,
}

/// A thread whose stack is as the module's comment says.
fn new_worker(lua: &Lua, store: &Table, context: &Function) -> mlua::Result<Thread> {
    let thread = lua.create_thread(context.clone())?;
    let worker = thread.state();
    // SAFETY: `worker` is a new thread that `thread` keeps alive. `exec_raw` leaves its two
    // arguments on `state`, from where they move to the worker.
    unsafe {
        lua.exec_raw::<()>((store, context), |state| {
            ffi::lua_settop(worker, 0);
            ffi::lua_xmove(state, worker, 2);
            ffi::lua_pushcfunction(worker, note_error);
            ffi::lua_insert(worker, HANDLER);
            ffi::luaL_checkstack(worker, 2 * MOST_ARGUMENTS as c_int, ptr::null());
        })?;
    }
    Ok(thread)
}

impl Vm {
    /// `context` must be a Lua function whose upvalues are those of `Binding`, in order.
    pub fn new(
        lua: &Lua,
        meter: Rc<Meter>,
        store: &Store,
        context: Function,
    ) -> mlua::Result<Self> {
        // Any limit makes mlua guard each of its own allocations, since one may now be refused.
        lua.set_memory_limit(usize::MAX)?;
        let thread = new_worker(lua, &store.table, &context)?;
        let worker = thread.state();
        let desk_thread = new_worker(lua, &store.table, &context)?;
        // SAFETY: `thread` keeps the worker alive, and its stack is put back after each push.
        // The allocator's user data lives until `drop` puts the first allocator back.
        unsafe {
            let words = [Status::Running, Status::Success, Status::Failure].map(|status| {
                ffi::lua_rawgeti(worker, STORE, Slot::status(status).0.into());
                let address = ffi::lua_topointer(worker, -1);
                ffi::lua_settop(worker, CONTEXT);
                address
            });
            let mut inner_data = ptr::null_mut();
            let inner = ffi::lua_getallocf(worker, &mut inner_data);
            meter.moved((0, 0), (0, lua.used_memory()));
            let watch = Rc::new(HookData {
                meter,
                worker: Cell::new(worker),
                is_busy: Cell::new(false),
                keeps_locale: Cell::new(false),
                place: RefCell::new(None),
                tracer: RefCell::new(None),
                inner,
                inner_data,
            });
            ffi::lua_setallocf(worker, allocate, Rc::as_ptr(&watch).cast_mut().cast());
            arm(worker, NEVER);
            ffi::lua_gc(worker, ffi::LUA_GCSTEP, -FIRST_COLLECTION_KILOBYTES);
            Ok(Self {
                watch,
                words,
                bound: [UNKNOWN; 5].map(Cell::new),
                upvalues: [1, 2, 3, 4, 5]
                    .map(|number| ffi::lua_upvalueid(worker, CONTEXT, number).cast_const().cast()),
                thread: thread.into(),
                store: store.table.clone(),
                store_address: store.table.to_pointer(),
                context,
                desk: desk_thread.state(),
                _desk_thread: desk_thread,
                lua: lua.clone(),
            })
        }
    }

    /// The worker, whose stack is as the module's comment says.
    #[inline]
    pub(super) fn idle_worker(&self) -> *mut lua_State {
        assert!(!self.is_busy(), "the sandbox was entered from inside a script's call");
        let worker = self.watch.worker.get();
        // SAFETY: the thread is alive, and runs no Lua now.
        let stack = unsafe { Stack::of(worker) };
        // No other code has the store, so none can have put it there.
        let is_intact = stack.len() == CONTEXT
            && stack.is_sound()
            && stack.get(STORE).is_table_at(self.store_address);
        if is_intact { worker } else { self.replace_worker() }
    }

    #[cold]
    fn replace_worker(&self) -> *mut lua_State {
        let thread = new_worker(&self.lua, &self.store, &self.context);
        let thread = thread.expect("outside a budget, making a thread cannot fail");
        let worker = thread.state();
        self.watch.worker.set(worker);
        self.thread.replace(thread);
        // SAFETY: the thread is alive.
        unsafe { arm(worker, NEVER) };
        worker
    }

    /// Whether a script is running, or waits at a line.
    #[inline]
    pub fn is_busy(&self) -> bool {
        self.watch.is_busy.get()
    }

    /// Calls a function under fresh budgets. With `keep`, its result goes to [`Slot::RESULT`].
    /// If it does not return, [`take_unwound`](Self::take_unwound) says why.
    #[inline(always)]
    pub fn call(&self, source: u32, function: Slot, args: &[Arg], keep: bool) -> Option<Reply> {
        let worker = self.idle_worker();
        let locale = (!self.watch.keeps_locale.get()).then(CLocale::enter);
        // SAFETY: the worker is idle, and every error is caught by `lua_pcall`.
        unsafe {
            self.begin_call(worker, source, function, args);
            let status = ffi::lua_pcall(worker, args.len() as c_int, ffi::LUA_MULTRET, HANDLER);
            drop(locale);
            self.end_call(worker, status, keep)
        }
    }

    /// Pushes the function and its arguments, and starts the budgets.
    ///
    /// # Safety
    /// `worker` is the idle worker.
    #[inline(always)]
    pub(super) unsafe fn begin_call(
        &self,
        worker: *mut lua_State,
        source: u32,
        function: Slot,
        args: &[Arg],
    ) {
        assert!(args.len() <= MOST_ARGUMENTS && source != 0);
        // SAFETY: the stack has room for the function and its arguments, and no push allocates.
        unsafe {
            let stack = Stack::of(worker);
            stack.push(self.value_or_nil(function));
            for arg in args {
                match *arg {
                    Arg::Slot(slot) => stack.push(self.value_or_nil(slot)),
                    Arg::Number(number) => stack.push(RawValue::of(Plain::Number(number))),
                }
            }
        }
        self.watch.meter.begin(source);
        self.watch.is_busy.set(true);
    }

    /// Ends the budgets, and puts the stack back.
    ///
    /// # Safety
    /// The worker's stack holds what the call has left there: its results, or its error.
    #[inline(always)]
    pub(super) unsafe fn end_call(
        &self,
        worker: *mut lua_State,
        status: c_int,
        keep: bool,
    ) -> Option<Reply> {
        const FIRST: c_int = CONTEXT + 1;
        self.watch.is_busy.set(false);
        let has_returned = self.watch.meter.end() && status == ffi::LUA_OK;
        // SAFETY: the stack has room for one value above the context. The store has the result's slot, or else
        // the allocation is outside a call, where none is refused.
        unsafe {
            let stack = Stack::of(worker);
            // Most hooks return nothing.
            if has_returned && !keep && stack.len() == CONTEXT {
                return Some(Reply::Nil);
            }
            let reply = match stack.get(FIRST).plain() {
                Plain::Nil => Reply::Nil,
                Plain::Boolean(false) => Reply::False,
                Plain::Boolean(true) => Reply::True,
                Plain::Object(address) => {
                    let word = self.words.iter().position(|word| word.addr() == address);
                    word.map_or(Reply::Other, |index| {
                        [Reply::Running, Reply::Success, Reply::Failure][index]
                    })
                }
                Plain::Integer(_) | Plain::Number(_) => Reply::Other,
            };
            if keep || reply == Reply::Other || !has_returned {
                ffi::lua_settop(worker, FIRST);
                ffi::lua_rawseti(worker, STORE, Slot::RESULT.0.into());
            } else {
                stack.truncate(CONTEXT);
            }
            if !has_returned {
                arm(worker, NEVER);
            }
            has_returned.then_some(reply)
        }
    }

    /// Runs `work` in the "C" locale, so that the calls in it need not each change to that.
    pub fn in_c_locale<T>(&self, work: impl FnOnce() -> T) -> T {
        struct Keeping<'a>(&'a Cell<bool>, bool);
        impl Drop for Keeping<'_> {
            fn drop(&mut self) {
                self.0.set(self.1);
            }
        }
        let _locale = CLocale::enter();
        let _keeping = Keeping(&self.watch.keeps_locale, self.watch.keeps_locale.replace(true));
        work()
    }

    pub fn take_unwound(&self) -> Unwound {
        Unwound { spent: self.watch.meter.take_spent(), place: self.watch.place.take() }
    }

    pub fn has_tracer(&self) -> bool {
        self.watch.tracer.borrow().is_some()
    }

    pub fn set_tracer(&self, tracer: Option<Rc<dyn Tracer>>) {
        self.watch.tracer.replace(tracer.map(|tracer| (tracer, self.lua.weak())));
        // SAFETY: the worker lives as long as `self`.
        unsafe { arm(self.idle_worker(), NEVER) };
    }
}

impl Drop for Vm {
    fn drop(&mut self) {
        // SAFETY: the state is alive until the fields drop. Every block came from `inner`.
        unsafe {
            ffi::lua_setallocf(self.watch.worker.get(), self.watch.inner, self.watch.inner_data)
        };
    }
}

/// A Lua function that puts the coroutine that calls it under the budget.
pub fn coroutine_armer(lua: &Lua) -> mlua::Result<Function> {
    unsafe extern "C-unwind" fn arm_caller(state: *mut lua_State) -> c_int {
        // SAFETY: Lua passes the running thread.
        unsafe { arm(state, COROUTINE_STEP) };
        0
    }
    // SAFETY: the function touches no stack and raises no error.
    unsafe { lua.create_c_function(arm_caller) }
}

/// # Safety
/// `state` is a live thread. Lua allows this call at any moment, even inside its allocator.
unsafe fn arm(state: *mut lua_State, step: c_int) {
    // SAFETY: as the caller promises.
    unsafe {
        let traced = watch_of(state).is_some_and(|watch| watch.tracer.borrow().is_some());
        let lines = if traced { ffi::LUA_MASKLINE } else { 0 };
        let counts = if step == NEVER { 0 } else { ffi::LUA_MASKCOUNT };
        ffi::lua_sethook(state, Some(hook), counts | lines, step);
    }
}

/// # Safety
/// `state` is a live thread, and the result is not kept beyond the present call from Lua.
unsafe fn watch_of<'a>(state: *mut lua_State) -> Option<&'a HookData> {
    let mut data = ptr::null_mut();
    // SAFETY: while the allocator is ours, its user data is a live `HookData`.
    unsafe {
        let ours =
            ptr::fn_addr_eq(ffi::lua_getallocf(state, &mut data), allocate as ffi::lua_Alloc);
        ours.then(|| &*data.cast::<HookData>())
    }
}

/// Remembers the innermost script on the stack, unless this call has a place already.
///
/// # Safety
/// `state` is a live thread whose stack is not being moved.
unsafe fn note_place(watch: &HookData, state: *mut lua_State) {
    const DEEPEST: c_int = 50;
    let mut place = watch.place.borrow_mut();
    // SAFETY: a zeroed record is valid to fill, and "Sl" allocates nothing and gives C strings.
    unsafe {
        let mut frame: lua_Debug = std::mem::zeroed();
        let mut level = 0;
        while place.is_none() && level < DEEPEST && ffi::lua_getstack(state, level, &mut frame) != 0
        {
            ffi::lua_getinfo(state, c"Sl".as_ptr(), &mut frame);
            if let [b'@', script @ ..] = CStr::from_ptr(frame.source).to_bytes() {
                *place = Some((
                    String::from_utf8_lossy(script).into_owned(),
                    frame.currentline.max(1) as u32,
                ));
            }
            level += 1;
        }
    }
}

unsafe extern "C-unwind" fn note_error(state: *mut lua_State) -> c_int {
    // SAFETY: Lua passes the running thread. The error stays on the stack as the result.
    unsafe {
        if let Some(watch) = watch_of(state) {
            note_place(watch, state);
        }
    }
    1
}

unsafe extern "C-unwind" fn hook(state: *mut lua_State, event: *mut lua_Debug) {
    // SAFETY: Lua passes the running thread, with room on its stack. `lua_error` jumps over this
    // frame, which by then holds nothing that needs dropping.
    unsafe {
        let Some(watch) = watch_of(state) else { return };
        if (*event).event == ffi::LUA_HOOKLINE {
            let tracer = watch.tracer.borrow().clone();
            if let Some((tracer, lua)) = tracer {
                lines::trace(&*tracer, &lua, &watch.meter, state, event);
            }
        } else {
            charge(state, 0);
        }
    }
}

/// Bills steps to the call, and raises an error once any of its budgets is spent.
///
/// # Safety
/// `state` is the running thread, with room on its stack. The frames up to Lua's hold nothing that needs dropping.
pub(super) unsafe fn charge(state: *mut lua_State, steps: i64) {
    // SAFETY: as the caller promises.
    unsafe {
        if let Some(watch) = watch_of(state).filter(|watch| watch.meter.charge(steps)) {
            note_place(watch, state);
            // From now on every instruction fails, so catching the error gains nothing.
            arm(state, 1);
            arm(watch.worker.get(), 1);
            ffi::lua_pushstring(state, c"budget spent".as_ptr());
            ffi::lua_error(state);
        }
    }
}

unsafe extern "C" fn allocate(
    data: *mut c_void,
    block: *mut c_void,
    old: usize,
    new: usize,
) -> *mut c_void {
    // SAFETY: `data` is the `HookData` given to `lua_setallocf`, and the rest goes to the allocator
    // that made the block. A huge block is not the stack, so the stack can be read meanwhile.
    unsafe {
        let watch = &*data.cast::<HookData>();
        let size = if block.is_null() { 0 } else { old };
        if new > size && watch.meter.request(new - size) {
            arm(watch.worker.get(), 1);
            if new > HUGE_BLOCK {
                note_place(watch, watch.worker.get());
                return ptr::null_mut();
            }
        }
        let moved = (watch.inner)(watch.inner_data, block, old, new);
        if new == 0 || !moved.is_null() {
            watch.meter.moved((block as usize, size), (moved as usize, new));
        }
        moved
    }
}
