//! The site's files, through the loader in `web/boot.js`.

use js_sys::Uint8Array;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

use super::thrown;
use cipherlens_worker::protocol::Result;

#[wasm_bindgen(js_namespace = cipherlens)]
extern "C" {
    #[wasm_bindgen(js_name = names)]
    pub fn asset_names() -> Vec<String>;

    /// The fragment that a saved file opens with, or nothing.
    #[wasm_bindgen(js_name = savedLink)]
    pub fn saved_link() -> String;

    /// The page's HTML before anything ran, with no asset in it.
    pub(super) fn shell() -> String;

    /// Gzipped, in Base64.
    #[wasm_bindgen(catch)]
    pub(super) async fn packed(name: &str) -> std::result::Result<JsValue, JsValue>;

    #[wasm_bindgen(catch)]
    async fn bytes(name: &str) -> std::result::Result<JsValue, JsValue>;

    #[wasm_bindgen(catch)]
    async fn json(name: &str) -> std::result::Result<JsValue, JsValue>;

    #[wasm_bindgen(catch, js_name = startWorker)]
    pub(super) async fn start_worker(program: &str) -> std::result::Result<JsValue, JsValue>;

    /// "none", "software" or "hardware".
    #[wasm_bindgen(js_name = gpuKind)]
    pub(super) async fn gpu_kind() -> JsValue;
}

pub async fn load_asset(name: &str) -> Result<Vec<u8>> {
    Ok(bytes(name).await.map_err(thrown)?.unchecked_into::<Uint8Array>().to_vec())
}

pub async fn load_json<T: DeserializeOwned>(name: &str) -> Result<T> {
    Ok(serde_wasm_bindgen::from_value(json(name).await.map_err(thrown)?)?)
}
