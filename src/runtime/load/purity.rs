//! What a pure expression reads, in the form in which a tick looks it up.

use crate::runtime::sandbox::{Binding, Read, Sandbox, Slot};

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Bound(Binding),
    /// What `require` has given, by the modules' names.
    Modules,
}

/// A field of a table that scripts reach, or a field of such a field.
#[derive(Clone, Copy, PartialEq)]
pub struct FieldPath {
    pub origin: Origin,
    /// Each holds a string. The second may be [`Slot::NIL`].
    pub keys: [Slot; 2],
}

impl FieldPath {
    pub fn new(sandbox: &Sandbox, origin: Origin, keys: &[impl AsRef<str>]) -> Option<Self> {
        let keys = match keys {
            [key] => [sandbox.intern(key.as_ref()), Slot::NIL],
            [outer, inner] => [sandbox.intern(outer.as_ref()), sandbox.intern(inner.as_ref())],
            _ => return None,
        };
        Some(Self { origin, keys })
    }
}

#[derive(Default)]
pub struct Purity {
    pub fields: Vec<FieldPath>,
    /// Of `agent`.
    pub methods: Vec<String>,
    pub reads_params: bool,
    pub hears_events: bool,
}

impl Purity {
    pub fn new(sandbox: &Sandbox, reads: &[Read]) -> Option<Self> {
        let mut purity = Self::default();
        for read in reads {
            match read {
                Read::Field(table, keys) => {
                    purity.fields.push(FieldPath::new(sandbox, Origin::Bound(*table), keys)?);
                }
                Read::Module(keys) => {
                    let mut keys = keys.clone();
                    keys[0] = sandbox.module_named(&keys[0]);
                    purity.fields.push(FieldPath::new(sandbox, Origin::Modules, &keys)?);
                }
                Read::Method(name) => purity.methods.push(name.clone()),
                Read::Params => purity.reads_params = true,
                Read::Events => purity.hears_events = true,
            }
        }
        Some(purity)
    }
}
