//! The three networks. The batch is the last axis throughout, so that a convolution is one matrix
//! product and flattening moves no memory.

mod dbitnet;
mod fast;
mod gohr;
mod layers;
#[cfg(test)]
mod parity;

use burn::module::{ModuleVisitor, Param};
use burn::prelude::*;
use burn::tensor::activation::log_sigmoid;

use self::dbitnet::DBitNet;
use self::fast::Fast;
use self::gohr::Gohr;
use super::Model;
use crate::Rng;
use crate::ciphers::block::{Block, Reduced, Spec};
use crate::tensors::upload;

#[derive(Module, Debug)]
pub enum Network<B: Backend> {
    Fast(Fast<B>),
    Gohr(Gohr<B>),
    DBitNet(DBitNet<B>),
}

impl<B: Backend> Network<B> {
    pub fn new(model: Model, spec: &Spec, rng: &mut Rng, device: &B::Device) -> Self {
        let bits = 2 * spec.block_bits;
        match model {
            Model::Fast => Self::Fast(Fast::new(&spec.features, rng, device)),
            Model::Gohr => Self::Gohr(Gohr::new(bits, spec.gohr_channels, rng, device)),
            Model::DBitNet => Self::DBitNet(DBitNet::new(bits, rng, device)),
        }
    }

    pub fn model(&self) -> Model {
        match self {
            Self::Fast(_) => Model::Fast,
            Self::Gohr(_) => Model::Gohr,
            Self::DBitNet(_) => Model::DBitNet,
        }
    }

    /// One logit a pair, above zero for a related one.
    pub fn logits(
        &self,
        cipher: Reduced,
        pairs: &[[Block; 2]],
        device: &B::Device,
    ) -> Tensor<B, 1> {
        match self {
            Self::Fast(network) => network.forward(fast::encode(cipher, pairs, device)),
            Self::Gohr(network) => network.forward(raw_bits(cipher.spec, pairs, device)),
            Self::DBitNet(network) => network.forward(raw_bits(cipher.spec, pairs, device)),
        }
    }

    /// Multiply-adds for one pair.
    pub fn macs(&self) -> usize {
        match self {
            Self::Fast(network) => network.macs(),
            Self::Gohr(network) => network.macs(),
            Self::DBitNet(network) => network.macs(),
        }
    }

    /// Those that are trained, which leaves out batch norm's running statistics.
    pub fn parameters(&self) -> usize {
        #[derive(Default)]
        struct Counter {
            is_statistic: bool,
            count: usize,
        }
        impl<B: Backend> ModuleVisitor<B> for Counter {
            fn enter_module(&mut self, name: &str, _container: &str) {
                self.is_statistic = name.starts_with("running");
            }

            fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<B, D>>) {
                self.count += usize::from(!self.is_statistic) * param.shape().num_elements();
            }
        }
        let mut counter = Counter::default();
        self.visit(&mut counter);
        counter.count
    }
}

pub fn cross_entropy<B: Backend>(logits: Tensor<B, 1>, related: &[bool]) -> Tensor<B, 1> {
    let signs = related.iter().map(|&related| sign(related)).collect();
    let signs = upload(signs, [related.len()], &logits.device());
    -log_sigmoid(logits * signs).mean()
}

fn sign(bit: bool) -> f32 {
    f32::from(bit) * 2.0 - 1.0
}

/// What the paper's networks see, `[bit, pair]`: the first ciphertext, then the second.
fn raw_bits<B: Backend>(spec: &Spec, pairs: &[[Block; 2]], device: &B::Device) -> Tensor<B, 2> {
    let mut values = Vec::with_capacity(2 * spec.block_bits * pairs.len());
    for side in 0..2 {
        let blocks: Vec<Block> = pairs.iter().map(|pair| spec.in_paper_order(pair[side])).collect();
        for bit in (0..spec.block_bits).rev() {
            values.extend(blocks.iter().map(|block| sign(block >> bit & 1 == 1)));
        }
    }
    upload(values, [2 * spec.block_bits, pairs.len()], device)
}
