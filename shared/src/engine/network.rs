//! A network with its parameters, on a processor.

use half::f16;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::adam::Update;
use super::layout::{Array, LOSS, Layout, Start};
use super::program::Program;
use super::{Design, LANES, Machine, Processor};
use crate::weights::Tensors;
use crate::{Error, Result, Rng};

/// Pairs, each as its design's words and then one that holds its label.
pub struct Batch {
    pub(super) pairs: usize,
    pub(super) width: usize,
    pub(super) words: Vec<u64>,
}

impl Batch {
    /// `describe` fills in an item's words, and returns its label.
    pub fn new<T>(items: &[T], words: usize, describe: impl Fn(&T, &mut [u64]) -> bool) -> Self {
        let width = words + 1;
        let mut batch = Self { pairs: items.len(), width, words: vec![0; width * items.len()] };
        for (item, line) in items.iter().zip(batch.words.chunks_exact_mut(width)) {
            line[words] = describe(item, &mut line[..words]).into();
        }
        batch
    }

    pub fn pairs(&self) -> usize {
        self.pairs
    }

    pub(super) fn tiles(&self) -> usize {
        self.pairs.div_ceil(LANES)
    }
}

/// All that learning changes, at full precision, and in an order that suits every processor.
#[derive(Serialize, Deserialize)]
pub struct NetworkState {
    steps: u64,
    /// Each with AdamW's mean and mean square.
    parameters: Vec<[f32; 3]>,
}

pub struct Network {
    layout: Layout,
    machine: Box<dyn Machine>,
    macs: usize,
    steps: u64,
    /// The size of the batch that was last learned from.
    pairs: usize,
}

impl Network {
    /// Drawn on the host, so that a seed starts every processor from the same weights.
    pub fn random(design: &Design, rng: &mut Rng, processor: &Processor) -> Self {
        let mut draw = |start| match start {
            Start::Uniform { bound } => rng.random_range(-bound..=bound),
            Start::Filled(value) => value,
        };
        let fill = |array: &Array| Ok(array.places.iter().map(|_| draw(array.start)).collect());
        Self::new(design, processor, fill).expect("drawing cannot fail")
    }

    pub fn load(design: &Design, tensors: &Tensors, processor: &Processor) -> Result<Self> {
        Self::new(design, processor, |array| Ok(tensors.get(&array.name, &array.shape)?))
    }

    fn new(
        design: &Design,
        processor: &Processor,
        mut values_of: impl FnMut(&Array) -> Result<Vec<f32>>,
    ) -> Result<Self> {
        let layout = Layout::new(design, processor.alignment);
        let mut parameters = vec![0.0; layout.trained.end];
        for array in &layout.arrays {
            for (&place, value) in array.places.iter().zip(values_of(array)?) {
                parameters[place] = value;
            }
        }
        let machine = (processor.load)(Program::new(design, &layout), parameters);
        Ok(Self { layout, machine, macs: design.macs(), steps: 0, pairs: 0 })
    }

    /// Goes on learning exactly as the network that gave this state would have.
    pub fn restore(design: &Design, state: NetworkState, processor: &Processor) -> Result<Self> {
        let mut saved = state.parameters.iter().map(|&[parameter, ..]| parameter);
        let take = |array: &Array| Ok(saved.by_ref().take(array.places.len()).collect());
        let mut network = Self::new(design, processor, take)?;
        if network.layout.places().count() != state.parameters.len() {
            return Err(Error::Checkpoint("it is of another network".to_owned()));
        }
        let length = network.layout.trained.end;
        let mut history = vec![0.0; 2 * length];
        for (place, [_, mean, square]) in network.layout.places().zip(state.parameters) {
            (history[place], history[length + place]) = (mean, square);
        }
        network.machine.set_history(history);
        Ok(Self { steps: state.steps, ..network })
    }

    pub async fn state(&self) -> Result<NetworkState> {
        let (parameters, mut history) =
            (self.machine.parameters().await?, self.machine.history().await?);
        history.resize(2 * parameters.len(), 0.0);
        let (means, squares) = history.split_at(parameters.len());
        let at = |place: usize| [parameters[place], means[place], squares[place]];
        Ok(NetworkState { steps: self.steps, parameters: self.layout.places().map(at).collect() })
    }

    pub async fn tensors(&self) -> Result<Tensors> {
        let (parameters, mut tensors) = (self.machine.parameters().await?, Tensors::default());
        // A file holds half floats, and one that had overflowed could never be opened.
        if !parameters.iter().all(|&parameter| f16::from_f32(parameter).is_finite()) {
            return Err(Error::Diverged);
        }
        for Array { name, shape, places, .. } in &self.layout.arrays {
            tensors.insert(name, shape, &Vec::from_iter(places.iter().map(|&at| parameters[at])));
        }
        Ok(tensors)
    }

    /// One logit a pair. The work starts at once, and labels are ignored.
    pub fn logits(&self, batch: &Batch) -> impl Future<Output = Result<Vec<f32>>> + use<> {
        self.machine.logits(batch)
    }

    /// One step of AdamW on the cross-entropy. A GPU returns before it has finished.
    pub fn learn(&mut self, batch: &Batch, learning_rate: f32) {
        (self.steps, self.pairs) = (self.steps + 1, batch.pairs);
        self.machine.learn(batch, Update::new(self.steps, learning_rate, batch.pairs));
    }

    /// Of the batch that was last learned from.
    pub async fn loss(&self) -> Result<f32> {
        let loss = self.machine.totals(LOSS..LOSS + 1).await?[0] / self.pairs as f32;
        if loss.is_finite() { Ok(loss) } else { Err(Error::Diverged) }
    }

    /// Of that loss, for each trained array by name.
    pub async fn gradients(&self) -> Result<Vec<(&str, Vec<f32>)>> {
        let totals = self.machine.totals(0..self.layout.trained.end).await?;
        let mean = |&place: &usize| totals[place] / self.pairs as f32;
        Ok(self
            .trained()
            .map(|array| (&*array.name, array.places.iter().map(mean).collect()))
            .collect())
    }

    /// Those that are trained, which leaves out batch norm's running statistics.
    pub fn parameters(&self) -> usize {
        self.trained().map(|array| array.places.len()).sum()
    }

    /// Multiply-adds for one pair.
    pub fn macs(&self) -> usize {
        self.macs
    }

    fn trained(&self) -> impl Iterator<Item = &Array> {
        self.layout.arrays.iter().filter(|array| self.layout.trained.contains(&array.places[0]))
    }
}
