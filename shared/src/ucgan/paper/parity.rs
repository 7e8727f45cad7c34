//! Outputs, losses and gradients against PyTorch's, which `tests/reference/ucgan.py` stored.

use std::sync::LazyLock;

use burn::backend::{Autodiff, Flex};
use burn::module::{ModuleMapper, Param};
use burn::prelude::*;
use safetensors::SafeTensors;

use super::columns::Columns;
use super::data::Data;
use super::discriminator::{Discriminator, Noise};
use super::generator::Generator;
use super::loss::{Loss, term, total};
use super::methods::ciphergan;
use super::methods::pix2pix::Attempt;
use super::methods::published::{self, Judge};
use super::methods::tuned::Tuned;
use super::rows::Row;
use super::translator::blank;
use super::trigram_critic::TrigramCritic;
use super::{Method, Settings, Size, Way};
use crate::tensors::upload;
use crate::text::Rows;
use crate::ucgan::Domain;

type B = Autodiff<Flex>;

const DOMAINS: usize = 3;
const HALF_WAY: f32 = 0.5;
const TOLERANCE: f32 = 1e-3;

static FIXTURE: LazyLock<SafeTensors> = LazyLock::new(|| {
    SafeTensors::deserialize(include_bytes!("../../../tests/data/ucgan-reference.safetensors"))
        .unwrap()
});

fn stored(name: &str) -> Vec<f32> {
    let bytes = FIXTURE.tensor(name).expect(name).data();
    bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
}

fn numbers(name: &str) -> impl Iterator<Item = f32> + use<> {
    let cycle = stored("cycle");
    let start = crc32fast::hash(name.as_bytes()) as usize % cycle.len();
    cycle.into_iter().cycle().skip(start)
}

fn rows_of(domain: usize) -> &'static [Row] {
    let rows: &[Row] = FIXTURE.tensor("rows").unwrap().data().as_chunks().0;
    rows.chunks(rows.len() / DOMAINS).nth(domain).unwrap()
}

/// Row n of the nth of `domains`.
fn first_rows(domains: &[usize]) -> Vec<Row> {
    domains.iter().enumerate().map(|(index, &domain)| rows_of(domain)[index]).collect()
}

fn columns(domains: &[usize]) -> Columns<B> {
    Columns::of_rows(&first_rows(domains), &Default::default())
}

struct FixedNoise;

impl Noise for FixedNoise {
    fn dropout(&mut self, count: usize) -> Vec<f32> {
        numbers("dropout").take(count).map(|number| 2.0 * f32::from(number > 0.0)).collect()
    }

    fn fractions(&mut self, count: usize) -> Vec<f32> {
        numbers("fractions").take(count).map(f32::abs).collect()
    }
}

/// Gives a module the reference's weights, and keeps hold of them for their gradients.
struct Parameters {
    path: Vec<String>,
    named: Vec<(String, Tensor<B, 1>)>,
}

impl ModuleMapper<B> for Parameters {
    fn enter_module(&mut self, name: &str, _container: &str) {
        self.path.push(name.to_owned());
    }

    fn exit_module(&mut self, _name: &str, _container: &str) {
        self.path.pop();
    }

    fn map_float<const D: usize>(&mut self, param: Param<Tensor<B, D>>) -> Param<Tensor<B, D>> {
        let (name, count) = (self.path.join("."), param.shape().num_elements());
        let values = numbers(&name).map(|number| number / 2.0 + f32::from(name.ends_with("gain")));
        let flat =
            upload(values.take(count).collect(), [count], &Default::default()).require_grad();
        self.named.push((name, flat.clone()));
        param.map(|old| flat.reshape(old.dims()))
    }
}

impl Parameters {
    fn of<M: Module<B>>(name: &str, module: M) -> (M, Self) {
        let mut parameters = Self { path: vec![name.to_owned()], named: Vec::new() };
        (module.map(&mut parameters), parameters)
    }

    /// Checks every term, and the gradient of every parameter that the reference has one for.
    fn check(&self, case: &str, loss: Loss<B>) {
        let expected = stored(&format!("{case}/terms"));
        assert_eq!(expected.len(), 2 * loss.len(), "{case}");
        for (term, &[weight, value]) in loss.iter().zip(expected.as_chunks().0) {
            let got = term.value.clone().into_scalar();
            assert_eq!(term.weight, weight, "{case}: {}", term.name);
            assert!(
                (got / value - 1.0).abs() < TOLERANCE,
                "{case}: {} {got}, not {value}",
                term.name
            );
        }

        let (gradients, mut compared) = (total(&loss).backward(), 0);
        for (name, parameter) in &self.named {
            if let Some(gradient) = parameter.grad(&gradients) {
                assert_digest(&format!("{case}/{name}"), gradient);
                compared += 1;
            }
        }
        let expected = FIXTURE.names().into_iter().filter(|name| name.starts_with(case));
        assert_eq!(compared + 1, expected.count(), "{case}: some gradients are missing");
    }
}

fn assert_digest<const D: usize>(name: &str, tensor: Tensor<Flex, D>) {
    let values: Vec<f32> = tensor.into_data().iter().collect();
    let length = values.iter().map(|value| value * value).sum::<f32>().sqrt();
    let projection = |name| values.iter().zip(numbers(name)).map(|(a, b)| a * b).sum::<f32>();
    let digest = Vec::from_iter([length].into_iter().chain(["a", "b", "c", "d"].map(projection)));
    let expected = stored(name);
    let is_close = |(got, wanted): (&f32, &f32)| (got - wanted).abs() <= TOLERANCE * expected[0];
    assert!(digest.iter().zip(&expected).all(is_close), "{name}: {digest:?}, not {expected:?}");
}

