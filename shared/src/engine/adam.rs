//! The factors of one step of AdamW, with PyTorch's defaults and the paper's weight decay.

pub const MEAN_DECAY: f32 = 0.9;
pub const SQUARE_DECAY: f32 = 0.999;
pub const EPSILON: f32 = 1e-8;
const WEIGHT_DECAY: f32 = 1e-5;

#[derive(Clone, Copy)]
pub struct Update {
    /// Turns a batch's sum into its mean.
    pub share: f32,
    /// What weight decay leaves of a parameter.
    pub kept: f32,
    /// The learning rate, corrected for the mean's start at zero.
    pub rate: f32,
    /// The same correction, for the mean square.
    pub square_gain: f32,
}

impl Update {
    /// Steps count from 1.
    pub fn new(step: u64, learning_rate: f32, pairs: usize) -> Self {
        let reached = |decay: f32| 1.0 - decay.powf(step as f32);
        Self {
            share: (pairs as f32).recip(),
            kept: 1.0 - learning_rate * WEIGHT_DECAY,
            rate: learning_rate / reached(MEAN_DECAY),
            square_gain: reached(SQUARE_DECAY).recip(),
        }
    }
}
