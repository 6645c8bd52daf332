//! What scripts reach of the brain that is running, and of the game's log.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;

use mlua::Value;

use super::raw::handles::Name;
use super::store::{Held, Slot, Store};
use super::values::Arg;
use crate::chance::{Choice, Random};
use crate::runtime::protocol::format::Step;
use crate::runtime::report::Message;

/// The event that tells an agent of his own death.
pub const DIED: &str = "Died";

/// An event that waits for a brain's tick.
pub struct QueuedEvent {
    /// Its name, then its data.
    pub values: Held,
    /// The one run of a node that it is for.
    pub run: Option<u64>,
}

impl QueuedEvent {
    pub fn new(store: &Rc<Store>, name: &str, data: Value, run: Option<u64>) -> Self {
        let values = store.adopt(store.reserve(2), 2);
        store.set(values.slot, Name(name));
        store.set(values.slot.plus(1), data);
        Self { values, run }
    }
}

type MessageListener = Box<dyn FnMut(Message<'_>)>;

pub struct Surroundings {
    pub random: Cell<Random>,
    /// This tick's events, oldest first.
    pub events: RefCell<Vec<QueuedEvent>>,
    /// The range of `events` that `heard` knows.
    pub audible: Cell<(usize, usize)>,
    /// While a guard is tested: how often it has opened in this tick. `heard` needs more events of a name than that.
    pub used_up: Cell<usize>,
    /// `heard` has answered yes for [`DIED`] since the walk last cleared this.
    pub has_heard_death: Cell<bool>,
    /// `self` and `params` of the expression that was last explained.
    pub test_locals: Cell<[Arg; 2]>,
    /// The run of the node whose script is being called; 0 if that node is not running.
    pub run: Cell<u64>,
    /// A brain is being ticked or stopped.
    pub ticking: Cell<bool>,
    pub listener: RefCell<MessageListener>,
    /// The steps of this tick so far, if it is being recorded.
    pub steps: RefCell<Option<Vec<Step>>>,
    /// The first panic of the game's own code since the game last called the library.
    panic: Cell<Option<Box<dyn Any + Send>>>,
}

impl Default for Surroundings {
    fn default() -> Self {
        let to_stderr = |message: Message<'_>| match message {
            Message::Print(text) => eprintln!("{text}"),
            Message::Warning(text) => eprintln!("warning: {text}"),
            Message::Error(error) => eprintln!("{error}"),
        };
        Self {
            random: Cell::new(Random::new(0)),
            events: RefCell::default(),
            audible: Cell::new((0, usize::MAX)),
            used_up: Cell::new(0),
            has_heard_death: Cell::new(false),
            test_locals: Cell::new([Arg::Slot(Slot::NIL); 2]),
            run: Cell::new(0),
            ticking: Cell::new(false),
            listener: RefCell::new(Box::new(to_stderr)),
            steps: RefCell::default(),
            panic: Cell::new(None),
        }
    }
}

impl Surroundings {
    /// A draw from the stream of the brain now running.
    pub fn choose(&self, choice: Choice<'_>) -> f64 {
        let mut random = self.random.get();
        let number = random.choose(choice);
        self.random.set(random);
        number
    }

    pub fn tell(&self, message: Message<'_>) {
        self.record(|| Step::of(message));
        if let Ok(mut listener) = self.listener.try_borrow_mut() {
            self.shielded(|| listener(message));
        }
    }

    /// Adds steps to the tick's, if it is being recorded.
    pub fn record<S: IntoIterator<Item = Step>>(&self, steps: impl FnOnce() -> S) {
        if self.steps.borrow().is_some() {
            let more = steps();
            self.steps.borrow_mut().get_or_insert_default().extend(more);
        }
    }

    /// Runs the game's own code. A panic is held back, so that it cannot leave a tick half done.
    pub fn shielded<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let keep = |panic| self.panic.set(self.panic.take().or(Some(panic)));
        catch_unwind(AssertUnwindSafe(work)).map_err(keep).ok()
    }

    /// Call it when the library is in order again, just before returning to the game.
    #[inline]
    pub fn pass_panic_on(&self) {
        if let Some(panic) = self.panic.take() {
            resume_unwind(panic);
        }
    }
}
