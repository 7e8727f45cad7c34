//! Finds weights by path, or by the name of a shipped model.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context as _, Result};
use cipherlens_core::weights::{LARGEST_FILE, Weights, WeightsError};

use crate::failure::refuse;

/// A file wins over a shipped model of the same name.
pub fn load(name: &Path) -> Result<Weights> {
    let parsed = match shipped().find(|&(shipped, _)| name == shipped && !name.is_file()) {
        Some((_, bytes)) => Weights::from_bytes(bytes),
        None => match read(name) {
            Ok(Some(bytes)) => Weights::from_bytes(&bytes),
            Ok(None) => Err(WeightsError::TooLarge),
            Err(error) => refuse!(
                "Cannot read {}: {error}. Give a weights file, or a name from `cipherlens models`.",
                name.display()
            ),
        },
    };
    parsed.with_context(|| name.display().to_string())
}

/// `None` for a file over the limit.
fn read(path: &Path) -> std::io::Result<Option<Vec<u8>>> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    let fits = file.metadata()?.len() <= LARGEST_FILE
        && file.take(LARGEST_FILE + 1).read_to_end(&mut bytes)? as u64 <= LARGEST_FILE;
    Ok(fits.then_some(bytes))
}

/// The name and contents of each embedded file.
#[cfg(feature = "shipped")]
pub fn shipped() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    static MODELS: include_dir::Dir =
        include_dir::include_dir!("$CARGO_MANIFEST_DIR/../static/models");
    MODELS.files().filter_map(|file| {
        Some((file.path().to_str()?.strip_suffix(".safetensors")?, file.contents()))
    })
}

#[cfg(not(feature = "shipped"))]
pub fn shipped() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    std::iter::empty()
}
