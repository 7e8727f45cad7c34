//! The three networks, as designs for the [engine](crate::engine).

mod dbitnet;
mod fast;
mod gohr;
#[cfg(test)]
mod parity;

use super::Model;
use crate::ciphers::block::{Block, Reduced, Spec};
use crate::engine::{Batch, Design, Finish, Grid, Layer, Order, Reach};

/// Two blocks of up to 128 bits.
const RAW_WORDS: usize = 4;

impl Model {
    pub(crate) fn design(self, spec: &Spec) -> Design {
        match self {
            Self::Fast => fast::design(&spec.features),
            Self::Gohr => on_raw_bits(spec, spec.gohr_channels, gohr::layers()),
            Self::DBitNet => on_raw_bits(spec, 1, dbitnet::layers(2 * spec.block_bits)),
        }
    }

    /// What this network is shown of each item, which is a pair and whether it is related.
    pub(crate) fn batch<T>(
        self,
        Reduced { spec, rounds, .. }: Reduced,
        items: &[T],
        open: impl Fn(&T) -> ([Block; 2], bool),
    ) -> Batch {
        let count = if self == Self::Fast { spec.features.words } else { RAW_WORDS };
        Batch::new(items, count, |item, words| {
            let (pair, is_related) = open(item);
            if self == Self::Fast {
                (spec.features.extract)(pair, rounds, words);
            } else {
                let blocks = pair.map(|block| spec.in_paper_order(block));
                let halves = blocks.map(|block| [block as u64, (block >> 64) as u64]);
                words.copy_from_slice(halves.as_flattened());
            }
            is_related
        })
    }
}

/// The paper's networks see the first ciphertext and then the second, highest bit first, cut into
/// consecutive channels.
fn on_raw_bits(spec: &Spec, channels: usize, layers: Vec<Layer>) -> Design {
    let input = Grid { positions: 2 * spec.block_bits / channels, channels };
    let bit = |row: usize| {
        let index = row % channels * input.positions + row / channels;
        index / spec.block_bits * 128 + spec.block_bits - 1 - index % spec.block_bits
    };
    Design { words: RAW_WORDS, input, bits: (0..input.rows()).map(bit).collect(), layers }
}

/// The dense layers that end both of the paper's networks.
fn head(network: &str, widths: &[usize]) -> Vec<Layer> {
    let layer = |name: &str, channels, finish| Layer {
        name: format!("{network}.head.{name}"),
        reach: Reach::Dense(Order::ByChannel),
        channels,
        finish,
    };
    let hidden = widths.iter().enumerate().map(|(index, &width)| {
        layer(&format!("hidden.{index}"), width, Finish::NormRelu { ends_block: false })
    });
    hidden.chain([layer("output", 1, Finish::Logit)]).collect()
}
