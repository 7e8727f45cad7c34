use std::sync::LazyLock;

use anyhow::Result;
use cipherlens_core::Job;
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

/// Jobs on several devices each get a line.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Runs a job to its end, with a bar if standard error is a terminal. `note` words the latest step.
pub async fn drive<J: Job>(
    job: &mut J,
    title: &str,
    note: impl Fn(&J, J::Report) -> String,
) -> Result<()> {
    let style =
        ProgressStyle::with_template("{prefix} {wide_bar} {percent:>3}% {eta:>3} left  {msg}")?;
    let bar = BARS
        .add(ProgressBar::new(job.progress().total))
        .with_position(job.progress().done)
        .with_style(style)
        .with_prefix(title.to_owned())
        .with_finish(ProgressFinish::AndClear);
    // A resumed run has not done its earlier work in no time.
    bar.reset_eta();
    while !job.progress().is_finished() {
        let report = job.step().await?;
        bar.set_message(note(job, report));
        bar.set_position(job.progress().done);
    }
    Ok(())
}
