//! A network with its optimiser.

use burn::module::AutodiffModule;
use burn::optim::adaptor::OptimizerAdaptor;
use burn::optim::{Adam, AdamConfig, GradientsParams, Optimizer};
use burn::prelude::*;
use burn::record::{FullPrecisionSettings, NamedMpkBytesRecorder, Record, Recorder};
use burn::tensor::backend::AutodiffBackend;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{Error, Result};

pub struct Learner<B: AutodiffBackend, M: AutodiffModule<B>> {
    pub network: M,
    adam: OptimizerAdaptor<Adam, M, B>,
}

/// burn's records of both, at full precision.
#[derive(Serialize, Deserialize)]
pub struct LearnerState {
    network: ByteBuf,
    adam: ByteBuf,
}

impl<B: AutodiffBackend, M: AutodiffModule<B>> Learner<B, M> {
    pub fn new(network: M, adam: &AdamConfig) -> Self {
        Self { network, adam: adam.init() }
    }

    pub fn descend(
        &mut self,
        loss: Tensor<B, 1>,
        learning_rate: f64,
    ) -> Tensor<B::InnerBackend, 1> {
        let gradients = GradientsParams::from_grads(loss.backward(), &self.network);
        self.network = self.adam.step(learning_rate, self.network.clone(), gradients);
        loss.inner()
    }

    pub fn state(&self) -> LearnerState {
        LearnerState {
            network: encode(self.network.clone().into_record()),
            adam: encode(self.adam.to_record()),
        }
    }

    pub fn restore(&mut self, state: LearnerState, device: &B::Device) -> Result<()> {
        // The optimiser's moments live outside the graph, and so on the device beneath it.
        let beneath = Tensor::<B, 1>::zeros([1], device).inner().device();
        self.adam = self.adam.clone().load_record(decode(state.adam, &beneath)?);
        self.network = self.network.clone().load_record(decode(state.network, device)?);
        Ok(())
    }
}

fn encode<B: Backend>(record: impl Record<B>) -> ByteBuf {
    let bytes = NamedMpkBytesRecorder::<FullPrecisionSettings>::new().record(record, ());
    bytes.expect("a record is plain data").into()
}

fn decode<B: Backend, R: Record<B>>(bytes: ByteBuf, device: &B::Device) -> Result<R> {
    let record =
        NamedMpkBytesRecorder::<FullPrecisionSettings>::new().load(bytes.into_vec(), device);
    record.map_err(|error| Error::Checkpoint(error.to_string()))
}
