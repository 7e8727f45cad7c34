//! The paper's networks against PyTorch's answers, which `tests/reference/neuralcpa.py` records.

use std::collections::HashMap;

use pollster::block_on;
use serde::Deserialize;

use crate::ciphers::Cipher;
use crate::ciphers::block::{Block, Spec};
use crate::engine::Network;
use crate::neuralcpa::Model;
use crate::weights::Tensors;
use crate::{Processor, Seed};

#[derive(Deserialize)]
struct Case {
    model: Model,
    pairs: Vec<[Block; 2]>,
    related: Vec<bool>,
    logits: Vec<f32>,
    loss: f32,
    parameters: Vec<Parameter>,
}

/// Its name, shape, centre and spread; and the norm and projection of its gradient.
#[derive(Deserialize)]
struct Parameter(String, [usize; 2], f32, f32, [f32; 2]);

fn spec(id: &str) -> &'static Spec {
    id.parse::<Cipher>().unwrap().block().unwrap()
}

fn network(model: Model, id: &str) -> Network {
    Network::random(&model.design(spec(id)), &mut Seed(0).stream("test"), &Processor::default())
}

fn wave(phase: usize) -> impl Iterator<Item = f32> {
    (phase..).map(|index| (index * index * 7919 % 2039) as f32 / 1024.0 - 1.0)
}

#[test]
fn logits_loss_and_gradients_match_pytorch() {
    let fixture = include_str!("../../../tests/data/neuralcpa-reference.json");
    let cipher = spec("speck32").reduced(5).unwrap();
    for case in serde_json::from_str::<[Case; 2]>(fixture).unwrap() {
        let mut tensors = Tensors::default();
        for (phase, Parameter(name, shape, centre, spread, _)) in case.parameters.iter().enumerate()
        {
            let values = wave(phase).map(|wave| centre + spread * wave).take(shape[0] * shape[1]);
            tensors.insert(name, shape, &Vec::from_iter(values));
        }
        let design = case.model.design(cipher.spec);
        let mut network = Network::load(&design, &tensors, &Processor::default()).unwrap();
        let labelled = Vec::from_iter(case.pairs.iter().copied().zip(case.related));
        let batch = case.model.batch(cipher, &labelled, |&labelled| labelled);

        for (logit, expected) in block_on(network.logits(&batch)).unwrap().iter().zip(&case.logits)
        {
            assert!((logit - expected).abs() < 1e-5, "{:?}: {logit}, not {expected}", case.model);
        }
        network.learn(&batch, 0.0);
        assert!((block_on(network.loss()).unwrap() - case.loss).abs() < 1e-5, "{:?}", case.model);

        let gradients: HashMap<_, _> = block_on(network.gradients()).unwrap().into_iter().collect();
        for Parameter(name, .., expected) in &case.parameters {
            let values = gradients.get(name.as_str()).map_or(&[][..], Vec::as_slice);
            let norm = values.iter().map(|value| value * value).sum::<f32>().sqrt();
            let found = [norm, values.iter().zip(wave(0)).map(|(value, by)| value * by).sum()];
            let is_near =
                (0..2).all(|i| (found[i] - expected[i]).abs() < 1e-3 * expected[0] + 1e-5);
            assert!(is_near, "{name}: {found:?}, not {expected:?}");
        }
    }
}

/// As worked out from the shapes in the paper's code.
#[test]
fn parameter_counts_are_the_papers() {
    for (id, gohr, dbitnet) in [
        ("speck32", 100_897, 296_065),
        ("simon64", 133_665, 387_777),
        ("speck128", 199_201, 500_577),
        ("lea", 133_793, 500_577),
        ("hight", 84_897, 387_777),
        ("present", 77_217, 387_777),
        ("aes", 85_409, 500_577),
        ("katan32", 72_097, 296_065),
    ] {
        let counts = [Model::Gohr, Model::DBitNet].map(|model| network(model, id).parameters());
        assert_eq!(counts, [gohr, dbitnet], "{id}");
    }
}
