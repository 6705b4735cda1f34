//! Standard output and standard error. Neither panics when its reader has gone.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Writes a line of results.
pub fn print(line: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{line}")
}

/// Writes a line for the user, if there is still one to read it.
pub fn say(line: impl Display) {
    let _unheard = io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// Says where the user's edits went, when files were written again.
pub fn say_kept(edited: &[PathBuf]) {
    edited.iter().for_each(|path| say(format_args!("kept your edited file as {}", path.display())));
}

/// A bar up to `length`, or a spinner. It shows only on a terminal, and goes when it is dropped.
pub fn progress(message: impl Into<String>, length: Option<u64>) -> ProgressBar {
    let (bar, template) = match length {
        Some(length) => (ProgressBar::new(length), "{spinner} {msg} {wide_bar} {percent}% {elapsed}"),
        None => (ProgressBar::new_spinner(), "{spinner} {msg} {elapsed}"),
    };
    let style = ProgressStyle::with_template(template).expect("the templates above are valid");
    let bar = bar.with_style(style).with_message(message.into()).with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(100));
    }
    bar
}

/// `word` as a shell reads it back, for commands that we suggest.
pub fn quoted(word: impl Display) -> String {
    let word = word.to_string();
    shlex::try_quote(&word).map_or_else(|_| word.clone(), Into::into)
}
