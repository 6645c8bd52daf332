//! A recording's file, line by line.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::Bundle;
use crate::runtime::recording::format::{FORMAT, LONGEST_LINE, Line};
use crate::tree::Json;

/// Whether the file says that it is a game's recording.
pub fn is_recording(path: &Path) -> bool {
    crate::project::Output::Recording.is_at(path)
}

/// serde_json counts lines within the one that it is given.
fn words_of(fault: &serde_json::Error) -> String {
    fault.to_string().replace(" at line 1 column ", " at column ")
}

/// The bundle in a recording's first line.
pub fn read_header(text: &str) -> Result<Bundle, String> {
    #[derive(Deserialize)]
    struct Header<'a> {
        format: Option<Json>,
        version: Option<Json>,
        #[serde(borrow)]
        bundle: Option<&'a RawValue>,
    }
    let Header { format, version, bundle } = serde_json::from_str(text).map_err(|fault| {
        format!("this is not the whole first line of a game's recording: {}", words_of(&fault))
    })?;
    let fields = [("format", format), ("version", version)].into_iter();
    let fields = fields.filter_map(|(name, value)| Some((name.to_owned(), value?)));
    FORMAT.open::<Json>(Json::Object(fields.collect())).map_err(|fault| fault.message)?;
    let bundle = bundle.ok_or("the first line lacks \"bundle\"")?;
    Bundle::from_json(bundle.get()).map_err(|error| error.to_string())
}

pub fn read_line(text: &str) -> Result<Line, String> {
    serde_json::from_str(text).map_err(|fault| words_of(&fault))
}

pub struct Lines {
    path: PathBuf,
    file: BufReader<File>,
    bytes: Vec<u8>,
    /// Where the next line begins.
    pub offset: u64,
    /// Lines that have been read.
    count: u64,
    /// The last line was cut short, as by a crash, and has been left out.
    pub was_cut: bool,
}

impl Lines {
    pub(super) fn at(path: &Path, offset: u64) -> Result<Self, String> {
        let unreadable = |error| format!("{}: cannot be read: {error}", path.display());
        let mut file = File::open(path).map_err(unreadable)?;
        if offset > 0 {
            file.seek(SeekFrom::Start(offset)).map_err(unreadable)?;
        }
        let file = BufReader::with_capacity(1 << 16, file);
        Ok(Self {
            path: path.to_owned(),
            file,
            bytes: Vec::new(),
            offset,
            count: 0,
            was_cut: false,
        })
    }

    pub fn open(path: &Path) -> Result<(Self, Bundle), String> {
        let mut lines = Self::at(path, 0)?;
        if !lines.advance()? {
            return Err(format!("{}: the file is empty", path.display()));
        }
        let text = std::str::from_utf8(&lines.bytes)
            .map_err(|_| "the file is not UTF-8 text; save it with the encoding UTF-8".to_owned());
        let bundle = text.and_then(|text| read_header(text.trim_start_matches('\u{feff}')));
        let bundle = bundle.map_err(|cause| lines.blame(&cause))?;
        Ok((lines, bundle))
    }

    /// A message about the line that was read last.
    pub fn blame(&self, cause: &str) -> String {
        format!("{}:{}: {cause}", self.path.display(), self.count)
    }

    /// Reads the next line that is not blank. False at the end.
    fn advance(&mut self) -> Result<bool, String> {
        loop {
            self.bytes.clear();
            self.count += 1;
            let read =
                (&mut self.file).take(LONGEST_LINE as u64 + 1).read_until(b'\n', &mut self.bytes);
            let count =
                read.map_err(|error| format!("{}: cannot be read: {error}", self.path.display()))?;
            self.offset += count as u64;
            if count > LONGEST_LINE {
                let limit = LONGEST_LINE >> 20;
                return Err(self.blame(&format!("the line is longer than the limit of {limit} MB")));
            } else if count == 0 || !self.bytes.trim_ascii().is_empty() {
                return Ok(count > 0);
            }
        }
    }

    /// With an agent, the ticks of all others are passed over without being parsed.
    pub fn next(&mut self, agent: Option<u64>) -> Result<Option<Line>, String> {
        let own = agent.map(|agent| format!("{agent},"));
        while self.advance()? {
            let rest = self.bytes.strip_prefix(br#"{"tick":{"agent":"#);
            if rest.zip(own.as_ref()).is_some_and(|(rest, own)| !rest.starts_with(own.as_bytes())) {
                continue;
            }
            // A script's strings may hold any bytes.
            return match read_line(&String::from_utf8_lossy(&self.bytes)) {
                Ok(line) => Ok(Some(line)),
                Err(_) if !self.bytes.ends_with(b"\n") => {
                    self.was_cut = true;
                    Ok(None)
                }
                Err(_) if read_header(&String::from_utf8_lossy(&self.bytes)).is_ok() => Err(self
                    .blame("another recording begins here; give each recording a file of its own")),
                Err(cause) => Err(self.blame(&cause)),
            };
        }
        Ok(None)
    }
}
