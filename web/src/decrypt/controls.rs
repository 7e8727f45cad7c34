//! The cipher, the key, the model and the direction.

use cipherlens_core::ciphers::classical::Classical;
use cipherlens_core::ucgan::LONGEST_PERIOD;
use leptos::prelude::*;

use super::demo::{Demo, Domain, domain_id};
use super::title;
use crate::link::{Link, Model, Secret};
use crate::stage::use_stage;
use crate::ui::{Choice, KeyField, Settings, Veil};

#[component]
pub fn Controls(demo: Demo) -> impl IntoView {
    let stage = demo.stage;
    let cipher = stage.watch(|link| link.classical().ok());
    let choose = move |cipher| {
        stage.edit(|link| {
            *link = Link { cipher: Some(cipher), key: None, from: None, to: None, ..link.clone() }
        })
    };
    let direction = move |end: usize| {
        stage.watch(move |link| link.direction().map_or("", |ends| domain_id(ends[end])))
    };
    let domains = || options([None].into_iter().chain(Classical::ALL.map(Some)));

    view! {
        <Settings>
            <Choice
                label="Cipher"
                options=options(Classical::ALL.map(Some))
                value=Signal::derive(move || cipher.get().map_or("", Classical::id))
                on_choose=choose
            />
            <KeyFields cipher />
            <ModelChoice />
            <Choice label="From" options=domains() value=direction(0) on_choose=move |id| stage.edit(|link| link.from = Some(id)) />
            <Choice label="To" options=domains() value=direction(1) on_choose=move |id| stage.edit(|link| link.to = Some(id)) />
        </Settings>
    }
}

fn options(domains: impl IntoIterator<Item = Domain>) -> Vec<(&'static str, String)> {
    domains.into_iter().map(domain_id).map(|id| (id, title(id))).collect()
}

#[component]
fn KeyFields(cipher: Memo<Option<Classical>>) -> impl IntoView {
    let stage = use_stage();
    let key = stage.watch(Link::classical_key);
    let cipher = move || cipher.get().unwrap_or(Classical::Vigenere);

    // The phrase stays in its box only while the key is still the one that it made.
    let phrase = RwSignal::new(String::new());
    let key_from_phrase = move || {
        cipher().key_from_phrase(&phrase.read()).chars().take(LONGEST_PERIOD).collect::<String>()
    };
    let use_phrase = move |typed| {
        phrase.set(typed);
        stage.edit(|link| link.key = Some(key_from_phrase()));
    };
    view! {
        <Veil secret=Secret::Key>
            <KeyField label="Key" value=key draw_key=move |rng| cipher().random_key(rng) />
            <label class="field">
                <span>"Or a passphrase"</span>
                <input
                    autocomplete="off"
                    spellcheck="false"
                    placeholder="Any words"
                    prop:value=move || if key_from_phrase() == key.get() { phrase.get() } else { String::new() }
                    on:input:target=move |event| use_phrase(event.target().value())
                />
            </label>
        </Veil>
    }
}

/// Each with its name in a link, and for people.
const MODELS: [(Model, &str, &str); 3] = [
    (Model::Live, "live", "Learns now"),
    (Model::Shipped, "shipped", "Already trained"),
    (Model::Paper, "paper", "Paper’s network"),
];

pub fn model_title(model: Model) -> &'static str {
    MODELS[model as usize].2
}

#[component]
fn ModelChoice() -> impl IntoView {
    let stage = use_stage();
    let listed = || MODELS.into_iter().map(|(_, id, title)| (id, title.to_owned()));
    let id = |model: Option<Model>| MODELS[model.unwrap_or(Model::Live) as usize].1;
    let trained =
        |chosen: String| MODELS[1..].iter().find(|model| model.1 == chosen).map(|model| model.0);

    let own = move || stage.own_weights.read().as_ref().map(|own| ("own", own.name.clone()));
    let choose = move |chosen| {
        stage.own_weights.set(None);
        stage.edit(|link| link.model = trained(chosen));
    };
    view! {
        <Choice
            label="Model"
            options=Signal::derive(move || listed().chain(own()).collect())
            value=Signal::derive(move || own().map_or(id(stage.link.read().model), |(id, _)| id))
            on_choose=choose
        />
        <Choice
            label="Beside it"
            options=Vec::from_iter([(id(None), "Nothing".to_owned())].into_iter().chain(listed().skip(1)))
            value=stage.watch(move |link| id(link.beside))
            on_choose=move |chosen| stage.edit(|link| link.beside = trained(chosen))
        />
    }
}
