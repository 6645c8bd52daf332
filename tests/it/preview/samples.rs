//! Each sample's story, read from its trace.

use pleach::project::Project;
use serde_json::json;

use crate::support::*;

pub fn sample(scene: &str, seed: u64, ticks: u64) -> Trace {
    let trace = Trace::of(&Project::open(repository()).unwrap(), scene, seed, ticks);
    assert_eq!(trace.texts("error", "message"), [""; 0]);
    trace
}

const DAY: u64 = 2400;

#[test]
fn the_commuter_works_then_goes_home_or_buys_a_gift_and_has_a_date() {
    let trace = sample("commuter", 1, 12 * DAY - 1);
    let entered = trace.texts("enter", "node").join(" ");
    let days: Vec<&str> = entered.split("day ").skip(1).map(str::trim).collect();
    let (quiet, date) = (
        "to_work work evening stay_in to_home sleep",
        "to_work work evening visit buy_gift to_ann date to_home sleep",
    );
    assert_eq!(days.len(), 12);
    assert!(
        days.iter().all(|day| [quiet, date].contains(day))
            && days.contains(&quiet)
            && days.contains(&date),
        "{days:#?}"
    );
    assert!(trace.texts("exit", "status").iter().all(|status| *status == "success"));

    let hour = |(tick, _): &(u64, &str)| (8 + tick * 24 / DAY) % 24;
    assert_eq!(Vec::from_iter(trace.exits("work").iter().map(hour)), [17; 12]);
    assert_eq!(Vec::from_iter(trace.exits("sleep").iter().map(hour)), [8; 11]);
    let dates = days.iter().filter(|day| **day == date).count();
    assert_eq!(
        trace.last("tom")["bb"],
        json!({ "coins": 12 * 14 - 10 * dates, "dates": dates, "gifts": 0 })
    );
    assert_eq!(trace.position("tom"), (3.5, 3.5));
}

#[test]
fn with_a_gift_in_the_bag_the_commuter_skips_the_shop() {
    let mut project = Project::open(repository()).unwrap();
    let mut scene = pleach::scene::Scene::clone(project.scene("commuter").unwrap());
    scene.agents[0].bb.insert("gifts".into(), json!(99));
    project.set(
        &pleach::tree::FileId::scene("commuter"),
        pleach::project::Content::Scene(scene.into()),
    );
    let trace = Trace::of(&project, "commuter", 1, 6 * DAY);
    assert!(!trace.exits("date").is_empty() && trace.exits("buy_gift").is_empty());
}

#[test]
fn the_quest_opens_for_the_right_level_and_class_and_is_paid_once() {
    let trace = sample("quest", 1, 2000);
    let story: Vec<String> = (trace.0.iter())
        .filter(|record| {
            record["tree"] == "quests/elder" && record["type"] == "enter"
                || ["event", "notify"].contains(&record["type"].as_str().unwrap())
        })
        .map(|record| {
            format!(
                "{} {}",
                record["agent"],
                [&record["node"], &record["event"], &record["message"]]
                    .iter()
                    .find(|word| word.is_string())
                    .unwrap()
            )
            .replace('"', "")
        })
        .collect();
    assert_eq!(
        story,
        ["LevelUp", "quest", "walk", "MoveFinish", "talk", "DialogFinish", "report", "QuestDone"]
            .map(|step| format!("hero {step}"))
    );
    assert_eq!(
        trace.exits("quest").iter().map(|(_, status)| *status).collect::<Vec<_>>(),
        ["success"]
    );
    assert_eq!(trace.position("mage"), (2.5, 6.5));
}

/// The nodes that an agent entered, in order.
fn entered<'a>(trace: &'a Trace, agent: &str) -> Vec<&'a str> {
    trace
        .all("enter")
        .into_iter()
        .filter(|record| record["agent"] == agent)
        .map(|record| record["node"].as_str().unwrap())
        .collect()
}

fn events<'a>(trace: &'a Trace, event: &str) -> Vec<&'a serde_json::Value> {
    trace.all("event").into_iter().filter(|record| record["event"] == event).collect()
}

#[test]
fn the_hunter_avoids_the_ogre_until_he_has_gained_a_level() {
    let trace = sample("hunter", 1, 900);
    let kills: Vec<_> = events(&trace, "Killed")
        .iter()
        .map(|kill| kill["data"]["kind"].as_str().unwrap())
        .collect();
    let story = entered(&trace, "hunter");
    let level_up = story.iter().position(|node| *node == "level_up").unwrap();
    assert!(kills.len() == 4 && kills[3] == "ogre", "{kills:?}");
    assert!(story[..level_up].contains(&"avoid") && !story[..level_up].contains(&"bold"));
    assert!(story[level_up..].contains(&"bold") && !story[level_up..].contains(&"avoid"));
}

#[test]
fn the_server_completes_the_kill_quest_at_the_third_wolf() {
    let trace = sample("kill_quest", 1, 1200);
    assert_eq!(trace.texts("notify", "message"), ["AcceptQuest", "ClaimReward"]);
    let kills = events(&trace, "Killed");
    assert_eq!((kills.len(), &kills[2]["tick"]), (3, &events(&trace, "QuestComplete")[0]["tick"]));
    assert_eq!(trace.last("hero")["bb"]["wolves"], 3);
}

