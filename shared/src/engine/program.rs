//! The operations that run a network, and those that find its gradient, in order.

use std::ops::Range;

use super::layout::{Bias, LOSS, Layout, Norm, Placed, Product};
use super::{Design, Finish, Grid};

/// In [`Op::Unpack`], a row of zeros.
pub const NO_BIT: u32 = u32::MAX;

pub struct Program {
    /// Its last step gives the logits, in the first row.
    pub inference: Vec<Step>,
    pub training: Vec<Step>,
    /// How many numbers `training` keeps of each pair, on its way to the loss.
    pub kept: usize,
    /// The same sums, from keeping only each block's input and going through the block again.
    pub frugal_training: Vec<Step>,
    pub trained: Range<usize>,
}

/// A value, named by the step that makes it.
pub type Value = usize;

pub struct Step {
    pub op: Op,
    pub inputs: Vec<Value>,
    /// Those that no later step reads.
    pub spent: Vec<Value>,
}

/// Each leaves zeros in the lanes that the last tile lacks pairs for.
pub enum Op {
    /// Each row is this bit of a pair's words, as -1 or 1.
    Unpack(Vec<u32>),
    /// `[input]` or `[input, addend]`. The addend comes after the ReLU.
    Forward {
        product: Product,
        bias: Bias,
        relu: bool,
    },
    /// `[gradient]` or `[gradient, addend]`, through a [reversed](Product::reversed) product.
    Backward(Product),
    /// `[input, gradient]`. It sums, and makes no value.
    WeightGradient(Product),
    Rows(Formula, Grid, Norm),
    /// Waits for the whole batch's [`Formula::Moments`], and updates the running ones.
    Settle(Grid, Norm),
    /// Waits for the whole batch's sums at these places.
    Total(Range<usize>),
}

/// What is done to each number alone. Sums are for each channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Formula {
    /// `[input]`: sums it, and its square.
    Moments,
    /// `[input]` or `[input, addend]`, by the batch's moments or the running ones.
    Normalise { relu: bool, by_batch: bool },
    /// `[gradient, input]`: sums the gradients of the gain and the shift.
    NormGradient { relu: bool },
    /// `[gradient, input]`: gives the input's gradient.
    NormBackward { relu: bool },
    /// `[gradient, output]` or `[gradient, output, addend]`: gives the gradient before a ReLU, and
    /// sums it for the bias, at the norm's `shift`.
    ReluBackward,
    /// `[logit, label]`: gives the gradient and sums it likewise, and the loss at the `gain`.
    CrossEntropy,
}

