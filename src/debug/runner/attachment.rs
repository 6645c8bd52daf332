//! The editor's end of the link to one game.

use std::fs::File;
use std::io::{BufWriter, ErrorKind, Write};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::game::{Follower, Wishes};
use super::{BATCH, Order, Shared};
use crate::debug::game::{Caller, Listener, News, Source, read_header, read_line};
use crate::debug::{Breakpoint, Breakpoints, Hit, Trigger};
use crate::explore::Input;
use crate::nav::BodyId;
use crate::runtime::link::orders::{self, On, Pace, Point, Points, Watch};
use crate::runtime::link::wire::Wire;
use crate::runtime::recording::format::{self, LONGEST_LINE, Line, Set};
use crate::sim::{Happening, Record};
use crate::trace::What;
use crate::words::shown;

/// With up to so many brains, all are watched. With more, only the selected agent is.
const MOST_WATCHED: u64 = 32;
/// Bytes that are read in a second, and that are kept of one game.
const MOST_A_SECOND: usize = 32 << 20;
const MOST_KEPT: u64 = 1 << 30;
const SECOND: Duration = Duration::from_secs(1);

/// Why a game is no longer attached, as news or as an error.
type Parting = Result<String, String>;

pub(super) struct Attachment {
    wire: Wire,
    pub address: SocketAddr,
    shared: Arc<Shared>,
    /// From the recording's first line on: what reads it, and the file that keeps it, with its length.
    follower: Option<(Follower, BufWriter<File>, u64)>,
    /// How many brains it said that it has had.
    brains: u64,
    watch: Watch,
    heard_at: Instant,
    /// When this second began, and the bytes that have been read in it.
    second: (Instant, usize),
    /// More may be waiting to be read.
    pub is_behind: bool,
    pub hit: Option<Hit>,
    pub notice: Option<Result<String, String>>,
}

impl Attachment {
    pub fn new(
        Caller { wire, address, brains }: Caller,
        listener: &Listener,
        shared: &Arc<Shared>,
        wishes: &Wishes,
    ) -> Self {
        let (follower, watch, is_behind, hit, notice) = Default::default();
        let shared = shared.clone();
        let heard_at = Instant::now();
        let second = (Instant::now(), 0);
        let mut game = Self {
            wire,
            address,
            shared,
            follower,
            brains,
            watch,
            heard_at,
            second,
            is_behind,
            hit,
            notice,
        };
        game.send(&listener.welcome());
        game.obey(Order::Breakpoints(wishes.breakpoints.clone()));
        game.keep_watch(wishes);
        game
    }

    pub fn is_silent(&self) -> bool {
        self.heard_at.elapsed() > 3 * SECOND
    }

    fn send(&mut self, order: &orders::Order) {
        self.wire.send(&order.to_text());
    }

    fn is_game(&self, count: u64) -> bool {
        self.follower.as_ref().is_some_and(|(follower, ..)| follower.count == count)
    }

    fn number_of(&self, is_meant: impl Fn(BodyId, &str) -> bool) -> Option<u64> {
        self.follower.as_ref()?.0.cast.number_of(is_meant)
    }

    pub fn obey(&mut self, order: Order) {
        let named = |agent: &str| self.number_of(|_, name| name == agent);
        let order = match order {
            Order::Play(plays) => {
                Some(orders::Order::Pace(if plays { Pace::Run } else { Pace::Pause }))
            }
            Order::Step => Some(orders::Order::Pace(Pace::Step)),
            Order::Breakpoints(Breakpoints { list, only }) => {
                Some(orders::Order::Breakpoints(Points {
                    list: list.into_iter().filter_map(point_of).collect(),
                    agent: self.number_of(|body, _| Some(body) == only),
                }))
            }
            Order::Input(Input::Send { agent, event, data }) => {
                named(&agent).map(|agent| orders::Order::Send { agent, event, data })
            }
            Order::Input(Input::SetKey { agent, key, value }) => {
                named(&agent).map(|agent| orders::Order::Set(Set { agent, key, value }))
            }
            Order::Patch { game, files } if self.is_game(game) => {
                serde_json::value::to_raw_value(&files.to_data()).ok().map(orders::Order::Reload)
            }
            _ => None,
        };
        order.inspect(|order| self.send(order));
    }

    fn keep_watch(&mut self, wishes: &Wishes) {
        let listed =
            self.follower.as_ref().map_or(0, |(follower, ..)| follower.cast.count() as u64);
        let all = self.brains.max(listed) <= MOST_WATCHED;
        let selected = || self.number_of(|body, _| body == wishes.watched.unwrap_or(BodyId(0)));
        let watch = Watch { all, agents: (!all).then(selected).flatten().into_iter().collect() };
        if watch != self.watch {
            self.send(&orders::Order::Watch(watch.clone()));
            self.watch = watch;
        }
    }

