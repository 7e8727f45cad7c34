use leptos::prelude::*;

use crate::link::Backend;
use crate::stage::{Status, use_stage};
use cipherlens_worker::protocol::Problem;

#[component]
pub fn Alert() -> impl IntoView {
    let status = use_stage().status;
    let words = Memo::new(move |_| match status.get() {
        Status::Failed(Problem(words)) => Some(words),
        _ => None,
    });
    move || words.get().map(|words| view! { <p id="error" role="alert">{words}</p> })
}

/// Which backend ran and, if WebGPU was wanted, why it did not.
#[component]
pub fn BackendBadge() -> impl IntoView {
    let stage = use_stage();
    let words = move || match (stage.backend.get(), stage.engine.why_no_gpu()) {
        (None, _) => "Loading the model…".to_owned(),
        (Some(Backend::WebGpu), _) => "Computed here, on WebGPU.".to_owned(),
        (Some(Backend::Cpu), None) => "Computed here, on the CPU.".to_owned(),
        (Some(Backend::Cpu), Some(Problem(why))) => format!("Computed here, on the CPU. {why}"),
    };
    view! { <p id="backend">{words}</p> }
}
