//! The game's end of the live link to the editor.

use std::net::{Ipv4Addr, SocketAddr};
use std::rc::Rc;

use crate::runtime::brain::{Brain, Reloading, follow};
use crate::runtime::library::Library;
use crate::runtime::load::Bundle;
use crate::runtime::protocol::format::{Hello, Line};
use crate::runtime::protocol::orders::{Order, VERSION, halves, objection};
use crate::runtime::protocol::wire::{Dialler, Lost, Transport};
use crate::runtime::recording::{Audience, LinkSession};
use crate::runtime::report::Error;
use crate::runtime::sandbox::data;

pub use crate::runtime::protocol::{orders, wire};

/// Seconds after which a silent editor is taken to be gone. Both sides speak every second.
const PATIENCE: f64 = 3.0;
/// A longer frame counts as so many seconds of silence: the game was not listening while it loaded a level.
const LONGEST_FRAME: f64 = 1.0;
/// Orders that one update obeys.
const MOST_ORDERS: usize = 100;

type Reloader<'a> = &'a mut dyn FnMut(Bundle, &mut [&mut Brain]) -> Result<(), Error>;

/// Lets the editor watch and pause a library's brains, and **run its own code in the game**.
/// Leave it out of what you ship. A library has one at a time, and dropping it detaches the editor.
pub struct Link {
    library: Library,
    transport: Box<dyn Transport>,
    token: String,
    is_greeted: bool,
    /// Seconds since the editor was last heard, and since it was last told that the game is there.
    silence: f64,
    since_ping: f64,
    /// The brains up to this one have been listed.
    listed: u64,
}

