//! The editor's door for games. Nothing but a greeting is read from anyone who has not shown the token.

use std::net::{SocketAddr, TcpListener};
use std::time::{Duration, Instant};

use super::read_line;
use crate::runtime::link::orders::{LONGEST_GREETING, Order, VERSION, halves, objection};
use crate::runtime::link::wire::Wire;
use crate::runtime::recording::format::{Hello, Line};

const MOST_WAITING: usize = 16;
const PATIENCE: Duration = Duration::from_secs(5);

/// 128 bits from the system's source of secrets.
pub fn new_token() -> Result<String, String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| format!("No token could be made: {error}"))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

pub struct Listener {
    socket: TcpListener,
    pub address: SocketAddr,
    token: String,
    waiting: Vec<(Wire, SocketAddr, Instant)>,
}

/// A game that has shown the token, and has yet to be welcomed.
pub struct Caller {
    pub wire: Wire,
    pub address: SocketAddr,
    /// How many it has spawned.
    pub brains: u64,
}

impl Listener {
    pub fn bind(address: SocketAddr, token: &str) -> Result<Self, String> {
        let refuse =
            |cause: &dyn std::fmt::Display| format!("Pleach cannot listen at {address}: {cause}");
        objection(address.ip(), token).map_or(Ok(()), |cause| Err(refuse(&cause)))?;
        let socket = TcpListener::bind(address).map_err(|error| refuse(&error))?;
        let address = socket
            .set_nonblocking(true)
            .and_then(|()| socket.local_addr())
            .map_err(|error| refuse(&error))?;
        Ok(Self { socket, address, token: token.to_owned(), waiting: Vec::new() })
    }

    pub fn welcome(&self) -> Order {
        Order::Welcome(halves(&self.token).1.to_owned())
    }

    /// The next game that has greeted the editor, or why it was turned away. It never blocks.
    pub fn next_caller(&mut self) -> Option<Result<Caller, String>> {
        if let Ok((stream, address)) = self.socket.accept()
            && let Ok(mut wire) = Wire::new(stream)
        {
            wire.send(&Order::Hello(VERSION).to_text());
            self.waiting.truncate(MOST_WAITING - 1);
            self.waiting.insert(0, (wire, address, Instant::now()));
        }
        self.waiting.retain(|(.., since)| since.elapsed() < PATIENCE);
        let (place, line) =
            self.waiting.iter_mut().enumerate().find_map(|(place, (wire, ..))| {
                Some((place, wire.receive(LONGEST_GREETING).transpose()?))
            })?;
        let (wire, address, _) = self.waiting.remove(place);
        let refuse = |cause: &str| {
            Some(Err(format!("A game at {} was turned away: {cause}.", address.ip())))
        };
        match read_line(&line.ok()?).ok()? {
            Line::Hello(Hello { token, .. }) if token != halves(&self.token).0 => {
                refuse("its token is not this one")
            }
            Line::Hello(Hello { version: 1..=VERSION, brains, .. }) => {
                Some(Ok(Caller { wire, address, brains }))
            }
            Line::Hello(_) => refuse("its runtime is newer than this Pleach"),
            _ => None,
        }
    }
}
