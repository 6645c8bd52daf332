//! What scripts draw over the preview.

use mlua::Value;

use super::values::ANY_SIZE;
use super::{Binder, Call};
use crate::nav::{BodyId, Target};
use crate::sim::world::{Drawing, Stroke};

const MOST_STROKES: usize = 64;

pub fn bind(bind: &Binder) -> mlua::Result<()> {
    bind.agent("sketch", |call, id, (name, shapes, seconds): (Value, Value, Value)| {
        let name = call.text("the sketch's name", &name)?;
        let seconds = call.maybe_number("seconds", &seconds, ANY_SIZE)?;
        let shapes = call.list(&shapes)?;
        if shapes.len() > MOST_STROKES {
            return call.fail(format_args!("a sketch is past the limit of {MOST_STROKES} shapes"));
        }
        let strokes = shapes.iter().map(|shape| stroke(call, id, shape));
        let strokes = strokes.collect::<mlua::Result<_>>()?;
        call.world().sketch(id, call.owner(), name, strokes, seconds);
        Ok(())
    })
}

fn stroke(call: &Call, id: BodyId, shape: &Value) -> mlua::Result<Stroke> {
    let target = |key| {
        let given = call.option(shape, key)?;
        (!given.is_nil()).then(|| call.target(&given)).transpose()
    };
    let drawing = if let Some(radius) = call.number_option(shape, "ring", ANY_SIZE)? {
        Drawing::Ring(radius)
    } else if let Some(radius) = call.number_option(shape, "area", ANY_SIZE)? {
        Drawing::Area(radius)
    } else if let Some(share) = call.number_option(shape, "meter", 0.0..=1.0)? {
        Drawing::Meter(share)
    } else if let Some(end) = target("line")? {
        Drawing::Line(end)
    } else {
        Drawing::Mark(call.text_option(shape, "text")?.unwrap_or_default().into())
    };
    Ok(Stroke { at: target("at")?.unwrap_or(Target::Body(id)), drawing })
}