impl Link {
    /// Where the editor listens unless it is told otherwise.
    pub const USUAL_ADDRESS: SocketAddr =
        SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 7532);

    /// Connects over TCP as soon as the editor listens there, and again whenever that is lost.
    /// Any address but loopback needs the token that the editor shows.
    pub fn connect(
        library: &Library,
        address: SocketAddr,
        token: Option<&str>,
    ) -> Result<Self, Error> {
        if let Some(words) = objection(address.ip(), token.unwrap_or_default()) {
            return Err(Error::Link(words));
        }
        Ok(Self::new(library, Dialler::new(address), token))
    }

    /// As [`connect`](Self::connect), by a way of the game's own. Give a token unless only this machine can use that.
    pub fn new(
        library: &Library,
        transport: impl Transport + 'static,
        token: Option<&str>,
    ) -> Self {
        Self {
            library: library.clone(),
            transport: Box::new(transport),
            token: token.unwrap_or_default().to_owned(),
            is_greeted: false,
            silence: 0.0,
            since_ping: 0.0,
            listed: 0,
        }
    }

    /// Whether an editor is attached.
    pub fn is_attached(&self) -> bool {
        self.library.core.recorder.borrow().session.is_some()
    }

    /// Whether the editor has paused the brains. Their ticks then do nothing, and the game may pause its world too.
    pub fn is_paused(&self) -> bool {
        self.library.core.recorder.borrow().is_paused()
    }

    /// Call it once a frame between ticks, also in a pause, with the real seconds that have passed and all the
    /// library's brains. It never waits, and goes through the brains only when the editor has business with them.
    pub fn update<'a>(
        &mut self,
        dt: f64,
        brains: impl IntoIterator<Item = &'a mut Brain>,
    ) -> Result<(), Error> {
        let library = self.library.clone();
        self.exchange(dt, brains, &mut |files, brains| {
            let brains = brains.iter_mut().map(|brain| &mut **brain);
            library.reload_with(&library.patched(files), brains, Reloading::CarryOn)
        })
    }

    /// As [`update`](Self::update), with `reload` to take up the files that the editor sends.
    pub(crate) fn exchange<'a>(
        &mut self,
        dt: f64,
        brains: impl IntoIterator<Item = &'a mut Brain>,
        reload: Reloader,
    ) -> Result<(), Error> {
        let core = self.library.core.clone();
        core.ensure_idle()?;
        let mut unseen = Some(brains);
        let mut gather = |all: &mut Vec<&'a mut Brain>| {
            let is_ours = |brain: &&mut Brain| {
                Rc::ptr_eq(&brain.instance.borrow().core, &core) && !brain.is_stopped()
            };
            if let Some(brains) = unseen.take() {
                all.extend(brains.into_iter().filter(is_ours));
            }
        };
        let mut brains = Vec::new();
        let dt = dt.max(0.0);
        self.silence += dt.min(LONGEST_FRAME);
        self.since_ping += dt;
        if self.is_attached() {
            core.record_shared();
            if self.since_ping >= 1.0 {
                self.since_ping = 0.0;
                self.tell(&Line::Ping(true));
            }
        }
        for _ in 0..MOST_ORDERS {
            if self.is_attached() && self.listed < core.spawned.get() {
                gather(&mut brains);
                self.list(&mut brains);
            }
            let line = match self.flush().and_then(|()| self.transport.receive()) {
                Ok(Some(line)) => line,
                Ok(None) => break,
                Err(Lost) => {
                    self.hang_up();
                    break;
                }
            };
            match serde_json::from_str(&line) {
                Ok(Order::Hello(_)) => self.greet(),
                Ok(Order::Welcome(half)) if self.is_greeted && half == halves(&self.token).1 => {
                    self.attach()
                }
                _ if !self.is_attached() => {
                    self.hang_up();
                    break;
                }
                Ok(Order::Ping(_)) => {}
                Ok(order) => {
                    gather(&mut brains);
                    self.obey(order, &mut brains, reload)
                        .unwrap_or_else(|error| self.refuse(&error));
                }
                Err(fault) => {
                    self.tell(&Line::Refused(format!("an order could not be read: {fault}")));
                    continue;
                }
            }
            self.silence = 0.0;
        }
        if self.silence > PATIENCE {
            self.silence = 0.0;
            self.hang_up();
        }
        core.sandbox.surroundings.pass_panic_on();
        Ok(())
    }

    pub(crate) fn refuse(&self, error: &Error) {
        self.tell(&Line::Refused(error.to_string()));
    }

    fn tell(&self, line: &Line) {
        self.library.core.with_recorder(|recorder| recorder.write(Audience::LINK, line));
    }

    fn flush(&mut self) -> Result<(), Lost> {
        let lines = match &mut self.library.core.recorder.borrow_mut().session {
            Some(session) => session.take_lines().ok_or(Lost)?,
            None => Vec::new(),
        };
        for line in &lines {
            self.transport.send(line);
        }
        Ok(())
    }

    fn detach(&mut self) {
        self.is_greeted = false;
        if self.is_attached() {
            self.library.core.change_audience(|recorder, _| recorder.session = None);
        }
    }

    fn hang_up(&mut self) {
        self.detach();
        self.transport.close();
    }

    fn greet(&mut self) {
        self.detach();
        self.is_greeted = true;
        let token = halves(&self.token).0.to_owned();
        let brains = self.library.core.spawned.get();
        self.transport.send(&Line::Hello(Hello { version: VERSION, token, brains }).to_text());
    }

    fn attach(&mut self) {
        self.listed = 0;
        self.library.core.change_audience(|recorder, bundle| {
            let header = recorder.header(bundle).to_string();
            recorder.session.insert(LinkSession::default()).post(header);
        });
    }

    fn list(&mut self, brains: &mut [&mut Brain]) {
        let known = std::mem::replace(&mut self.listed, self.library.core.spawned.get());
        let mut new = Vec::from_iter(brains.iter_mut().filter(|brain| brain.id().0 > known));
        new.sort_by_key(|brain| brain.id().0);
        for brain in new {
            self.tell(&Line::Listed(follow::who(&mut brain.instance.borrow_mut())));
        }
    }

    fn obey(&self, order: Order, brains: &mut [&mut Brain], reload: Reloader) -> Result<(), Error> {
        let core = &self.library.core;
        let change = |change: &mut dyn FnMut(&mut LinkSession)| {
            if let Some(session) = &mut core.recorder.borrow_mut().session {
                change(session);
            }
            core.call_attention();
        };
        let lua = self.library.lua();
        match order {
            Order::Watch(watch) => {
                self.library.core.change_audience(|recorder, _| {
                    if let Some(link) = &mut recorder.session {
                        link.watch.clone_from(&watch);
                    }
                });
                for brain in brains.iter_mut() {
                    follow::tell_state(&mut brain.instance.borrow_mut());
                }
            }
            Order::Breakpoints(mut points) => {
                change(&mut |session| session.arm(&core.sandbox, std::mem::take(&mut points)))
            }
            Order::Pace(pace) => change(&mut |session| session.set_pace(pace)),
            Order::Set(set) => {
                if let Some(brain) = of_agent(brains, set.agent).next() {
                    brain.bb().raw_set(&*set.key, data::to_lua(lua, &set.value)?)?;
                    follow::tell_set(&mut brain.instance.borrow_mut(), set);
                }
            }
            Order::Send { agent, event, data } => {
                let data = data::to_lua(lua, &data)?;
                for brain in of_agent(brains, agent) {
                    brain.send(&event, &data)?;
                }
            }
            Order::Reload(files) => reload(Bundle::from_json(files.get())?, brains)?,
            Order::Hello(_) | Order::Welcome(_) | Order::Ping(_) => {}
        }
        Ok(())
    }
}

fn of_agent<'a>(brains: &'a mut [&mut Brain], agent: u64) -> impl Iterator<Item = &'a mut Brain> {
    brains.iter_mut().filter_map(move |brain| {
        let number = follow::agent_number(&mut brain.instance.borrow_mut());
        (number == agent).then_some(&mut **brain)
    })
}

impl Drop for Link {
    fn drop(&mut self) {
        self.hang_up();
    }
}
