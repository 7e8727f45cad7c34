//! Numbers from a run as it goes, in an event file that TensorBoard reads.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::UNIX_EPOCH;

use anyhow::Result;
use prost::Message;

use crate::failure::refuse;

#[derive(clap::Args)]
pub struct MetricsFolder {
    /// Log losses and accuracy as the run goes, for `tensorboard --logdir DIR`
    #[arg(long = "metrics", id = "metrics", value_name = "DIR")]
    pub path: Option<PathBuf>,
}

pub struct Metrics {
    /// None if nobody asked for them.
    file: Option<File>,
    warning: Once,
}

impl MetricsFolder {
    /// Starts a new file. TensorBoard joins those of a folder, so a resumed run is one curve.
    pub fn open(&self) -> Result<Metrics> {
        let file = match self.path.as_deref().map(|folder| (folder, create(folder))) {
            None => None,
            Some((_, Ok(file))) => Some(file),
            Some((folder, Err(error))) => {
                refuse!("Cannot write in {}: {error}. Choose another --metrics.", folder.display())
            }
        };
        Ok(Metrics { file, warning: Once::new() })
    }
}

impl Metrics {
    /// A failure here costs a warning, not the run.
    pub fn record(&self, step: u64, scalars: impl IntoIterator<Item = (impl Into<String>, f32)>) {
        let Some(file) = &self.file else { return };
        let scalar = |(tag, value)| Scalar { tag: Into::into(tag), value: Some(value) };
        let summary = Some(Summary { scalars: scalars.into_iter().map(scalar).collect() });
        if let Err(error) = append(file, &Event { wall_time: now(), step, version: None, summary })
        {
            self.warning.call_once(|| eprintln!("warning: Cannot log metrics: {error}."));
        }
    }
}

fn create(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let file = File::create_new(folder.join(format!("events.out.tfevents.{:.6}", now())))?;
    let version = Some("brain.Event:2".to_owned());
    append(&file, &Event { wall_time: now(), step: 0, version, summary: None })?;
    Ok(file)
}

fn now() -> f64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
}

/// A TFRecord: the length and then the message, each followed by its masked checksum.
fn append(mut file: &File, event: &Event) -> io::Result<()> {
    let checksum = |bytes: &[u8]| {
        crc32c::crc32c(bytes).rotate_right(15).wrapping_add(0xa282_ead8).to_le_bytes()
    };
    let message = event.encode_to_vec();
    let length = (message.len() as u64).to_le_bytes();
    file.write_all(&[&length[..], &checksum(&length), &message, &checksum(&message)].concat())
}

// The fields of TensorFlow's event.proto and summary.proto that a scalar needs.

#[derive(Message)]
struct Event {
    #[prost(double, tag = "1")]
    wall_time: f64,
    #[prost(uint64, tag = "2")]
    step: u64,
    #[prost(string, optional, tag = "3")]
    version: Option<String>,
    #[prost(message, optional, tag = "5")]
    summary: Option<Summary>,
}

#[derive(Message)]
struct Summary {
    #[prost(message, repeated, tag = "1")]
    scalars: Vec<Scalar>,
}

#[derive(Message)]
struct Scalar {
    #[prost(string, tag = "1")]
    tag: String,
    #[prost(float, optional, tag = "2")]
    value: Option<f32>,
}
