//! A test or a score is not worked out again while nothing that it read has changed.

use super::sleep;
use super::walk::{Failed, Walk};
use crate::runtime::load::{CompiledNode, Expression, ParamSource};
use crate::runtime::report::Level;
use crate::runtime::state::{Memo, Reading};

/// The expression's last answer if that still holds, and otherwise what `work_out` gives.
#[inline]
pub fn answer(
    walk: &mut Walk,
    node: &CompiledNode,
    expression: &Expression,
    work_out: impl FnOnce(&mut Walk) -> Result<f64, Failed>,
) -> Result<f64, Failed> {
    let Some(place) = refreshed_memo(walk, node, expression) else { return work_out(walk) };
    if let Some(known) = walk.state.cold.memos[place].1.answer {
        return Ok(known);
    }
    // The call reads nothing but what has been noted.
    let was_quiet = walk.is_quiet.get();
    let answer = work_out(walk)?;
    walk.is_quiet.set(was_quiet);
    walk.state.cold.memos[place].1.answer = Some(answer);
    Ok(answer)
}

/// The place of the expression's memo, unless no answer can be kept now.
#[inline]
fn refreshed_memo(walk: &mut Walk, node: &CompiledNode, expression: &Expression) -> Option<usize> {
    let purity = expression.purity.as_ref().filter(|_| walk.level < Level::Calls)?;
    let asks_a_game = !purity.methods.is_empty() && walk.core.known_world.get().is_none();
    let has_fixed_params = matches!(node.definition.params, ParamSource::Fixed(_));
    if asks_a_game || (purity.reads_params && !has_fixed_params) {
        return None;
    }
    let tables = walk.tables(node);
    let memos = &mut walk.state.cold.memos;
    let key = expression.code.function.slot;
    let place = memos.binary_search_by_key(&key, |(key, _)| *key).unwrap_or_else(|place| {
        memos.insert(place, (key, Memo::default()));
        place
    });
    if !memos[place].1.refresh(walk.core, purity, |origin| tables.get(origin)) {
        return None;
    }
    if walk.is_quiet.get() {
        let memo = &walk.state.cold.memos[place].1;
        for (path, value) in purity.fields.iter().zip(memo.values()) {
            let table = tables.get(path.origin);
            sleep::note_field(walk, Reading { table, keys: path.keys, value });
        }
        if let Some(revision) = memo.revision {
            sleep::note_revision(walk, revision);
        }
    }
    Some(place)
}
