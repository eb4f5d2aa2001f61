//! Messages and progress bars on standard error.

use std::fmt::Display;
use std::io::Write;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Unlike `eprintln!`, this does not panic when standard error is closed.
pub fn say(message: impl Display) {
    let _ = writeln!(std::io::stderr(), "{message}");
}

/// A bar that shows on a terminal only, and clears itself. `counts` is an indicatif template.
pub fn bar(action: impl Into<String>, total: u64, counts: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!(
        "{{prefix}} {{wide_bar}} {counts} {{msg}} {{eta}} left"
    ));
    ProgressBar::new(total)
        .with_style(style.expect("the template is valid"))
        .with_prefix(action.into())
        .with_finish(ProgressFinish::AndClear)
}
