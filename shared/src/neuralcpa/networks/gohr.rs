//! Gohr's residual network (CRYPTO 2019), ten blocks deep as the NeuralCPA paper has it.

use super::head;
use crate::engine::{Finish, Layer, Reach};

const CHANNELS: usize = 32;
const BLOCKS: usize = 10;

pub fn layers() -> Vec<Layer> {
    let convolution = |name: &str, taps: usize, ends_block| Layer {
        name: format!("Gohr.{name}"),
        reach: Reach::Sliding { taps, dilation: 1, padding: [taps / 2; 2] },
        channels: CHANNELS,
        finish: Finish::NormRelu { ends_block },
    };
    let mut layers = vec![convolution("stem", 1, false)];
    for block in 0..BLOCKS {
        layers.push(convolution(&format!("blocks.{block}.0"), 3, false));
        layers.push(convolution(&format!("blocks.{block}.1"), 3, true));
    }
    layers.extend(head("Gohr", &[64, 64]));
    layers
}
