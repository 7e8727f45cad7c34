//! The page and its assets as one HTML file.

use js_sys::Array;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, BlobPropertyBag, HtmlAnchorElement, Url};

use super::assets::{packed, shell};
use super::client::program;
use super::thrown;
use crate::link::Backend;
use cipherlens_worker::protocol::Result;

/// The code that a demo needs. The CPU's worker always comes along, for a machine with no WebGPU.
pub fn program_assets(backend: Option<Backend>) -> Vec<String> {
    let gpu = backend.filter(|&backend| backend != Backend::Cpu).map(program);
    let programs = ["page", program(Backend::Cpu)].into_iter().chain(gpu);
    programs.flat_map(|program| [format!("{program}.js"), format!("{program}_bg.wasm")]).collect()
}

/// `fragment` is percent-encoded and the assets are Base64, so neither can end its element.
pub async fn save_as_one_file(fragment: &str, assets: &[String]) -> Result<()> {
    let shell = shell();
    let (head, body) = shell.split_at(shell.find("</head>").unwrap_or_default());
    let parts = Array::of1(
        &format!(r#"{head}<script type="text/plain" data-link>{fragment}</script>"#).into(),
    );
    for name in assets {
        parts.push(&format!(r#"<script type="text/plain" data-asset="{name}">"#).into());
        parts.push(&packed(name).await.map_err(thrown)?);
        parts.push(&"</script>".into());
    }
    parts.push(&body.into());
    download(&parts).map_err(thrown)
}

fn download(parts: &Array) -> std::result::Result<(), JsValue> {
    let options = BlobPropertyBag::new();
    options.set_type("text/html");
    let address = Url::create_object_url_with_blob(&Blob::new_with_str_sequence_and_options(
        parts, &options,
    )?)?;
    let anchor: HtmlAnchorElement = document().create_element("a")?.unchecked_into();
    anchor.set_href(&address);
    anchor.set_download("cipherlens.html");
    anchor.click();
    // Safari reads the blob some time after the click.
    set_timeout(move || _ = Url::revoke_object_url(&address), std::time::Duration::from_secs(60));
    Ok(())
}
