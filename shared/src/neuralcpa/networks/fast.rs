//! The `fast` network, on what the cipher lets anyone undo.
//!
//! Each bit position has its own weights over a window of its neighbours, which lets it learn
//! where the difference goes, and the bits of a fixed key.

use crate::ciphers::block::Features;
use crate::engine::{Design, Finish, Grid, Layer, Order, Reach};

/// Shared out among the positions, since their number sets the cost of a step.
const LOCAL_UNITS: usize = 512;
const FEWEST_CHANNELS: usize = 12;
const HIDDEN: usize = 64;

pub fn design(&Features { words, positions, window, .. }: &Features) -> Design {
    // Windows wrap around, so the positions at either end come twice.
    let input = Grid { positions: positions + window - 1, channels: words };
    let bit = |row: usize| row % words * 64 + (row / words + positions - window / 2) % positions;

    let layer = |name: &str, reach, channels, finish| Layer {
        name: format!("Fast.{name}"),
        reach,
        channels,
        finish,
    };
    let channels = (LOCAL_UNITS / positions).max(FEWEST_CHANNELS);
    let dense = Reach::Dense(Order::ByPosition);
    let layers = vec![
        layer("local", Reach::Local { window }, channels, Finish::Relu),
        layer("mix", dense, HIDDEN, Finish::Relu),
        layer("hidden", dense, HIDDEN, Finish::Relu),
        layer("output", dense, 1, Finish::Logit),
    ];
    Design { words, input, bits: (0..input.rows()).map(bit).collect(), layers }
}
