//! The browser around the page: its files, workers, slides and clickers.

mod assets;
mod clicker;
mod client;
mod engine;
mod standalone;
mod visibility;

pub use assets::{asset_names, load_asset, load_json, saved_link};
pub use clicker::{Beats, follow_clicker};
pub use client::Client;
pub use engine::{ENGLISH, Engine, Work};
pub use standalone::{program_assets, save_as_one_file};
pub use visibility::visibility;

use cipherlens_core::Seed;
use wasm_bindgen::JsValue;

use cipherlens_worker::protocol::Problem;

/// The message of a JavaScript exception.
pub fn thrown(error: JsValue) -> Problem {
    Problem(js_sys::Error::from(error).message().into())
}

pub fn fresh_seed() -> Seed {
    Seed((js_sys::Math::random() * 2_f64.powi(52)) as u64)
}
