//! Results on their way out: files that are never half written, lines, and tables.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use cipherlens_core::Rate;
use comfy_table::Table;
use serde::Serialize;
use tempfile::NamedTempFile;

use crate::context::Context;
use crate::failure::refuse;

#[derive(clap::Args)]
pub struct OutFile {
    /// Where to save the weights
    #[arg(long = "out", value_name = "FILE")]
    pub path: PathBuf,

    /// Replace the file if it exists
    #[arg(long)]
    pub force: bool,
}

impl OutFile {
    /// Finds out now, rather than after a long training, whether saving would work.
    pub fn check(&self) -> Result<()> {
        self.check_for("--out")
    }

    /// `option` is how the user named it.
    pub fn check_for(&self, option: &str) -> Result<()> {
        let path = self.path.display();
        if self.path.is_dir() || self.path.to_string_lossy().ends_with(std::path::is_separator) {
            refuse!("{path} names a folder. Give {option} the name of a file.");
        }
        if self.path.symlink_metadata().is_ok() && !self.force {
            refuse!("{path} exists. Choose another {option}, or add --force to replace it.");
        }
        if let Err(error) = self.temporary() {
            refuse!("Cannot write {path}: {}. Choose another {option}.", error.kind());
        }
        Ok(())
    }

    /// Writes beside the destination and then renames, so that a failure loses nothing.
    pub fn save(&self, bytes: &[u8]) -> Result<()> {
        let save = || -> io::Result<_> {
            let mut file = self.temporary()?;
            file.write_all(bytes)?;
            file.as_file().sync_all()?;
            Ok(if self.force {
                file.persist(&self.path)
            } else {
                file.persist_noclobber(&self.path)
            }?)
        };
        save().map(drop).with_context(|| format!("Cannot save {}", self.path.display()))
    }

    /// A resumed run that writes the same bytes again needs no `--force`.
    pub fn save_if_changed(&self, bytes: &[u8]) -> Result<()> {
        if std::fs::read(&self.path).is_ok_and(|old| old == bytes) {
            return Ok(());
        }
        self.check()?;
        self.save(bytes)
    }

    /// Saves under the destination's name with a further extension, and replaces nothing.
    pub fn save_beside(&self, extension: &str, bytes: &[u8]) -> Result<PathBuf> {
        let mut path = self.path.with_added_extension(extension);
        while path.symlink_metadata().is_ok() {
            path.add_extension(extension);
        }
        Self { path: path.clone(), force: false }.save(bytes).map(|()| path)
    }

    fn temporary(&self) -> io::Result<NamedTempFile> {
        let folder = self.path.parent().unwrap_or(Path::new("."));
        // `create_new` gives the usual permissions, where tempfile's own would be private.
        tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))
    }
}

/// Prints one item a line as they come or, under `--json`, all of them at the end.
pub struct Stream<'a, T> {
    context: &'a Context,
    field: &'static str,
    held: Vec<T>,
}

impl<'a, T: Display + Serialize> Stream<'a, T> {
    pub fn new(field: &'static str, context: &'a Context) -> Self {
        Self { context, field, held: Vec::new() }
    }

    pub fn extend(&mut self, items: impl IntoIterator<Item = T>) -> Result<()> {
        if self.context.json {
            self.held.extend(items);
            return Ok(());
        }
        let mut out = io::BufWriter::new(io::stdout().lock());
        items.into_iter().try_for_each(|item| writeln!(out, "{item}"))?;
        Ok(out.flush()?)
    }

    pub fn finish(self) -> Result<()> {
        self.context.print_either(&BTreeMap::from([(self.field, self.held)]), "")
    }
}

/// Aligned columns, ending in a newline.
pub fn columns<Row: Into<comfy_table::Row>>(rows: impl IntoIterator<Item = Row>) -> String {
    let mut table = Table::new();
    table.load_preset(comfy_table::presets::NOTHING).add_rows(rows);
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    table.trim_fmt() + "\n"
}

pub fn markdown<const N: usize>(
    header: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> String {
    let mut table = Table::new();
    table.load_preset(comfy_table::presets::ASCII_MARKDOWN).set_header(header).add_rows(rows);
    format!("{table}\n")
}

pub fn csv(rows: &[impl Serialize]) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.iter().try_for_each(|row| writer.serialize(row))?;
    Ok(writer.into_inner()?)
}

pub fn make_folder(folder: &Path) -> Result<()> {
    if let Err(error) = std::fs::create_dir_all(folder) {
        refuse!("Cannot make the folder {}: {error}. Choose another.", folder.display());
    }
    Ok(())
}

pub fn with_interval(rate: Rate) -> String {
    let [low, high] = rate.interval();
    format!("{:.4} (95%: {low:.4} to {high:.4})", rate.value)
}
