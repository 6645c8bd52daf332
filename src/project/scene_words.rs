//! A scene's rules and surprises in a designer's words.

use super::words::test_words;
use crate::scene::{Demand, Rule, Surprise};
use crate::words::{data_words, rounded};

impl Rule {
    /// Its name, or else what it asks for.
    pub fn words(&self) -> String {
        let within =
            self.within.map_or("a day".to_owned(), |seconds| format!("{} s", rounded(seconds)));
        let asked = match self.demand() {
            _ if !self.name.is_empty() => return self.name.clone(),
            Some(Demand::Always(lua)) => format!("always {}", test_words(lua)),
            Some(Demand::Eventually(lua)) => format!("{} within {within}", test_words(lua)),
            Some(Demand::Succeeds(tree)) => format!("{tree} succeeds within {within}"),
            Some(Demand::Notifies(message, 0)) => format!("never tells the server {message}"),
            Some(Demand::Notifies(message, 1)) => {
                format!("tells the server {message} at most once")
            }
            Some(Demand::Notifies(message, most)) => {
                format!("tells the server {message} at most {most} times")
            }
            Some(Demand::Quest(quest)) if self.optional => {
                format!("{quest} can be done, and never hangs")
            }
            Some(Demand::Quest(quest)) => format!("{quest} can always be finished"),
            Some(Demand::NoFarming(count)) => format!("{} cannot be farmed", count.name()),
            None => "an unfinished rule".to_owned(),
        };
        if self.agent.is_empty() { asked } else { format!("{}: {asked}", self.agent) }
    }
}

impl Surprise {
    pub fn words(&self) -> String {
        let whom = |nobody| if self.to.is_empty() { nobody } else { self.to.as_str() };
        if let Some(event) = &self.event {
            format!("{} hears {event}", whom("everyone"))
        } else if let Some(values) = &self.set {
            let values =
                values.iter().map(|(key, value)| format!("{key} becomes {}", data_words(value)));
            format!("{}'s {}", whom("the world"), Vec::from_iter(values).join(" and "))
        } else if let Some(agent) = &self.remove {
            format!("{agent} is gone")
        } else {
            "the game is saved and loaded".to_owned()
        }
    }
}
