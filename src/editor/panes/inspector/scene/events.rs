//! A scene's schedule of events.

use eframe::egui::{self, Ui};
use egui_phosphor::regular as icon;

use crate::editor::controls::values;
use crate::editor::form;
use crate::editor::studio::Studio;
use crate::editor::widgets::{focus_next, icon_button, labelled, take_focus};
use crate::scene::{Event, Repeat, Scene, TimeOfDay};
use crate::tree::{Param, Type};

#[derive(Clone, Copy, PartialEq)]
enum Timing {
    Time,
    Between,
    Tick,
}

pub fn show(ui: &mut Ui, studio: &Studio, scene: &mut Scene) {
    let agents = scene.all_agents().map(|agent| agent.name.clone()).collect::<Vec<_>>();
    let mut index = 0;
    let opened = ui.id().with("opened");
    let newest = scene.events.len();
    let just_added = ui.data_mut(|data| data.remove_temp::<bool>(opened)).is_some();
    scene.events.retain_mut(|event| {
        index += 1;
        let when = match (event.time, event.between, event.tick) {
            (Some(time), ..) => String::from(time),
            (_, Some([from, to]), _) => format!("{}–{}", String::from(from), String::from(to)),
            (.., tick) => format!("tick {}", tick.unwrap_or(1)),
        };
        let title: String = format!("{when} {}", event.title()).chars().take(32).collect();
        let header = egui::CollapsingHeader::new(title)
            .id_salt(index)
            .open((just_added && index == newest).then_some(true));
        header
            .show(ui, |ui| fields(ui, studio, (event, index), &agents))
            .body_returned
            .unwrap_or(true)
    });
    if labelled(ui.button((icon::PLUS, "Schedule an event")), "Schedule an event").clicked() {
        let soon = TimeOfDay {
            minutes: (scene.clock.start.map_or(8 * 60, |start| start.minutes) + 60) % (24 * 60),
        };
        scene.events.push(Event {
            time: Some(soon),
            event: "Alarm".to_owned(),
            ..Event::default()
        });
        ui.data_mut(|data| data.insert_temp(opened, true));
        focus_next(ui.ctx(), ("event", scene.events.len()));
    }
}

/// False if it is to be removed.
fn fields(
    ui: &mut Ui,
    studio: &Studio,
    (event, number): (&mut Event, usize),
    agents: &[String],
) -> bool {
    let name = form::name(ui, "Event", "What trees hear", "its name", &mut event.event, || {
        studio.names(&Type::Event)
    });
    take_focus(&name, ("event", number));
    form::name(ui, "To", "Who hears it", "everyone", &mut event.to, || agents.to_vec());
    timing(ui, event);

    let mut repeat = event.repeat.clone().filter(|repeat| *repeat != Repeat::Daily(false));
    let before = repeat.clone();
    let seconds = if let Some(Repeat::Seconds(seconds)) = repeat { seconds } else { 30.0 };
    let options = [
        (None, "never"),
        (Some(Repeat::Daily(true)), "every day"),
        (Some(Repeat::Seconds(seconds)), "after some seconds"),
    ];
    form::row(ui, "Again", "", |ui| form::choice(ui, &mut repeat, &options));
    if let Some(Repeat::Seconds(seconds)) = &mut repeat {
        let mut typed = Some(*seconds);
        form::number(ui, "Seconds", "From one time to the next", 30.0, &mut typed);
        *seconds = typed.unwrap_or(*seconds);
    }
    if repeat != before {
        event.repeat = repeat;
    }
    form::number(ui, "Chance", "The odds that it happens, from 0 to 1", 1.0, &mut event.chance);
    form::row(ui, "Data", "What comes with it", |ui| {
        values::plain(ui, studio, &Param::default(), &mut event.data)
    });
    values::parts(ui, studio, "Data", &Type::Table, &mut event.data);
    ui.weak("It sets, for everyone:");
    ui.push_id("set", |ui| values::named(ui, studio, &[], &mut event.set, None));
    if let Some(key) = form::adder(ui, "value") {
        event.set.entry(key).or_insert(true.into());
    }
    !icon_button(ui, icon::TRASH, &format!("Remove {}", event.event)).clicked()
}

fn timing(ui: &mut Ui, event: &mut Event) {
    let before = match event {
        Event { time: Some(_), .. } => Timing::Time,
        Event { between: Some(_), .. } => Timing::Between,
        _ => Timing::Tick,
    };
    let mut timing = before;
    let options = [
        (Timing::Time, "at a time of day"),
        (Timing::Between, "sometime between"),
        (Timing::Tick, "in a tick"),
    ];
    form::row(ui, "Falls", "", |ui| form::choice(ui, &mut timing, &options));
    if timing != before {
        let start = event
            .time
            .or(event.between.map(|[from, _]| from))
            .unwrap_or(TimeOfDay { minutes: 9 * 60 });
        event.time = (timing == Timing::Time).then_some(start);
        event.between = (timing == Timing::Between)
            .then_some([start, TimeOfDay { minutes: (start.minutes + 60) % (24 * 60) }]);
        event.tick = (timing == Timing::Tick).then_some(1);
    }
    let times = event.time.iter_mut().map(|time| ("Time", time));
    for (label, time) in
        times.chain(["From", "Until"].into_iter().zip(event.between.iter_mut().flatten()))
    {
        let mut typed = Some(*time);
        form::time(ui, label, "", &mut typed);
        *time = typed.unwrap_or(*time);
    }
    if timing == Timing::Tick {
        form::whole(ui, "Tick", "The first is 1", "1", &mut event.tick);
    }
}
