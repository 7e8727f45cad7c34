//! DBitNet (Bellini et al., ToSC 2023), as the NeuralCPA paper has it. Each block compares bits
//! that lie far apart, then neighbours, and about halves the length.

use std::iter::successors;

use super::head;
use crate::engine::{Finish, Layer, Reach};

pub fn layers(bits: usize) -> Vec<Layer> {
    let dilations = successors(Some(bits / 2 - 1), |&last| (last > 3).then_some(last / 2));
    let blocks = dilations.enumerate().flat_map(|(block, dilation)| {
        let layer = |name: &str, dilation, padding, adds_input| Layer {
            name: format!("DBitNet.blocks.{block}.{name}"),
            reach: Reach::Sliding { taps: 2, dilation, padding },
            channels: 32 + 16 * block,
            finish: Finish::ReluNorm { adds_input },
        };
        [layer("wide", dilation, [0, 0], false), layer("narrow", 1, [1, 0], true)]
    });
    blocks.chain(head("DBitNet", &[256, 256, 64])).collect()
}
