//! `eval --report`: all that was measured, as one HTML file and a CSV of the same figures.

mod csv;
mod html;

use std::path::PathBuf;

use anyhow::Result;
use cipherlens_core::ucgan::Card;
use cipherlens_core::ucgan::paper::Cost;

use super::exam::Outcome;
use crate::failure::refuse;
use crate::output::OutFile;

#[derive(clap::Args)]
pub struct ReportFile {
    /// UC-GAN: write a full report here as HTML, and its figures beside it as CSV
    #[arg(long = "report", id = "report", value_name = "FILE")]
    pub path: Option<PathBuf>,

    /// Replace the report's files if they exist
    #[arg(long, requires = "report")]
    force: bool,
}

pub struct Files {
    html: OutFile,
    csv: OutFile,
}

impl ReportFile {
    /// Finds out before a long measurement whether both files could be written.
    pub fn check(&self) -> Result<Option<Files>> {
        let Some(path) = &self.path else { return Ok(None) };
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv")) {
            refuse!("--report names the HTML file, and the CSV goes beside it. End it in .html.");
        }
        let [html, csv] = [path.clone(), path.with_extension("csv")]
            .map(|path| OutFile { path, force: self.force });
        [&html, &csv].into_iter().try_for_each(|file| file.check_for("--report"))?;
        Ok(Some(Files { html, csv }))
    }
}

pub struct Dossier<'a> {
    pub name: &'a str,
    pub card: &'a Card,
    /// The file name of the test text.
    pub corpus: Option<String>,
    pub whole_rows: &'a [Outcome],
    pub short_messages: &'a [Outcome],
    pub generator: Cost,
    pub discriminator: Option<Cost>,
    pub file_bytes: usize,
}

impl Dossier<'_> {
    pub fn save(&self, files: &Files) -> Result<()> {
        files.html.save(html::page(self)?.as_bytes())?;
        files.csv.save(&csv::figures(self)?)
    }

    fn sizes(&self) -> Vec<(&'static str, usize)> {
        let mut sizes = vec![
            ("parameters", self.generator.parameters),
            ("MACs a row", self.generator.macs),
            ("file bytes", self.file_bytes),
        ];
        if let Some(Cost { parameters, macs }) = self.discriminator {
            sizes.extend([
                ("discriminator parameters", parameters),
                ("discriminator MACs a row", macs),
            ]);
        }
        sizes
    }
}
