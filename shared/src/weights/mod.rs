//! The weights format: one safetensors file of half floats or bytes, with JSON in its metadata.

mod parameters;

use std::collections::{BTreeMap, HashMap};
use std::slice;

use half::f16;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Seed;

pub const FORMAT_VERSION: u32 = 1;
pub const LARGEST_FILE: u64 = 256 << 20;

/// Everything is under one key, because safetensors writes several in a random order.
const METADATA_KEY: &str = "cipherlens";

#[derive(Debug, thiserror::Error)]
pub enum WeightsError {
    #[error("These weights are damaged ({0}). Download or train them again.")]
    Damaged(String),

    #[error("This safetensors file was not made by Cipherlens. Choose weights from its trainer.")]
    Foreign,

    #[error(
        "These weights have format version {0}, and this program reads {FORMAT_VERSION}. \
         Update Cipherlens."
    )]
    Newer(u32),

    #[error("These are {found} weights, but this needs {needed} weights. Choose another model.")]
    Kind { found: String, needed: &'static str },

    #[error("This file is over {} MB, which no weights are. Choose another.", LARGEST_FILE >> 20)]
    TooLarge,
}

impl WeightsError {
    pub(crate) fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }
}

/// What one kind of model needs, besides its tensors, in order to be used.
pub trait Card: Serialize + DeserializeOwned {
    const KIND: &'static str;
}

/// Where weights came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    pub seed: Seed,
    pub device: String,
    pub version: String,
}

#[derive(Serialize, Deserialize)]
struct Header {
    format_version: u32,
    kind: String,
    /// Of the tensors' bytes in the order of their names.
    crc32: u32,
    card: serde_json::Value,
}

#[derive(Clone, Debug, PartialEq)]
struct Array {
    dtype: Dtype,
    shape: Vec<usize>,
    bytes: Vec<u8>,
}

impl Array {
    fn values(&self) -> impl Iterator<Item = f32> {
        self.bytes.as_chunks().0.iter().map(|&bytes| f16::from_le_bytes(bytes).to_f32())
    }
}

/// Named arrays at the precision of a file, so that what is measured is what gets saved.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tensors(BTreeMap<String, Array>);

impl Tensors {
    pub fn insert(&mut self, name: &str, shape: &[usize], values: &[f32]) {
        let bytes = values.iter().flat_map(|&value| f16::from_f32(value).to_le_bytes()).collect();
        self.0.insert(name.to_owned(), Array { dtype: Dtype::F16, shape: shape.to_vec(), bytes });
    }

    pub fn insert_bytes(&mut self, name: &str, bytes: Vec<u8>) {
        self.0.insert(name.to_owned(), Array { dtype: Dtype::U8, shape: vec![bytes.len()], bytes });
    }

    pub fn get(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, WeightsError> {
        Ok(self.array(name, Dtype::F16, Some(shape))?.values().collect())
    }

    /// `length` is `None` where any will do.
    pub fn bytes(&self, name: &str, length: Option<usize>) -> Result<&[u8], WeightsError> {
        Ok(&self.array(name, Dtype::U8, length.as_ref().map(slice::from_ref))?.bytes)
    }

    fn array(
        &self,
        name: &str,
        dtype: Dtype,
        shape: Option<&[usize]>,
    ) -> Result<&Array, WeightsError> {
        match (self.0.get(name).filter(|array| array.dtype == dtype), shape) {
            (Some(Array { shape: found, .. }), Some(shape)) if found != shape => {
                Err(WeightsError::Damaged(format!("{name} has shape {found:?}, not {shape:?}")))
            }
            (Some(array), _) => Ok(array),
            (None, _) => Err(WeightsError::Damaged(format!("{name} is missing"))),
        }
    }

    /// How many numbers all the arrays hold.
    pub(crate) fn numbers(&self) -> usize {
        self.0.values().map(|array| array.bytes.len() / size_of::<f16>()).sum()
    }

    pub(crate) fn crc32(&self) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        self.0.values().for_each(|array| hasher.update(&array.bytes));
        hasher.finalize()
    }
}

/// The contents of a weights file of any kind.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    kind: String,
    card: serde_json::Value,
    pub tensors: Tensors,
}

impl Weights {
    pub fn new<C: Card>(card: &C, tensors: Tensors) -> Self {
        let card = serde_json::to_value(card).expect("a card is plain data");
        Self { kind: C::KIND.to_owned(), card, tensors }
    }

    pub fn kind(&self) -> &str {
        &self.kind
    }

    pub fn card<C: Card>(&self) -> Result<C, WeightsError> {
        if self.kind != C::KIND {
            return Err(WeightsError::Kind { found: self.kind.clone(), needed: C::KIND });
        }
        C::deserialize(&self.card).map_err(WeightsError::damaged)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let header = Header {
            format_version: FORMAT_VERSION,
            kind: self.kind.clone(),
            crc32: self.tensors.crc32(),
            card: self.card.clone(),
        };
        let header = serde_json::to_string(&header).expect("a header is plain data");
        let views = self.tensors.0.iter().map(|(name, array)| {
            let view = TensorView::new(array.dtype, array.shape.clone(), &array.bytes);
            (name, view.expect("an array fills its shape"))
        });
        safetensors::serialize(views, Some(HashMap::from([(METADATA_KEY.to_owned(), header)])))
            .expect("every view is valid")
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, WeightsError> {
        let unreadable = |_| WeightsError::damaged("the file is cut short, or is not safetensors");
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(unreadable)?;
        let header = metadata.metadata().as_ref().and_then(|entries| entries.get(METADATA_KEY));
        let header = parse_header(header.ok_or(WeightsError::Foreign)?)?;

        let mut tensors = Tensors::default();
        for (name, view) in SafeTensors::deserialize(bytes).map_err(unreadable)?.iter() {
            let dtype = view.dtype();
            let array = Array { dtype, shape: view.shape().to_vec(), bytes: view.data().to_vec() };
            if dtype != Dtype::U8 && (dtype != Dtype::F16 || !array.values().all(f32::is_finite)) {
                return Err(WeightsError::Damaged(format!("{name} is not all finite half floats")));
            }
            tensors.0.insert(name.to_owned(), array);
        }
        if tensors.crc32() != header.crc32 {
            return Err(WeightsError::damaged("the checksum does not match"));
        }
        Ok(Self { kind: header.kind, card: header.card, tensors })
    }
}

/// Reads the version alone first, because a newer format may have changed everything else.
fn parse_header(json: &str) -> Result<Header, WeightsError> {
    #[derive(Deserialize)]
    struct Versioned {
        format_version: u32,
    }
    match serde_json::from_str(json).map_err(WeightsError::damaged)? {
        Versioned { format_version } if format_version > FORMAT_VERSION => {
            Err(WeightsError::Newer(format_version))
        }
        _ => serde_json::from_str(json).map_err(WeightsError::damaged),
    }
}