impl Program {
    pub fn new(design: &Design, layout: &Layout) -> Self {
        let padded = layout.layers[0].input.channels;
        let pad = |bits: &[usize], rows| {
            let mut bits = Vec::from_iter(bits.iter().map(|&bit| bit as u32));
            bits.resize(rows, NO_BIT);
            bits
        };
        let bits = design.bits.chunks(design.input.channels).flat_map(|bits| pad(bits, padded));

        let (bits, layers) = (Vec::from_iter(bits), &layout.layers);
        let mut inference = Builder::default();
        let input = inference.push(Op::Unpack(bits.clone()), []);
        inference.forward(input, layers, Pass::Inference);

        let training = |is_frugal| {
            let mut training = Builder::default();
            let input = training.push(Op::Unpack(bits.clone()), []);
            let traces = training.forward(input, layers, Pass::Training);
            let (last, logits) = (layers[traces.len() - 1], traces[traces.len() - 1].made);
            let label = pad(&[64 * design.words], last.product.output.rows());
            let label = training.push(Op::Unpack(label), []);
            let sums = Norm { gain: LOSS, shift: last.bias.start, ..Norm::default() };
            let loss = Op::Rows(Formula::CrossEntropy, last.product.output, sums);
            let gradient = training.push(loss, [logits, label]);
            training.backward_by_blocks(gradient, layers, &traces, is_frugal);
            training.push(Op::Total(LOSS..LOSS + 1), []);
            training.push(Op::Total(layout.trained.clone()), []);
            training.finish()
        };
        let kept = |layer: &Placed| layer.input.rows() + layer.product.output.rows();
        Self {
            inference: inference.finish(),
            training: training(false),
            kept: layers.iter().map(kept).sum(),
            frugal_training: training(true),
            trained: layout.trained.clone(),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Pass {
    Inference,
    Training,
    /// Under the moments that training found, and only as far as the last layer's product.
    Again,
}

/// What a layer's backward pass needs of its forward one.
struct Trace {
    input: Value,
    /// Before any norm.
    made: Value,
}

#[derive(Default)]
struct Builder(Vec<Step>);

impl Builder {
    fn push(&mut self, op: Op, inputs: impl IntoIterator<Item = Value>) -> Value {
        self.0.push(Step { op, inputs: inputs.into_iter().collect(), spent: Vec::new() });
        self.0.len() - 1
    }

    fn forward(&mut self, mut input: Value, layers: &[Placed], pass: Pass) -> Vec<Trace> {
        let mut traces = Vec::<Trace>::new();
        for &Placed { product, bias, norm, finish, .. } in layers {
            let relu = matches!(finish, Finish::Relu | Finish::ReluNorm { .. });
            let addend = (finish == Finish::ReluNorm { adds_input: true }).then_some(input);
            let made = self.push(Op::Forward { product, bias, relu }, and([input], addend));

            let block = traces.last().filter(|_| finish == Finish::NormRelu { ends_block: true });
            let addend = block.map(|first| first.input);
            traces.push(Trace { input, made });
            input = made;
            if finish.has_norm() && (pass != Pass::Again || traces.len() < layers.len()) {
                if pass == Pass::Training {
                    self.push(Op::Rows(Formula::Moments, product.output, norm), [made]);
                    self.push(Op::Settle(product.output, norm), []);
                }
                let formula = Formula::Normalise { relu: !relu, by_batch: pass != Pass::Inference };
                input = self.push(Op::Rows(formula, product.output, norm), and([made], addend));
            }
        }
        traces
    }

    fn backward_by_blocks(
        &mut self,
        mut gradient: Value,
        layers: &[Placed],
        traces: &[Trace],
        is_frugal: bool,
    ) {
        let mut end = layers.len();
        for block in layers.chunk_by(|_, next| next.finish.adds()).rev() {
            let start = end - block.len();
            let traces = match is_frugal {
                true => &self.forward(traces[start].input, block, Pass::Again),
                false => &traces[start..end],
            };
            (gradient, end) = (self.backward(gradient, block, traces), start);
        }
    }

    fn backward(&mut self, mut gradient: Value, layers: &[Placed], traces: &[Trace]) -> Value {
        let mut past_block = None;
        for (layer, &Trace { input, made }) in layers.iter().zip(traces).rev() {
            let Placed { product, bias, finish, .. } = *layer;
            let mut bypass = past_block.take();
            if finish == (Finish::NormRelu { ends_block: true }) {
                past_block = Some(gradient);
            }
            if finish.has_norm() {
                gradient = self.through_norm(gradient, made, layer);
            }
            // Straight before a norm, a bias has no gradient.
            if let Finish::Relu | Finish::ReluNorm { .. } = finish {
                let addend = (finish == Finish::ReluNorm { adds_input: true }).then_some(input);
                bypass = addend.map(|_| gradient);
                let sums = Norm { shift: bias.start, ..Norm::default() };
                let op = Op::Rows(Formula::ReluBackward, bias.grid, sums);
                gradient = self.push(op, and([gradient, made], addend));
            }
            self.push(Op::WeightGradient(product), [input, gradient]);
            if !matches!(self.0[input].op, Op::Unpack(_)) {
                gradient = self.push(Op::Backward(product.reversed()), and([gradient], bypass));
            }
        }
        gradient
    }

    fn through_norm(&mut self, gradient: Value, made: Value, layer: &Placed) -> Value {
        let (grid, norm) = (layer.product.output, layer.norm);
        let relu = matches!(layer.finish, Finish::NormRelu { .. });
        self.push(Op::Rows(Formula::NormGradient { relu }, grid, norm), [gradient, made]);
        self.push(Op::Total(norm.gain..norm.shift + grid.channels), []);
        self.push(Op::Rows(Formula::NormBackward { relu }, grid, norm), [gradient, made])
    }

    fn finish(mut self) -> Vec<Step> {
        for value in 0..self.0.len() {
            if let Some(last) = self.0.iter_mut().rfind(|step| step.inputs.contains(&value)) {
                last.spent.push(value);
            }
        }
        self.0
    }
}

fn and<const N: usize>(values: [Value; N], addend: Option<Value>) -> impl Iterator<Item = Value> {
    values.into_iter().chain(addend)
}
