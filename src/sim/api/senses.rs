//! Seeing, finding and aiming.

use mlua::{AnyUserData, Value};

use super::values::ANY_SIZE;
use super::{Binder, Call};
use crate::nav::{BodyId, Grid, SLOWEST_REACTION, Target, cell_of};

pub fn bind(bind: &Binder) -> mlua::Result<()> {
    bind.agent("can_see", |call, id, target: Value| {
        let points = call.points_of(id, &target)?;
        let world = call.env.world.borrow();
        Ok(points.is_some_and(|[_, there]| world.nav.can_see(&world[id], there)))
    })?;
    bind.world("is_clear", |call, (from, to): (Value, Value)| {
        let (from, to) = (call.point(&from)?, call.point(&to)?);
        let world = call.env.world.borrow();
        let grid = &world.nav.grid;
        call.env.bill((from.distance(to) as usize).min(grid.size().max_element() as usize))?;
        Ok(grid.is_open(cell_of(from)) && grid.is_open(cell_of(to)) && grid.is_clear(from, to, 0.0))
    })?;
    bind.agent("nearest", |call, id, options: Value| {
        let query = Query::read(call, &options)?;
        let mut searched = -1.0;
        let range = if options.is_table() {
            call.number_option(&options, "range", ANY_SIZE)?
        } else {
            None
        };
        let range = query.limit(call, id, range.unwrap_or(3.0 * Grid::FARTHEST));
        // Outwards in rings, so that the cost depends on how near the answer is.
        while searched < range {
            let ring = (4.0 * searched).max(4.0).min(range);
            for (_, other) in query
                .around(call, id, ring)?
                .into_iter()
                .filter(|(distance, _)| *distance > searched)
            {
                if let Some(found) = query.admit(call, id, other)? {
                    return Ok(Some(found));
                }
            }
            searched = ring;
        }
        Ok(None)
    })?;
    bind.agent("all_within", |call, id, (range, options): (Value, Value)| {
        let query = Query::read(call, &options)?;
        let found = call.lua.create_table()?;
        for (_, other) in query.around(
            call,
            id,
            query.limit(call, id, call.number("the range", &range, ANY_SIZE)?),
        )? {
            query.admit(call, id, other)?.map(|agent| found.raw_push(agent)).transpose()?;
        }
        Ok(found)
    })?;
    bind.agent("perceive", |call, id, target: Value| {
        let target = watched(call, &target)?;
        let seen = call.env.world.borrow().perceive(id, target);
        call.lua.create_table_from([
            ("x", seen.at.x),
            ("y", seen.at.y),
            ("vx", seen.velocity.x),
            ("vy", seen.velocity.y),
        ])
    })?;
    bind.agent("aim", |call, id, target: Value| {
        let target = watched(call, &target)?;
        let point = call.world().aim(id, target);
        call.point_table(point)
    })?;
    bind.agent("set_skill", |call, id, (reaction, aim_error): (Value, Value)| {
        let reaction = call.number("the reaction time", &reaction, 0.0..=SLOWEST_REACTION)?;
        let aim_error = call.maybe_number("the aim error", &aim_error, 0.0..=180.0)?;
        let spec = &mut call.world()[id].spec;
        spec.reaction = reaction;
        spec.aim_error = aim_error.map_or(spec.aim_error, f64::to_radians);
        Ok(())
    })?;
    bind.agent("cells_to", |call, id, target: Value| {
        Ok(match call.points_of(id, &target)? {
            Some([here, there]) => {
                Value::Integer((cell_of(there) - cell_of(here)).abs().max_element().into())
            }
            None => Value::Number(f64::INFINITY),
        })
    })?;
    bind.agent("in_zone", |call, id, zone: Value| {
        let world = call.env.world.borrow();
        let zone = call.named("zone", &world.nav.landmarks.zones, &zone)?;
        Ok(world[id].is_alive() && zone.contains(world[id].at))
    })?;
    bind.agent("is", |call, id, word: Value| {
        Ok(call.world()[id].is_a(&call.text("a tag", &word)?))
    })?;
    bind.agent("relation", |call, id, other: Value| {
        let other = call.body(&other)?;
        let world = call.env.world.borrow();
        Ok(world.agents[id.index()].relation(&world[other]).map(str::to_owned))
    })?;
    bind.agent("set_relation", |call, id, (other, word): (Value, Value)| {
        let whom = if other.is_userdata() {
            other.to_string()?
        } else {
            call.text("a name or tag", &other)?
        };
        let word = (!word.is_nil()).then(|| call.text("the relation", &word)).transpose()?;
        call.env.bill(1000)?;
        let relations = &mut call.world().agents[id.index()].relations;
        relations.remove(&whom);
        relations.extend(word.map(|word| (whom, word)));
        Ok(())
    })
}

/// A target whose past is kept from now on, for those who react late.
pub(super) fn watched(call: &Call, target: &Value) -> mlua::Result<Target> {
    let target = call.target(target)?;
    if let Target::Body(id) = target {
        call.world().nav.keep_traces(id);
    }
    Ok(target)
}

/// Whom a search is for.
#[derive(Default)]
struct Query {
    tag: Option<String>,
    relation: Option<String>,
    visible: bool,
    filter: Option<mlua::Function>,
}

impl Query {
    /// A tag, a filter, or a table of options.
    fn read(call: &Call, options: &Value) -> mlua::Result<Self> {
        match options {
            Value::String(_) => Ok(Self { tag: Some(call.text("a tag", options)?), ..Self::default() }),
            Value::Function(filter) => Ok(Self { filter: Some(filter.clone()), ..Self::default() }),
            _ => Ok(Self {
                tag: call.text_option(options, "tag")?,
                relation: call.text_option(options, "relation")?,
                visible: call.flag(options, "visible")?,
                filter: match call.option(options, "filter")? {
                    Value::Nil => None,
                    Value::Function(filter) => Some(filter),
                    _ => return call.fail("filter must be a function, such as function(other) return other.health < 20 end"),
                },
            }),
        }
    }

    fn limit(&self, call: &Call, id: BodyId, range: f64) -> f64 {
        if self.visible { range.min(call.world()[id].spec.sight) } else { range }
    }

    /// Those in range who may fit, nearest first.
    fn around(&self, call: &Call, id: BodyId, range: f64) -> mlua::Result<Vec<(f64, BodyId)>> {
        let world = call.env.world.borrow();
        let related = self.relation.as_ref().map(|word| {
            let relations = world.agents[id.index()].relations.iter();
            relations.filter(|(_, own)| *own == word).map(|(whom, _)| whom.clone()).collect()
        });
        let words: Option<Vec<String>> = self.tag.clone().map(|tag| vec![tag]).or(related);
        let found = world.nav.around(id, world[id].at, range, words.as_deref());
        call.env.bill(5 * found.len()).map(|()| found)
    }

    fn admit(&self, call: &Call, id: BodyId, other: BodyId) -> mlua::Result<Option<AnyUserData>> {
        let world = call.env.world.borrow();
        let fits = self
            .relation
            .as_deref()
            .is_none_or(|word| world.agents[id.index()].relation(&world[other]) == Some(word))
            && (!self.visible || world.nav.can_see(&world[id], world[other].at));
        // The filter may call the world itself.
        drop(world);
        let object = fits.then(|| call.env.object(other));
        match (&self.filter, &object) {
            (Some(filter), Some(agent)) if !filter.call::<bool>(agent)? => Ok(None),
            _ => Ok(object),
        }
    }
}