    /// Sends what waits, and takes in what has come. True if that was anything to show.
    pub fn exchange(&mut self, wishes: &Wishes) -> Result<bool, Parting> {
        if self.second.0.elapsed() >= SECOND {
            self.second = (Instant::now(), 0);
            self.send(&orders::Order::Ping(true));
        }
        let began = Instant::now();
        let mut has_news = false;
        let let_go = |cause: &dyn std::fmt::Display| Err(format!("The game was let go: {cause}."));
        self.is_behind = false;
        // Past the limit nothing is read, so the game finds that the editor does not keep up.
        while self.second.1 < MOST_A_SECOND && !self.is_behind {
            let text = match self.wire.receive(LONGEST_LINE) {
                Ok(Some(text)) => text,
                Ok(None) => break,
                Err(error) if error.kind() == ErrorKind::Other => return Err(let_go(&error)),
                Err(_) => {
                    return Err(Ok("The game has gone. What it did is still shown.".to_owned()));
                }
            };
            self.heard_at = Instant::now();
            self.second.1 += text.len();
            has_news |= self.take(&text).map_err(|cause| let_go(&cause))?;
            self.is_behind = began.elapsed() > BATCH;
        }
        if let Some((_, spool, _)) = &mut self.follower {
            spool.flush().map_err(|error| let_go(&error))?;
        }
        // A hit makes the game watch its agent, which the window is about to select.
        if self.hit.is_none() {
            self.keep_watch(wishes);
        }
        Ok(has_news)
    }

    fn begin(&mut self, header: &str) -> Result<(), String> {
        let bundle = read_header(header)?;
        let spool = tempfile::Builder::new().prefix("pleach-").suffix(".jsonl").tempfile();
        let spool = spool.and_then(|mut file| writeln!(file, "{header}").map(|()| file));
        let (file, path) =
            spool.map_err(|error| format!("no file could be made for it: {error}"))?.into_parts();
        let length = header.len() as u64 + 1;
        let source = Source::new(path.to_path_buf(), Some(path), length, bundle.into());
        self.follower = Some((Follower::begin(&self.shared, source), BufWriter::new(file), length));
        Ok(())
    }

    fn take(&mut self, text: &str) -> Result<bool, String> {
        let Some((follower, spool, length)) = &mut self.follower else {
            return self.begin(text).map(|()| true);
        };
        match read_line(text).map_err(|cause| format!("it sent nonsense: {cause}"))? {
            Line::Ping(_) | Line::Hello(_) => return Ok(false),
            Line::Refused(words) => {
                let words = format!(
                    "The game has changed nothing: {}",
                    &words[..words.floor_char_boundary(1000)]
                );
                let what = Happening::Note(words.clone());
                super::lock(&self.shared.shown).log.add(&Record {
                    tick: follower.cast.frame,
                    agent: None,
                    what,
                    caption: None,
                });
                self.notice = Some(Err(words));
            }
            Line::Hit(hit) => self.hit = Some(hit_of(follower, hit)?),
            _ if *length > MOST_KEPT => {
                return Err(format!("it has sent more than the limit of {} GB", MOST_KEPT >> 30));
            }
            line => {
                writeln!(spool, "{text}").map_err(|error| error.to_string())?;
                *length += text.len() as u64 + 1;
                if let Some(News::Reloaded(files)) = follower.take(line, *length)? {
                    self.notice = Record::of_reload(0, &files).words().map(|words| Ok(words + "."));
                }
            }
        }
        Ok(true)
    }
}

/// A game has no breakpoints on lines.
fn point_of(Breakpoint { trigger, condition, enabled }: Breakpoint) -> Option<Point> {
    let (on, (tree, name)) = match trigger {
        Trigger::Enter(node) => (On::Enter, node),
        Trigger::Exit(node) => (On::Exit, node),
        Trigger::Event(name) => (On::Event, (String::new(), name)),
        Trigger::Change(name) => (On::Change, (String::new(), name)),
        Trigger::Error => (On::Error, Default::default()),
        Trigger::Line(..) | Trigger::Said(_) | Trigger::Reached(..) => return None,
    };
    enabled.then_some(Point { on, tree, name, condition })
}

fn hit_of(
    follower: &mut Follower,
    format::Hit { brain, step, trouble }: format::Hit,
) -> Result<Hit, String> {
    let (body, step) = follower.cast.step(brain, step)?;
    let label = step.node.as_ref().map_or("", |node| &node.label);
    let deed = match &step.what {
        What::Exit { status } | What::Pass { status } => format!("ended “{label}”: {status}"),
        What::Heard { event, .. } => format!("heard {event}"),
        What::Wrote { key, value, .. } => format!("has {key} = {}", shown(value)),
        What::Error { message, .. } => format!("had an error: {message}"),
        _ => format!("entered “{label}”"),
    };
    let trouble = trouble.map(|fault| format!(" (the breakpoint's condition failed: {fault})"));
    let words = format!("{} {deed}{}", follower.cast.name(body), trouble.unwrap_or_default());
    Ok(Hit { agent: Some(body), words, node: step.node, ..Hit::default() })
}
