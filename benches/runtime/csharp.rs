//! Workload W2 through the C# package, in a process of its own that takes its turn like any other workload.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::Crowd;

/// The variable that holds the path of `Guard.cs`, compiled.
pub const PROGRAM: &str = "PLEACH_GUARD_EXE";

struct Mono(Child, BufReader<ChildStdout>);

impl Mono {
    fn ask(&mut self, line: &str) -> String {
        let mut answer = String::new();
        writeln!(self.0.stdin.as_ref().unwrap(), "{line}")
            .and_then(|()| self.1.read_line(&mut answer))
            .unwrap();
        answer.trim().to_owned()
    }
}

impl Crowd for Mono {
    /// It plays all its ticks at once.
    fn tick(&mut self, tick: usize) {
        if tick == 0 {
            assert_eq!(self.ask("play"), "played");
        }
    }

    fn verify(&mut self) {
        assert_eq!(self.ask("end"), "True");
        self.0.wait().unwrap();
    }
}

pub fn guards(agents: usize) -> Box<dyn Crowd> {
    let mut command = Command::new("mono");
    command.arg(std::env::var_os(PROGRAM).unwrap()).arg(agents.to_string());
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    writeln!(child.stdin.as_ref().unwrap(), "{}", crate::guard::bundle()).unwrap();
    let output = BufReader::new(child.stdout.take().unwrap());
    let mut mono = Mono(child, output);
    // As in Rust, a first round is not timed.
    mono.tick(0);
    Box::new(mono)
}
