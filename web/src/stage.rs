//! The state that every view shares.

use std::sync::Arc;

use leptos::prelude::*;

use super::host::{Client, Engine, Work};
use super::link::{Backend, Link, Secret, Theme};
use cipherlens_worker::protocol::Problem;

#[derive(Clone, PartialEq)]
pub enum Status {
    Loading,
    Working,
    Done,
    Failed(Problem),
}

/// Weights that the visitor opened from a file.
#[derive(Clone, PartialEq)]
pub struct OwnWeights {
    pub name: String,
    pub bytes: Arc<[u8]>,
}

#[derive(Clone, Copy)]
pub struct Stage {
    pub link: RwSignal<Link>,
    pub status: RwSignal<Status>,
    /// The one that computes what is shown.
    pub backend: RwSignal<Option<Backend>>,
    pub hidden: RwSignal<Vec<Secret>>,
    pub own_weights: RwSignal<Option<OwnWeights>>,
    /// The shipped files that the demo on screen needs.
    pub assets: RwSignal<Vec<String>>,
    pub visible: Signal<bool>,
    pub is_embed: bool,
    pub engine: Engine,
}

impl Stage {
    pub fn new(link: Link, engine: Engine, visible: Signal<bool>) -> Self {
        let stage = Self {
            status: RwSignal::new(Status::Loading),
            backend: RwSignal::new(None),
            hidden: RwSignal::new(link.hidden()),
            own_weights: RwSignal::new(None),
            assets: RwSignal::new(Vec::new()),
            is_embed: link.is_embed(),
            link: RwSignal::new(link),
            visible,
            engine,
        };
        Effect::new(move || stage.describe_on_root());
        Effect::new(move || {
            if stage.status.get() == Status::Done && stage.link.read_untracked().backend.is_none() {
                engine.race_in_background();
            }
        });
        stage
    }

    pub fn edit(self, change: impl FnOnce(&mut Link)) {
        self.link.update(change);
        self.link.get_untracked().without_secrets().show_in_address_bar();
    }

    /// A part of the link, which notifies only when that part changes.
    pub fn watch<T: PartialEq + Send + Sync + 'static>(
        self,
        part: impl Fn(&Link) -> T + Send + Sync + 'static,
    ) -> Memo<T> {
        Memo::new(move |_| self.link.with(&part))
    }

    /// False for a slide that the talk has not reached, which should cost nothing until then.
    pub fn has_been_seen(self) -> Memo<bool> {
        Memo::new(move |before| before == Some(&true) || self.visible.get())
    }

    pub async fn worker(self, work: Work) -> Result<Client, Problem> {
        let asked = self.link.read_untracked().backend;
        let client = self.engine.choose(asked, work).await?;
        self.backend.set(Some(client.backend));
        Ok(client)
    }

    pub fn hides(self, secret: Secret) -> bool {
        self.hidden.read().contains(&secret)
    }

    pub fn reveal(self, secret: Secret) {
        self.hidden.write().retain(|&hidden| hidden != secret);
    }

    /// For styles, and for scripts that wait on the page.
    fn describe_on_root(self) {
        let state = match *self.status.read() {
            Status::Loading => "loading",
            Status::Working => "working",
            Status::Done => "done",
            Status::Failed(_) => "error",
        };
        let theme =
            self.link.read().theme.map(|theme| if theme == Theme::Dark { "dark" } else { "light" });
        let attributes = [
            ("data-state", Some(state)),
            ("data-backend", self.backend.get().map(Backend::id)),
            ("data-theme", theme),
            ("data-embed", self.is_embed.then_some("")),
        ];
        let root = document().document_element().expect("a page has a root");
        for (name, value) in attributes {
            _ = value.map_or_else(
                || root.remove_attribute(name),
                |value| root.set_attribute(name, value),
            );
        }
    }
}

pub fn use_stage() -> Stage {
    expect_context()
}
