use cipherlens_core::weights::{LARGEST_FILE, WeightsError};
use js_sys::Uint8Array;
use leptos::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::File;

use crate::host::thrown;
use crate::link::Secret;
use crate::stage::{OwnWeights, Status, use_stage};
use cipherlens_worker::protocol::Result;

/// A view's controls. An embed folds them away until the audience asks for something else.
#[component]
pub fn Settings(children: Children) -> impl IntoView {
    let fields = view! { <div class="settings">{children()}</div> };
    if use_stage().is_embed {
        view! { <details class="drawer"><summary>"Change"</summary> {fields}</details> }.into_any()
    } else {
        fields.into_any()
    }
}

/// A labelled menu of `(value, name)` options.
#[component]
pub fn Choice(
    label: &'static str,
    #[prop(into)] options: Signal<Vec<(&'static str, String)>>,
    #[prop(into)] value: Signal<&'static str>,
    on_choose: impl Fn(String) + 'static,
) -> impl IntoView {
    let option = move |(id, name)| view! { <option value=id prop:selected=move || value.get() == id>{name}</option> };
    view! {
        <label class="field">
            <span>{label}</span>
            <select aria-label=label on:change:target=move |event| on_choose(event.target().value())>
                {move || options.get().into_iter().map(option).collect_view()}
            </select>
        </label>
    }
}

/// While the secret is hidden, its children are not in the page at all.
#[component]
pub fn Veil(secret: Secret, children: ChildrenFn) -> impl IntoView {
    let stage = use_stage();
    let button = move || {
        view! { <button class="veil" on:click=move |_| stage.reveal(secret)>"Reveal the " {secret.id()}</button> }
    };
    view! { <Show when=move || !stage.hides(secret) fallback=button>{children()}</Show> }
}

#[component]
pub fn OpenWeights() -> impl IntoView {
    let stage = use_stage();
    let open = move |file: File| {
        spawn_local(async move {
            match read(&file).await {
                Ok(weights) => _ = stage.own_weights.try_set(Some(weights)),
                Err(problem) => _ = stage.status.try_set(Status::Failed(problem)),
            }
        });
    };
    view! {
        <label class="open-weights">
            "Open weights from your own training"
            <input
                type="file"
                on:change:target=move |event| {
                    event.target().files().and_then(|files| files.get(0)).map(open);
                    event.target().set_value("");
                }
            />
        </label>
    }
}

async fn read(file: &File) -> Result<OwnWeights> {
    if file.size() > LARGEST_FILE as f64 {
        return Err(WeightsError::TooLarge.into());
    }
    let buffer = JsFuture::from(file.array_buffer()).await.map_err(thrown)?;
    Ok(OwnWeights { name: file.name(), bytes: Uint8Array::new(&buffer).to_vec().into() })
}
