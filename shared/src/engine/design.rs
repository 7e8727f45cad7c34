//! What a network is, with nothing about how it runs.

/// The values of one pair between two layers.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub positions: usize,
    pub channels: usize,
}

impl Grid {
    pub fn rows(self) -> usize {
        self.positions * self.channels
    }
}

pub struct Design {
    /// How many 64-bit words describe a pair.
    pub words: usize,
    pub input: Grid,
    /// For each channel of each position in turn, which bit of those words it holds, as -1 or 1.
    pub bits: Vec<usize>,
    pub layers: Vec<Layer>,
}

pub struct Layer {
    /// In a weights file.
    pub name: String,
    pub reach: Reach,
    pub channels: usize,
    pub finish: Finish,
}

/// Which inputs an output is a weighted sum of.
#[derive(Clone, Copy)]
pub enum Reach {
    /// A convolution, with zeros before and after its input.
    Sliding { taps: usize, dilation: usize, padding: [usize; 2] },
    /// Each position has weights of its own over a window. Only a first layer can be local.
    Local { window: usize },
    /// All of them, in this order in a weights file.
    Dense(Order),
}

#[derive(Clone, Copy)]
pub enum Order {
    ByPosition,
    ByChannel,
}

/// What follows the weighted sum.
#[derive(Clone, Copy, PartialEq)]
pub enum Finish {
    /// Nothing: this is the last layer, of one channel.
    Logit,
    Relu,
    /// Batch norm and ReLU. The end of a residual block then adds the previous layer's input.
    NormRelu {
        ends_block: bool,
    },
    /// ReLU, then perhaps the layer's own input, then batch norm.
    ReluNorm {
        adds_input: bool,
    },
}

impl Finish {
    pub fn has_norm(self) -> bool {
        matches!(self, Self::NormRelu { .. } | Self::ReluNorm { .. })
    }

    /// Whether it adds an earlier value, and so ends a block of two layers.
    pub fn adds(self) -> bool {
        matches!(self, Self::NormRelu { ends_block: true } | Self::ReluNorm { adds_input: true })
    }
}

impl Design {
    /// Each layer with its input and its output.
    pub fn shapes(&self) -> impl Iterator<Item = (&Layer, Grid, Grid)> {
        self.layers.iter().scan(self.input, |grid, layer| {
            let positions = match layer.reach {
                Reach::Sliding { taps, dilation, padding: [before, after] } => {
                    before + grid.positions + after - (taps - 1) * dilation
                }
                Reach::Local { window } => grid.positions - (window - 1),
                Reach::Dense(_) => 1,
            };
            let input = std::mem::replace(grid, Grid { positions, channels: layer.channels });
            Some((layer, input, *grid))
        })
    }

    /// Multiply-adds for one pair.
    pub fn macs(&self) -> usize {
        self.shapes().map(|(layer, input, output)| layer.fan_in(input) * output.rows()).sum()
    }
}

impl Layer {
    /// The weights of one output in a file, where a local layer's bias is the last of them.
    pub fn fan_in(&self, input: Grid) -> usize {
        match self.reach {
            Reach::Sliding { taps, .. } => taps * input.channels,
            Reach::Local { window } => window * input.channels + 1,
            Reach::Dense(_) => input.rows(),
        }
    }
}
