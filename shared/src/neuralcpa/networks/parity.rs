//! The paper's networks against PyTorch's answers, which `tests/reference/neuralcpa.py` records.

use std::collections::HashMap;

use burn::backend::{Autodiff, Flex};
use burn::module::{AutodiffModule, ModuleVisitor, Param};
use burn::prelude::*;
use burn::tensor::backend::AutodiffBackend;
use serde::Deserialize;

use super::{Network, cross_entropy};
use crate::Seed;
use crate::ciphers::Cipher;
use crate::ciphers::block::{Block, Spec};
use crate::neuralcpa::Model;
use crate::weights::Tensors;

type B = Autodiff<Flex>;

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

fn network(model: Model, id: &str) -> Network<B> {
    Network::new(model, spec(id), &mut Seed(0).stream("test"), &Default::default())
}

fn wave(phase: usize) -> impl Iterator<Item = f32> {
    (phase..).map(|index| (index * index * 7919 % 2039) as f32 / 1024.0 - 1.0)
}

struct Digests {
    gradients: <B as AutodiffBackend>::Gradients,
    path: Vec<String>,
    found: HashMap<String, [f32; 2]>,
}

impl ModuleVisitor<B> for Digests {
    fn enter_module(&mut self, name: &str, _container: &str) {
        self.path.push(name.to_owned());
    }

    fn exit_module(&mut self, _name: &str, _container: &str) {
        self.path.pop();
    }

    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<B, D>>) {
        let gradient = param.grad(&self.gradients).map(|gradient| gradient.into_data());
        let values = Vec::from_iter(gradient.iter().flat_map(TensorData::iter::<f32>));
        let norm = values.iter().map(|value| value * value).sum::<f32>().sqrt();
        let projection = values.iter().zip(wave(0)).map(|(value, weight)| value * weight).sum();
        self.found.insert(self.path.join("."), [norm, projection]);
    }
}

#[test]
fn logits_loss_and_gradients_match_pytorch() {
    let fixture = include_str!("../../../tests/data/neuralcpa-reference.json");
    let (cipher, device) = (spec("speck32").reduced(5).unwrap(), Default::default());
    for case in serde_json::from_str::<[Case; 2]>(fixture).unwrap() {
        let mut tensors = Tensors::default();
        for (phase, Parameter(name, shape, centre, spread, _)) in case.parameters.iter().enumerate()
        {
            let values = wave(phase).map(|wave| centre + spread * wave).take(shape[0] * shape[1]);
            tensors.insert(name, shape, &Vec::from_iter(values));
        }
        let network = tensors.load_into(network(case.model, "speck32")).unwrap();

        let logits = network.valid().logits(cipher, &case.pairs, &device).into_data();
        for (logit, expected) in logits.iter::<f32>().zip(&case.logits) {
            assert!((logit - expected).abs() < 1e-5, "{:?}: {logit}, not {expected}", case.model);
        }
        let loss = cross_entropy(network.logits(cipher, &case.pairs, &device), &case.related);
        assert!((loss.clone().into_scalar() - case.loss).abs() < 1e-5, "{:?}", case.model);

        let mut digests =
            Digests { gradients: loss.backward(), path: Vec::new(), found: HashMap::new() };
        network.visit(&mut digests);
        for Parameter(name, .., expected) in &case.parameters {
            let (found, tolerance) = (digests.found[name], 1e-3 * expected[0] + 1e-5);
            let is_near = (0..2).all(|i| (found[i] - expected[i]).abs() < tolerance);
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
