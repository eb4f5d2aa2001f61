//! Messages and progress bars on standard error.

use std::fmt::Display;
use std::io::Write;
use std::ops::ControlFlow;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use relgraph::learn::Progress;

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

/// An observer that shows how many pairs are done, until it is dropped.
pub fn pairs(action: &str) -> impl FnMut(Progress) -> ControlFlow<()> {
    let bar = bar(action, 0, "{pos}/{len} pairs");
    move |status| {
        bar.set_length(status.total as u64);
        bar.set_position(status.done as u64);
        ControlFlow::Continue(())
    }
}
