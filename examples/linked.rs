//! A game with no window, which the editor can attach to. Tom lives a day every two seconds.
//!
//!     cargo run -- export --out export
//!     cargo run --example linked --no-default-features -- export/bundle.json [ADDRESS]
//!     cargo run -- --listen

use std::time::Duration;

use pleach::mlua::{Function, Nil, Table, Value};
use pleach::{Bundle, Library, Link, Spawn};

const FRAME: Duration = Duration::from_millis(20);

/// A town so small that every walk, animation and dialogue ends at once. `finish` names the event that says so.
const TOWN: &str = "
    local finish = ...
    local tom, town = { moving = true }, { hour = 8, day = 1 }
    function tom:move_to() finish('MoveFinish') end
    function tom:play() finish('AnimationFinish') end
    function tom:talk_to() finish('DialogFinish') end
    function tom:stop() end
    function tom:say(text) print('tom: ' .. text) end
    function town:between(from, to) return (self.hour - from) % 24 < (to - from) % 24 end
    return tom, town, function()
      town.hour, town.day = (town.hour + 0.25) % 24, town.day + (town.hour + 0.25) // 24
    end";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("give the path of a bundle.json")?;
    let address = std::env::args().nth(2).map_or(Ok(Link::USUAL_ADDRESS), |text| text.parse())?;
    let library = Library::load(&Bundle::from_json(&std::fs::read_to_string(path)?)?)?;
    let mut link = Link::connect(&library, address, None)?;

    let (finish, finished) = std::sync::mpsc::channel();
    let finish = library.lua().create_function(move |lua, event: String| {
        Ok(finish.send((pleach::Ticket::current(lua), event)).is_ok())
    })?;
    let (tom, town, pass_time): (Table, Table, Function) = library.lua().load(TOWN).call(finish)?;
    let spawn = Spawn::new().agent(Value::Table(tom)).world(Value::Table(town));
    let mut brain = library.spawn("commuter", spawn.name("tom").seed(7))?;
    loop {
        link.update(FRAME.as_secs_f64(), [&mut brain])?;
        if !link.is_paused() {
            pass_time.call::<()>(())?;
        }
        brain.tick(0.5)?;
        for (ticket, event) in finished.try_iter() {
            ticket.map_or(Ok(()), |ticket| brain.send_to(ticket, &event, Nil))?;
        }
        std::thread::sleep(FRAME);
    }
}
