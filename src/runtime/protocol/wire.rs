//! Lines over a socket that never blocks, for the game and for the editor.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::net::{SocketAddr, TcpStream};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::format::LONGEST_LINE;

/// Bytes that may wait for the other side to take them.
pub const MOST_UNSENT: usize = 2 * LONGEST_LINE;
const RETRY: Duration = Duration::from_millis(500);

/// A way to send lines to the editor and to receive its own. No method may block.
pub trait Transport {
    /// The line has no line break. It may be dropped while there is no connection.
    fn send(&mut self, line: &str);
    /// The next whole line, if one has come. It is called in every update, so it is the place to
    /// connect, and to pass on what waits to be sent.
    fn receive(&mut self) -> Result<Option<String>, Lost>;
    /// Gives up the connection. A later [`receive`](Self::receive) makes a new one.
    fn close(&mut self);
}

/// A [`Transport`]'s connection has broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lost;

pub struct Wire {
    stream: BufReader<TcpStream>,
    /// The line that is coming in.
    line: Vec<u8>,
    unsent: VecDeque<u8>,
    has_overflowed: bool,
}

impl Wire {
    pub fn new(stream: TcpStream) -> io::Result<Self> {
        stream.set_nonblocking(true)?;
        stream.set_nodelay(true)?;
        let stream = BufReader::with_capacity(1 << 16, stream);
        Ok(Self { stream, line: Vec::new(), unsent: VecDeque::new(), has_overflowed: false })
    }

    /// The line leaves with the next [`receive`](Self::receive).
    pub fn send(&mut self, line: &str) {
        self.has_overflowed |= self.unsent.len() + line.len() > MOST_UNSENT;
        if !self.has_overflowed {
            self.unsent.extend(line.as_bytes());
            self.unsent.push_back(b'\n');
        }
    }

    /// The next whole line, if one has come. After an error the wire is of no more use.
    pub fn receive(&mut self, longest: usize) -> io::Result<Option<String>> {
        match self.exchange(longest) {
            Err(error) if is_busy(&error) => Ok(None),
            exchanged => exchanged.map(Some),
        }
    }

    fn exchange(&mut self, longest: usize) -> io::Result<String> {
        if self.has_overflowed {
            return Err(io::Error::other("it takes nothing of what is sent to it"));
        }
        while !self.unsent.is_empty() {
            match self.stream.get_ref().write(self.unsent.as_slices().0) {
                Ok(count @ 1..) => drop(self.unsent.drain(..count)),
                // What it sent before it left is still to be read.
                _ => break,
            }
        }
        let room = (longest + 1).saturating_sub(self.line.len()) as u64;
        io::Read::take(&mut self.stream, room).read_until(b'\n', &mut self.line)?;
        match self.line.pop() {
            Some(b'\n') => {
                Ok(String::from_utf8_lossy(&std::mem::take(&mut self.line)).into_owned())
            }
            _ if self.line.len() >= longest => {
                Err(io::Error::other(format!("it sent a line of more than {longest} bytes")))
            }
            _ => Err(ErrorKind::UnexpectedEof.into()),
        }
    }
}

fn is_busy(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

/// A game's way to the editor. It connects on a thread of its own, again and again.
pub struct Dialler {
    address: SocketAddr,
    wire: Option<Wire>,
    attempt: Option<JoinHandle<io::Result<Wire>>>,
    next_attempt: Instant,
}

impl Dialler {
    pub fn new(address: SocketAddr) -> Self {
        Self { address, wire: None, attempt: None, next_attempt: Instant::now() }
    }

    fn dial(&mut self) {
        if let Some(attempt) = self.attempt.take_if(|attempt| attempt.is_finished()) {
            self.wire = attempt.join().ok().and_then(Result::ok);
            self.next_attempt = Instant::now() + RETRY;
        } else if self.attempt.is_none() && Instant::now() >= self.next_attempt {
            let address = self.address;
            let connect = move || Wire::new(TcpStream::connect_timeout(&address, 4 * RETRY)?);
            self.attempt = std::thread::Builder::new().spawn(connect).ok();
        }
    }
}

impl Transport for Dialler {
    fn send(&mut self, line: &str) {
        if let Some(wire) = &mut self.wire {
            wire.send(line);
        }
    }

    fn receive(&mut self) -> Result<Option<String>, Lost> {
        let Some(wire) = &mut self.wire else {
            self.dial();
            return Ok(None);
        };
        wire.receive(LONGEST_LINE).map_err(|_| Lost)
    }

    fn close(&mut self) {
        self.wire = None;
    }
}