fn settings(method: Method) -> Settings {
    Settings { size: Size { width: 32, blocks: 2, embedding: 3 }, ..Settings::usual(method, None) }
}

fn generator(method: Method, domains: usize, tied: Option<usize>) -> (Generator<B>, Parameters) {
    let network =
        blank(&Default::default(), |maker| Generator::new(&settings(method), domains, tied, maker));
    Parameters::of("generator", network)
}

fn blank_discriminator(method: Method) -> Discriminator<B> {
    blank(&Default::default(), |maker| Discriminator::new(&settings(method), DOMAINS, maker))
}

#[test]
fn the_published_recipe_matches_pytorch() {
    let (sources, targets) = ([0, 1, 2, 1], [2, 0, 1, 1]);
    let given = columns(&sources);
    let discriminator = || Parameters::of("discriminator", blank_discriminator(Method::Published));
    let (generator, parameters) = generator(Method::Published, DOMAINS, None);
    let (embedding, fake) = (&generator.embedding, generator.forward(&given, &targets));
    assert_digest("published/output", fake.letters.clone().inner());
    let opinion = discriminator().0.forward(embedding.forward(&given), &mut FixedNoise);
    assert_digest("published/realness", opinion.realness.inner());

    let loss = published::generator_loss(
        &generator,
        &discriminator().0,
        &given,
        &sources,
        &targets,
        &mut FixedNoise,
    );
    parameters.check("published/generator", loss);

    for (case, terms) in [("published/discriminator", 0..3), ("published/penalty", 1..2)] {
        let (discriminator, parameters) = &discriminator();
        let mut loss =
            Judge { discriminator, embedding }.own_loss(&given, &sources, &fake, &mut FixedNoise);
        parameters.check(case, loss.drain(terms).collect());
    }
}

#[test]
fn ciphergan_matches_pytorch() {
    let discriminators =
        || Parameters::of("discriminator", vec![blank_discriminator(Method::CipherGan); 2]);
    let (generator, parameters) = generator(Method::CipherGan, 2, None);
    let real = [columns(&[0, 0]), columns(&[1, 1])];
    let (loss, fake) =
        ciphergan::generator_loss(&generator, &discriminators().0, &real, &mut FixedNoise);
    parameters.check("ciphergan/generator", loss);

    let (discriminators, parameters) = discriminators();
    let loss =
        ciphergan::discriminator_loss(&generator, &discriminators, &real, &fake, &mut FixedNoise);
    parameters.check("ciphergan/discriminator", loss);
}

#[test]
fn pix2pix_matches_pytorch() {
    let method = Method::Pix2Pix { direction: Way::Encrypt };
    let discriminator = || Parameters::of("discriminator", blank_discriminator(method.clone()));
    let (generator, parameters) = generator(method.clone(), 2, None);
    let (given, wanted) = (columns(&[0, 0]), columns(&[1, 1]));
    let attempt = Attempt { got: generator.forward(&given, &[]), given, wanted };
    let loss = attempt.generator_loss(&discriminator().0, &generator.embedding, &mut FixedNoise);
    parameters.check("pix2pix/generator", loss);

    let (discriminator, parameters) = discriminator();
    let loss = attempt.discriminator_loss(&discriminator, &generator.embedding, &mut FixedNoise);
    parameters.check("pix2pix/discriminator", loss);
}

#[test]
fn the_tuned_recipe_matches_pytorch_and_unties_to_the_same_function() {
    let rows = |domain| rows_of(domain).iter().copied().collect::<Rows>();
    let domains = [1, 2].map(|domain| Domain { name: domain.to_string(), rows: rows(domain) });
    let (data, device) = (Data::new(&rows(0), &domains).unwrap(), Default::default());
    let tuned = Tuned::<B>::new(&Method::TUNED, &data, &device);
    let batch = tuned.batch(4, &data, first_rows, &device);
    let critic = || Parameters::of("critic", TrigramCritic::new(tuned.slots.count(), &device));

    let (generator, parameters) = generator(Method::TUNED, DOMAINS, Some(data.period));
    let fake = generator.forward(&batch.given, &batch.targets);
    let sources = [0, 0, 1, 2];
    let from_tables = batch.given.spread(fake.letters.clone(), &first_rows(&sources));
    let untied = generator.clone().untied().forward(&columns(&sources), &batch.targets);
    assert_digest("tuned/output", from_tables.inner());
    assert_digest("tuned/output", untied.letters.inner());

    let maps = tuned.maps(&batch, &fake);
    let trigrams = tuned.trigrams(maps.clone(), HALF_WAY);
    let mut loss = vec![term("adversarial", 1.0, critic().0.unconvincing(trigrams.clone()))];
    loss.extend(
        pollster::block_on(tuned.consistency(&generator, &batch, &fake, maps, HALF_WAY)).unwrap(),
    );
    parameters.check("tuned/generator", loss);

    let (critic, parameters) = critic();
    let mistaken = critic.mistaken(&tuned.slots, trigrams.detach());
    parameters.check("tuned/critic", vec![term("adversarial", 1.0, mistaken)]);
}
