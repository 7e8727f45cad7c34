//! Where each parameter lies in the one vector that holds them all, and in a weights file.
//!
//! Whatever is summed over a batch lies at the same place in a second vector: a gradient at its
//! parameter's, and a batch's moments at the running ones'.

use std::ops::Range;

use super::{Design, Finish, Grid, LANES, Layer, Order, Reach};

/// The place of the loss, which has no parameter.
pub const LOSS: usize = 0;

pub struct Layout {
    pub layers: Vec<Placed>,
    pub arrays: Vec<Array>,
    /// The running statistics lie before these, and nothing after.
    pub trained: Range<usize>,
}

#[derive(Clone, Copy)]
pub struct Placed {
    pub input: Grid,
    pub product: Product,
    pub bias: Bias,
    pub norm: Norm,
    pub finish: Finish,
}

/// Each output position is the sum, over some taps, of a matrix times `width` rows of the input.
#[derive(Clone, Copy)]
pub struct Product {
    pub output: Grid,
    pub input_rows: usize,
    pub width: usize,
    pub taps: usize,
    pub origin: isize,
    pub position_step: usize,
    pub tap_step: isize,
    /// The first weight, in lines of 16 outputs: `[tap, output / 16, input, output % 16]`.
    pub lines: usize,
    /// Zero where positions share their weights.
    pub lines_per_position: usize,
}

impl Product {
    /// Where a tap starts to read, unless that is in the padding.
    pub fn row(&self, position: usize, tap: usize) -> Option<usize> {
        let offset = self.origin + tap as isize * self.tap_step;
        let row = (position * self.position_step).checked_add_signed(offset)?;
        (row < self.input_rows).then_some(row)
    }

    /// Groups of 16 outputs.
    pub fn groups(&self) -> usize {
        self.output.channels.div_ceil(LANES)
    }

    /// The first of `width` lines.
    pub fn line(&self, position: usize, tap: usize, group: usize) -> usize {
        self.lines + position * self.lines_per_position + (tap * self.groups() + group) * self.width
    }

    /// What carries a gradient back to the input, given the same weights transposed.
    pub fn reversed(&self) -> Self {
        let outputs = self.output.channels;
        let in_output_rows = |rows: isize| -rows / self.width as isize * outputs as isize;
        Self {
            output: Grid { positions: self.input_rows / self.width, channels: self.width },
            input_rows: self.output.rows(),
            width: outputs,
            origin: in_output_rows(self.origin),
            position_step: outputs,
            tap_step: in_output_rows(self.tap_step),
            ..*self
        }
    }
}

/// One for each of the channels of `grid`, which is the layer's output or that flattened.
#[derive(Clone, Copy)]
pub struct Bias {
    pub start: usize,
    pub grid: Grid,
}

/// The first place of each part of a batch norm.
#[derive(Clone, Copy, Default)]
pub struct Norm {
    pub gain: usize,
    pub shift: usize,
    pub mean: usize,
    pub variance: usize,
}

impl Norm {
    pub const EPSILON: f32 = 1e-5;
    pub const MOMENTUM: f32 = 0.1;
}

/// One array of a weights file.
pub struct Array {
    pub name: String,
    pub shape: Vec<usize>,
    pub places: Vec<usize>,
    pub start: Start,
}

#[derive(Clone, Copy)]
pub enum Start {
    Uniform { bound: f32 },
    Filled(f32),
}

impl Layout {
    pub fn new(design: &Design, alignment: usize) -> Self {
        let normed = design.layers.iter().filter(|layer| layer.finish.has_norm());
        let statistics: usize = normed.map(|layer| 2 * whole_lines(layer.channels)).sum();
        let mut next_statistic = LOSS + LANES;
        let first = next_statistic + statistics;
        let mut layout = Self { layers: Vec::new(), arrays: Vec::new(), trained: first..first };

        let pad = |grid: Grid| Grid { channels: grid.channels.next_multiple_of(alignment), ..grid };
        for (layer, input, output) in design.shapes() {
            let mut placed = layout.place(layer, pad(input), pad(output));
            layout.name_weights(layer, input, &placed);
            if layer.finish.has_norm() {
                placed.norm = layout.place_norm(layer, &mut next_statistic);
            }
            layout.layers.push(placed);
        }
        layout
    }

