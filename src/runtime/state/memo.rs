//! The last answer of a pure expression, with the values that it was worked out from.

use super::core::Core;
use crate::runtime::load::{FieldPath, Origin, Purity};
use crate::runtime::sandbox::{Held, Plain, Slot};

/// A field's value. A string or a function is held, so that nothing else can come to have its address.
struct Remembered {
    value: Plain,
    _held: Option<Held>,
}

#[derive(Default)]
pub struct Memo {
    /// One for each of the expression's fields.
    values: Vec<Remembered>,
    /// The object that last kept it from holding an answer. It is not looked into again.
    refused: Option<Plain>,
    /// The world's, if the expression calls methods and those are known to be steady.
    pub revision: Option<u64>,
    /// A number, or 1 and 0 for true and false. None until it has been worked out from these values.
    pub answer: Option<f64>,
}

impl Memo {
    /// Looks at all that the expression reads, and forgets the answer if any of that has changed.
    /// False if an answer cannot be kept now, since it could change unseen.
    #[inline]
    pub fn refresh(
        &mut self,
        core: &Core,
        purity: &Purity,
        table: impl Fn(Origin) -> Slot,
    ) -> bool {
        let sandbox = &core.sandbox;
        if (purity.hears_events && !sandbox.surroundings.events.borrow().is_empty())
            || sandbox.vm.has_tracer()
        {
            return false;
        }
        if !purity.methods.is_empty() {
            let Some(world) = core.known_world.get() else { return false };
            if self.revision != Some(world.revision()) {
                if !purity.methods.iter().all(|method| world.is_steady(method)) {
                    return false;
                }
                self.revision = Some(world.revision());
                self.answer = None;
            }
        }
        for (place, path) in purity.fields.iter().enumerate() {
            let table = table(path.origin);
            let Some(value) = core.field(table, path.keys) else { return false };
            if self.values.get(place).is_some_and(|known| known.value.is_same(value)) {
                continue;
            }
            let is_refused = self.refused == Some(value);
            let Some(new) = (!is_refused).then(|| remember(core, table, path, value)).flatten()
            else {
                self.refused = Some(value).filter(|value| matches!(value, Plain::Object(_)));
                return false;
            };
            self.answer = None;
            match self.values.get_mut(place) {
                Some(known) => *known = new,
                None => self.values.push(new),
            }
        }
        true
    }

    pub fn values(&self) -> impl Iterator<Item = Plain> {
        self.values.iter().map(|known| known.value)
    }
}

/// None for a value that could change in itself, and for a module that has yet to be loaded.
fn remember(core: &Core, table: Slot, path: &FieldPath, value: Plain) -> Option<Remembered> {
    let held = match value {
        Plain::Nil if path.origin == Origin::Modules => return None,
        // The expression cannot look into him but by a field that is listed too.
        Plain::Object(address)
            if core.known_world.get().is_some_and(|world| world.is_agent(address)) =>
        {
            None
        }
        Plain::Object(_) => Some(core.sandbox.hold_if_constant(table, path.keys)?),
        _ => None,
    };
    Some(Remembered { value, _held: held })
}