#[test]
fn in_the_dungeon_the_goblin_leaves_the_dead_end_and_the_zombie_sticks() {
    let mut found_the_trap = Vec::new();
    for seed in 1..=6 {
        let trace = sample("dungeon", seed, 80);
        let (goblin, hero) = (entered(&trace, "goblin"), entered(&trace, "hero"));
        assert!(
            goblin.starts_with(&["monster", "chase"]) && goblin.contains(&"bite"),
            "{goblin:?}"
        );
        assert!(entered(&trace, "zombie").contains(&"chase") && trace.position("zombie").1 == 3.5);
        assert!(
            hero.contains(&"fight")
                && hero.contains(&"heal")
                && trace.position("hero") == (1.5, 8.5),
            "{hero:?}"
        );
        let was_spiked = events(&trace, "Damaged").iter().any(|hurt| hurt["data"]["by"] == "trap");
        assert_eq!(trace.prints().is_empty(), was_spiked);
        found_the_trap.push(!was_spiked);
    }
    assert!(found_the_trap.contains(&true) && found_the_trap.contains(&false));
}

#[test]
fn of_the_three_chases_intercepting_is_quickest_and_the_basic_one_slowest() {
    let trace = sample("chase", 1, 200);
    assert_eq!(
        events(&trace, "MoveFinish").iter().map(|event| &event["agent"]).collect::<Vec<_>>(),
        ["intercept", "line", "basic"]
    );
}

#[test]
fn the_birds_keep_company_and_the_ducklings_keep_up() {
    let trace = sample("flock", 1, 600);
    let at = |name: String| pleach::nav::Point::from(trace.position(&name));
    let birds: Vec<_> = (1..=36).map(|number| at(format!("bird#{number}"))).collect();
    assert!(
        birds.iter().filter(|a| birds.iter().filter(|b| a.distance(**b) < 3.0).count() > 3).count()
            > 27
    );
    assert!(
        (1..=8).all(|number| at(format!("duckling#{number}")).distance(at("duck".into())) < 6.0)
    );
}

#[test]
fn the_guard_gives_up_his_chase_and_resumes_where_he_left_off() {
    let trace = sample("patrol", 1, 1200);
    assert!(
        entered(&trace, "guard")
            .join(" ")
            .contains("round alarm who try patience chase give_up breath")
    );
    assert_eq!((trace.exits("round")[0].1, trace.exits("patience")[0].1), ("aborted", "failure"));
    let passed: Vec<_> = events(&trace, "RoutePoint")
        .iter()
        .map(|event| event["data"]["passed"].as_u64().unwrap())
        .collect();
    assert!(passed.len() > 8 && passed.iter().copied().eq(1..=passed.len() as u64), "{passed:?}");
    for node in ["to_shed", "track", "there", "words"] {
        assert_eq!(trace.exits(node)[0].1, "success", "{node}");
    }
}

#[test]
fn in_pong_the_predictor_scores_first_and_then_keeps_the_game_close() {
    let trace = sample("pong", 1, 6000);
    let points = trace.prints();
    let wins = points.iter().filter(|point| point.ends_with("predictor")).count();
    assert!(
        points[0].ends_with("predictor")
            && points.len() > 20
            && wins.abs_diff(points.len() - wins) <= 4,
        "{points:?}"
    );
}

#[test]
fn fifty_villagers_work_drink_and_sleep_each_in_a_bed_of_their_own() {
    let trace = sample("village", 1, 6600);
    assert_eq!((trace.all("final").len(), trace.texts("notify", "agent")), (50, vec!["mia"]));
    let scene = Project::open(repository()).unwrap().scene("village").unwrap().clone();
    for villager in trace.texts("final", "agent") {
        let day = entered(&trace, villager);
        assert!(
            ["toil", "draw", "sleep"].iter().all(|node| day.contains(node)),
            "{villager}: {day:?}"
        );
        let bed = json!(scene.things[&format!("{villager}'s bed")].at);
        let (x, y) = trace.position(villager);
        assert!(
            (x - bed[0].as_f64().unwrap()).hypot(y - bed[1].as_f64().unwrap()) < 0.5,
            "{villager} is at {x}, {y}"
        );
    }
    assert!(
        events(&trace, "Queued")
            .iter()
            .any(|event| event["data"]["thing"] == "well" && event["data"]["turn"] == 3)
    );
}

#[test]
fn the_newer_samples_have_no_scripts_of_their_own() {
    let project = Project::open(repository()).unwrap();
    let used = project
        .uses(
            ["smithy", "hamlet", "boss", "village", "stealth", "arena"]
                .map(pleach::tree::FileId::scene),
        )
        .0;
    let scripts =
        Vec::from_iter(used.iter().filter(|file| file.kind == pleach::tree::FileKind::Script));
    assert!(
        scripts.len() > 20 && scripts.iter().all(|file| file.name.starts_with("std/")),
        "{scripts:?}"
    );
}
