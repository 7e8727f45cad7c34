//! Async work that follows signals.

use futures::future::abortable;
use leptos::prelude::*;

use super::stage::{Status, use_stage};
use cipherlens_worker::protocol::Result;

/// Runs the task that `plan` makes, and again whenever a signal that `plan` read changes. The
/// earlier task is dropped first, so a stale result can never reach the screen.
pub fn follow<Task>(plan: impl Fn() -> Option<Task> + 'static)
where
    Task: Future<Output = Result<()>> + 'static,
{
    let status = use_stage().status;
    Effect::new(move || {
        let Some(task) = plan() else { return };
        let (task, handle) = abortable(task);
        on_cleanup(move || handle.abort());
        wasm_bindgen_futures::spawn_local(async move {
            if let Ok(Err(problem)) = task.await {
                status.try_set(Status::Failed(problem));
            }
        });
    });
}
