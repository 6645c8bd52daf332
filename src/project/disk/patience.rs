//! A virus scanner or a sync tool holds a file for a moment after each change, and on Windows that bars replacing it.

use std::io::{self, ErrorKind};
use std::time::Duration;

/// Milliseconds before each further try.
const PAUSES: [u64; 7] = [5, 15, 30, 50, 100, 300, 500];

fn may_pass(error: &io::Error) -> bool {
    const SHARING_VIOLATION: i32 = 32;
    const LOCK_VIOLATION: i32 = 33;
    let is_held = error.kind() == ErrorKind::PermissionDenied
        || matches!(error.raw_os_error(), Some(SHARING_VIOLATION | LOCK_VIOLATION));
    error.kind() == ErrorKind::ResourceBusy || (cfg!(windows) && is_held)
}

/// Tries again for a second while the file is held.
pub fn patiently(mut change: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    for pause in PAUSES {
        match change() {
            Err(error) if may_pass(&error) => std::thread::sleep(Duration::from_millis(pause)),
            outcome => return outcome,
        }
    }
    change()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_held_file_is_tried_again_and_a_missing_one_is_not() {
        for (kind, wanted) in
            [(ErrorKind::ResourceBusy, (true, 3)), (ErrorKind::NotFound, (false, 1))]
        {
            let mut tries = 0;
            let outcome = patiently(|| {
                tries += 1;
                if tries < 3 { Err(kind.into()) } else { Ok(()) }
            });
            assert_eq!((outcome.is_ok(), tries), wanted);
        }
    }
}
