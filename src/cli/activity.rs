//! What the program is doing, kept in a form that can be read without allocating when memory has run out.

use std::cell::Cell;
use std::fmt::{self, Display};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use rayster_core::diagnostic::printable;

/// Text of bounded length, stored inline.
#[derive(Clone, Copy)]
struct Label {
    bytes: [u8; Self::CAPACITY],
    len: usize,
    /// The number of the activity that it belongs to. Zero is none.
    activity: u64,
}

impl Label {
    const CAPACITY: usize = 512;
    const EMPTY: Self = Self { bytes: [0; Self::CAPACITY], len: 0, activity: 0 };

    fn new(text: &str) -> Self {
        let text = printable(text);
        let mut label = Self { len: text.floor_char_boundary(Self::CAPACITY), ..Self::EMPTY };
        label.bytes[..label.len].copy_from_slice(&text.as_bytes()[..label.len]);
        label
    }

    fn text(&self) -> &str {
        str::from_utf8(&self.bytes[..self.len]).unwrap_or_default()
    }
}

/// Nothing allocates while this is locked, so the allocator can always lock it.
static CURRENT: Mutex<Label> = Mutex::new(Label::EMPTY);

thread_local! {
    /// Assets are loaded in parallel, so each thread has its own.
    static LAST_OPENED: Cell<Label> = const { Cell::new(Label::EMPTY) };
}

fn current() -> Label {
    *CURRENT.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts an activity, such as "loading a.json". It lasts until the next one starts.
pub fn start(description: impl Display) {
    let label = Label::new(&description.to_string());
    let mut current = CURRENT.lock().unwrap_or_else(PoisonError::into_inner);
    *current = Label { activity: current.activity + 1, ..label };
}

/// Records that this thread has opened a file for the current activity.
pub fn file_opened(path: &Path) {
    LAST_OPENED.set(Label { activity: current().activity, ..Label::new(&path.to_string_lossy()) });
}

/// Displays as " while loading a.json (last file opened: b.png)", or as nothing. It doesn't allocate.
pub struct While;

impl Display for While {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let current = current();
        if current.activity == 0 {
            return Ok(());
        }
        write!(f, " while {}", current.text())?;
        let file = LAST_OPENED.get();
        if file.activity == current.activity && !current.text().ends_with(file.text()) {
            write!(f, " (last file opened: {})", file.text())?;
        }
        Ok(())
    }
}
