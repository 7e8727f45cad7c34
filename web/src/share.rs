//! Takes the demo on screen elsewhere: as a link, as a frame for a slide, or as one file.

use leptos::html::Dialog;
use leptos::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};

use super::host;
use super::link::{Flag, Link, Secret};
use super::stage::{Stage, use_stage};
use cipherlens_worker::protocol::Problem;

#[derive(Clone, Copy)]
struct Sharing {
    stage: Stage,
    hide: [RwSignal<bool>; Secret::ALL.len()],
    /// What was last copied, shown as well because a browser may refuse the clipboard.
    copied: RwSignal<Option<String>>,
    outcome: RwSignal<String>,
}

impl Sharing {
    /// It names the backend, since another would round differently and not repeat the run.
    fn link(self, embed: bool) -> Link {
        let hidden = Secret::ALL.into_iter().zip(self.hide).filter(|(_, hide)| hide.get());
        let hide = Vec::from_iter(hidden.map(|(secret, _)| secret.id())).join(",");
        Link {
            backend: self.stage.backend.get(),
            embed: embed.then_some(Flag::On),
            paused: (!embed && !hide.is_empty()).then_some(Flag::On),
            hide: Some(hide).filter(|hide| !hide.is_empty()),
            ..self.stage.link.get()
        }
    }

    fn copy_link(self) {
        let link = self.link(false);
        link.show_in_address_bar();
        self.copy(address(&link));
    }

    fn copy_frame(self) {
        let source = address(&self.link(true)).replace('&', "&amp;").replace('"', "%22");
        let style = "width:100%;aspect-ratio:16/9;border:0";
        self.copy(format!(r#"<iframe src="{source}" title="Cipherlens" sandbox="allow-scripts" style="{style}"></iframe>"#));
    }

    fn copy(self, text: String) {
        self.copied.set(Some(text.clone()));
        self.outcome.set("Copy it from here:".to_owned());
        // A page served without HTTPS has no clipboard at all.
        if window().is_secure_context() {
            let writing = JsFuture::from(window().navigator().clipboard().write_text(&text));
            spawn_local(async move {
                if writing.await.is_ok() {
                    self.outcome.try_set("Copied.".to_owned());
                }
            });
        }
    }

    fn save(self, link: Link, assets: Vec<String>) {
        self.copied.set(None);
        self.outcome.set("Gathering the parts…".to_owned());
        spawn_local(async move {
            let saved = host::save_as_one_file(&link.fragment(), &assets).await;
            self.outcome
                .try_set(saved.map_or_else(|Problem(words)| words, |()| "Saved.".to_owned()));
        });
    }

    fn save_demo(self) {
        let link = self.link(true);
        let mut assets = host::program_assets(link.backend);
        assets.extend(self.stage.assets.get());
        self.save(link, assets);
    }
}

fn address(link: &Link) -> String {
    let here = window().location().href().unwrap_or_default();
    format!("{}#{}", here.split('#').next().unwrap_or_default(), link.fragment())
}

#[component]
pub fn Share() -> impl IntoView {
    let stage = use_stage();
    let hide = Secret::ALL.map(|secret| RwSignal::new(untrack(|| stage.hides(secret))));
    let sharing =
        Sharing { stage, hide, copied: RwSignal::new(None), outcome: RwSignal::default() };
    let dialog = NodeRef::<Dialog>::new();
    let open = move |_| {
        sharing.copied.set(None);
        sharing.outcome.set(String::new());
        dialog.get().map(|dialog| dialog.show_modal());
    };
    let option = |(secret, hide): (Secret, RwSignal<bool>)| {
        view! {
            <label class="check">
                <input type="checkbox" bind:checked=hide />
                {format!("Hide the {} until I reveal it", secret.id())}
            </label>
        }
    };
    let copied = move |text| view! { <textarea id="shared" aria-label="What was copied" readonly prop:value=text /> };

    view! {
        <button class="share" on:click=open>"Share"</button>
        <dialog node_ref=dialog aria-labelledby="share-title">
            <h2 id="share-title">"Share this demo"</h2>
            <p>"What you share holds your message and key, even when it hides them on screen."</p>
            {Secret::ALL.into_iter().zip(hide).map(option).collect_view()}
            <Show when=move || stage.own_weights.read().is_some()>
                <p class="note">"Your weights file is not included: the default model takes its place."</p>
            </Show>
            <h3>"On the web"</h3>
            <div class="row">
                <button on:click=move |_| sharing.copy_link()>"Copy link"</button>
                <button on:click=move |_| sharing.copy_frame()>"Copy iframe code"</button>
            </div>
            <h3>"Save as one file, for a room with no network"</h3>
            <div class="row">
                <button on:click=move |_| sharing.save_demo()>"Save this demo"</button>
                <button on:click=move |_| sharing.save(sharing.link(false), host::asset_names())>
                    "Save everything"
                </button>
            </div>
            <p role="status">{sharing.outcome}</p>
            {move || sharing.copied.get().map(copied)}
            <form method="dialog">
                <button class="primary">"Close"</button>
            </form>
        </dialog>
    }
}