    /// Of every number in every array.
    pub fn places(&self) -> impl Iterator<Item = usize> {
        self.arrays.iter().flat_map(|array| &array.places).copied()
    }

    fn reserve(&mut self, count: usize) -> usize {
        take(&mut self.trained.end, count)
    }

    fn place(&mut self, layer: &Layer, input: Grid, output: Grid) -> Placed {
        let channels = input.channels;
        let (width, taps, tap_step, origin) = match layer.reach {
            Reach::Sliding { taps, dilation, padding: [before, _] } => {
                (channels, taps, dilation * channels, before * channels)
            }
            Reach::Local { window } => (window * channels, 1, 0, 0),
            Reach::Dense(_) => (input.rows(), 1, 0, 0),
        };
        let lines = taps * output.channels.div_ceil(LANES) * width;
        let (sets, lines_per_position, biased) = match layer.reach {
            Reach::Local { .. } => {
                (output.positions, lines, Grid { positions: 1, channels: output.rows() })
            }
            _ => (1, 0, output),
        };
        let product = Product {
            output,
            input_rows: input.rows(),
            width,
            taps,
            origin: -(origin as isize),
            position_step: channels,
            tap_step: tap_step as isize,
            lines: self.reserve(sets * lines * LANES) / LANES,
            lines_per_position,
        };
        let bias = Bias { start: self.reserve(biased.channels), grid: biased };
        Placed { input, product, bias, norm: Norm::default(), finish: layer.finish }
    }

    /// They start as PyTorch's do.
    fn name_weights(&mut self, layer: &Layer, input: Grid, placed: &Placed) {
        let (Layer { name, reach, channels, .. }, fan_in) = (layer, layer.fan_in(input));
        let Placed { product, bias, .. } = placed;
        let weight = |position: usize, output: usize, index: usize| {
            let (at, channel) = match reach {
                Reach::Dense(Order::ByChannel) => {
                    (index % input.positions, index / input.positions)
                }
                _ => (index / input.channels, index % input.channels),
            };
            let row = at * placed.input.channels + channel;
            let line = product.line(position, row / product.width, output / LANES);
            (line + row % product.width) * LANES + output % LANES
        };
        let mut add = |name, shape: &[usize], bound, place: &dyn Fn(usize) -> usize| {
            let places = (0..shape.iter().product()).map(place).collect();
            let start = Start::Uniform { bound };
            self.arrays.push(Array { name, shape: shape.to_vec(), places, start });
        };

        if let Reach::Local { .. } = reach {
            let shape = [product.output.positions, *channels, fan_in];
            return add(name.clone(), &shape, (3.0 / fan_in as f32).sqrt(), &|at| {
                let (unit, index) = (at / fan_in, at % fan_in);
                let (position, output) = (unit / channels, unit % channels);
                if index + 1 < fan_in {
                    weight(position, output, index)
                } else {
                    bias.start + position * product.output.channels + output
                }
            });
        }
        let name = if layer.finish.has_norm() { &format!("{name}.linear") } else { name };
        let bound = (fan_in as f32).sqrt().recip();
        add(format!("{name}.weight"), &[*channels, fan_in], bound, &|at| {
            weight(0, at / fan_in, at % fan_in)
        });
        add(format!("{name}.bias"), &[*channels, 1], bound, &|output| bias.start + output);
    }

    fn place_norm(&mut self, Layer { name, channels, .. }: &Layer, statistic: &mut usize) -> Norm {
        let [gain, shift] = [(); 2].map(|()| self.reserve(*channels));
        let [mean, variance] = [(); 2].map(|()| take(statistic, *channels));
        let parts = [
            ("weight", gain, 1.0),
            ("bias", shift, 0.0),
            ("running_mean", mean, 0.0),
            ("running_var", variance, 1.0),
        ];
        self.arrays.extend(parts.map(|(part, first, value)| Array {
            name: format!("{name}.norm.{part}"),
            shape: vec![*channels, 1],
            places: (first..first + channels).collect(),
            start: Start::Filled(value),
        }));
        Norm { gain, shift, mean, variance }
    }
}

fn take(next: &mut usize, count: usize) -> usize {
    std::mem::replace(next, *next + whole_lines(count))
}

fn whole_lines(count: usize) -> usize {
    count.next_multiple_of(LANES)
}
