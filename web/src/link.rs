//! The page's state, as the fragment of its address spells it.

use cipherlens_core::{Seed, text};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::host;
use cipherlens_worker::protocol::{Problem, Result};

const EXAMPLE: &str = "Meet me under the old clock at 9:15, and bring the blue notebook.";
const LONGEST_MESSAGE: usize = 100_000;
const LONGEST_LINK: usize = 1_000_000;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Link {
    pub view: View,
    pub cipher: Option<String>,
    pub rounds: Option<usize>,
    pub key: Option<String>,
    pub text: Option<String>,
    /// What is known of a ciphertext's message: some letters, and a word.
    pub pins: Option<String>,
    pub word: Option<String>,
    pub model: Option<Model>,
    /// A second model, which reads the same message.
    pub beside: Option<Model>,
    pub from: Option<String>,
    pub to: Option<String>,
    /// Whether the model is told which cipher it is reading.
    pub told: Option<Flag>,
    pub seed: Option<u32>,
    pub backend: Option<Backend>,
    pub theme: Option<Theme>,
    pub embed: Option<Flag>,
    pub paused: Option<Flag>,
    /// Names of [`Secret`]s, with commas between.
    pub hide: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum View {
    #[default]
    Decrypt,
    Game,
    Recover,
    Crack,
    Results,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Model {
    Live,
    Shipped,
    Paper,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Backend {
    Cpu,
    WebGpu,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    Light,
    Dark,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Flag {
    #[serde(rename = "0")]
    Off,
    #[serde(rename = "1")]
    On,
}

/// What a speaker can keep from the audience, in the order that a clicker reveals them.
#[derive(Clone, Copy, PartialEq)]
pub enum Secret {
    Message,
    Key,
}

impl Secret {
    pub const ALL: [Self; 2] = [Self::Message, Self::Key];

    pub fn id(self) -> &'static str {
        match self {
            Self::Message => "message",
            Self::Key => "key",
        }
    }
}

impl Link {
    /// From the address or, in a saved file opened with none, as it was saved.
    pub fn current() -> Result<Self> {
        let hash = window().location().hash().unwrap_or_default();
        match hash.strip_prefix('#').filter(|fragment| !fragment.is_empty()) {
            Some(fragment) => Self::parse(fragment),
            None => Self::parse(&host::saved_link()),
        }
    }

    fn parse(fragment: &str) -> Result<Self> {
        if fragment.len() > LONGEST_LINK {
            return Err(Problem(format!(
                "This link is over {LONGEST_LINK} characters. Shorten its text."
            )));
        }
        serde_urlencoded::from_str(fragment).map_err(|error| {
            let is_wrong = |field: &&str| serde_urlencoded::from_str::<Self>(field).is_err();
            let field = fragment.split('&').find(is_wrong).unwrap_or("a field twice");
            Problem(format!("The link has {field}: {error}. Correct it, or leave it out."))
        })
    }

    pub fn fragment(&self) -> String {
        serde_urlencoded::to_string(self).expect("a link is flat")
    }

    /// All that may enter the address bar unasked, since browsers keep and sync what is there.
    pub fn without_secrets(self) -> Self {
        Self { key: None, text: None, pins: None, word: None, ..self }
    }

    /// Another view, with the settings that apply to all.
    pub fn for_view(&self, view: View) -> Self {
        Self { view, backend: self.backend, theme: self.theme, ..Self::default() }
    }

    pub fn show_in_address_bar(&self) {
        // A sandbox may forbid this, and the page works without it.
        let address = format!("#{}", self.fragment());
        _ = window()
            .history()
            .and_then(|history| history.replace_state_with_url(&0.into(), "", Some(&address)));
    }

    pub fn message(&self) -> &str {
        self.text.as_deref().unwrap_or(EXAMPLE)
    }

    pub fn checked_message(&self) -> Result<&str> {
        if self.message().chars().count() > LONGEST_MESSAGE {
            return Err(Problem(format!(
                "The message is over {LONGEST_MESSAGE} characters. Use the command line."
            )));
        }
        Ok(text::require(self.message())?)
    }

    pub fn seed(&self) -> Seed {
        Seed(self.seed.unwrap_or(1).into())
    }

    pub fn is_embed(&self) -> bool {
        self.embed == Some(Flag::On)
    }

    pub fn starts_paused(&self) -> bool {
        self.paused.or(self.embed) == Some(Flag::On)
    }

    pub fn hidden(&self) -> Vec<Secret> {
        let names = self.hide.as_deref().unwrap_or_default().split(',');
        Secret::ALL
            .into_iter()
            .filter(|secret| names.clone().any(|name| name.trim() == secret.id()))
            .collect()
    }
}

impl Backend {
    pub fn id(self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::WebGpu => "webgpu",
        }
    }
}
