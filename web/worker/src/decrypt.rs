//! The UC-GAN behind the `decrypt` view, as it stood after each step.

use burn::tensor::backend::{AutodiffBackend, Backend};
use cipherlens_core::Job;
use cipherlens_core::ciphers::Cipher;
use cipherlens_core::ciphers::classical::Classical;
use cipherlens_core::text::{self, Rows};
use cipherlens_core::ucgan::{
    self, AnyModel, Card, Corpus, Direction, DomainCard, Losses, Settings, Training, Translation,
    Translator,
};
use cipherlens_core::weights::Weights;

use crate::protocol::Result;
use crate::protocol::decrypt::{Frame, Keys, Opening, Query, SHADED_LETTERS, Setup};
use crate::reader::Reader;

/// Plenty for the longest key, and quick to make.
const ROWS: usize = 2400;
const SAMPLE_LETTERS: usize = 40;

pub struct Session<B: AutodiffBackend> {
    keys: Keys,
    test: Rows,
    training: Option<Training<B>>,
    models: Vec<Translator>,
    accuracies: Vec<f32>,
    losses: Vec<Losses>,
    /// Empty until training ends.
    domains: Vec<DomainCard>,
    /// One of the paper's networks, in place of `models`.
    network: Option<Reader<B::InnerBackend>>,
    beside: Option<Reader<B::InnerBackend>>,
}

impl<B: AutodiffBackend> Session<B> {
    pub async fn start(
        Setup { keys, seed, weights, beside }: Setup,
        device: &B::Device,
    ) -> Result<(Self, Opening)> {
        let mut session = Self {
            keys,
            test: Corpus::Sampled.test_rows()?,
            training: None,
            models: Vec::new(),
            accuracies: Vec::new(),
            losses: Vec::new(),
            domains: Vec::new(),
            network: None,
            beside: None,
        };
        if let Some(bytes) = beside {
            session.beside =
                Some(Reader::new(AnyModel::load(&Weights::from_bytes(&bytes)?, device).await?));
        }
        if let Some(bytes) = weights {
            let weights = Weights::from_bytes(&bytes)?;
            session.domains = weights.card::<Card>()?.domains;
            match AnyModel::load(&weights, device).await? {
                AnyModel::Compact(model) => session.record(model),
                network => {
                    let network = session.network.insert(Reader::new(network));
                    session
                        .accuracies
                        .extend(network.accuracy(&session.keys.key, &session.test).await);
                }
            }
            return Ok((session, Opening { last_step: 0, samples: None }));
        }

        let mut parts =
            Corpus::Sampled.split(Classical::ALL.len(), ROWS, &mut seed.stream("text"))?;
        let traffic = Classical::ALL
            .map(|cipher| parts.encrypted(cipher.id(), &session.keys.of(Some(cipher))));
        let settings = Settings::default();
        let training = Training::new(&parts.plain, &traffic, settings, device)?;
        session.record(training.translator().await?);
        session.training = Some(training);

        let sample = |rows: &Rows| text::spell(rows.iter().flatten().copied().take(SAMPLE_LETTERS));
        let visitors = traffic.iter().find(|domain| domain.name == session.keys.cipher.id());
        let samples = visitors.map(|domain| [sample(&parts.plain), sample(&domain.rows)]);
        Ok((session, Opening { last_step: settings.steps as u32, samples }))
    }

    pub async fn show(&mut self, query: &Query) -> Result<Frame> {
        let mut frame = match &mut self.network {
            None => self.show_compact(query).await?,
            Some(network) => {
                let Translation { text, confidences, cipher, log_odds } =
                    network.read(query).await?;
                Frame {
                    output: text,
                    confidences,
                    source: if log_odds.is_some() { cipher } else { query.source.clone() },
                    is_language: log_odds.is_none_or(|log_odds| log_odds > 0.0),
                    accuracies: self.accuracies.clone(),
                    ..Frame::default()
                }
            }
        };
        if let Some(beside) = &mut self.beside {
            frame.beside = Some(beside.read(query).await?);
        }
        Ok(frame)
    }

    /// Trains for one step at most, so that no request takes long.
    async fn show_compact(&mut self, query: &Query) -> Result<Frame> {
        if query.step as usize >= self.models.len() {
            self.train().await?;
        }
        let step = (query.step as usize).min(self.models.len() - 1);
        let model = &self.models[step];

        let told = query.told.then(|| model.find(&query.source)).transpose()?;
        let reading = model.decrypt(&query.input, told);
        let (source, target) =
            (&model.ciphers()[reading.source], &model.ciphers()[model.find(&query.target)?]);
        let output = target.encryption().apply(&reading.text);
        // A reading is no surer than the choice of cipher behind it.
        let beliefs = model.beliefs(&query.input);
        let belief = if query.told { 1.0 } else { beliefs[reading.source] };
        let confidences = source.confidences(&query.input).zip(target.confidences(&output));

        let learned = &model.ciphers()[model.find(self.keys.cipher.id()).unwrap_or(reading.source)];
        let judged = self.domains.iter().find(|domain| domain.name == learned.name);
        let names = model.ciphers().iter().map(|cipher| cipher.name.clone());
        Ok(Frame {
            step: step as u32,
            confidences: confidences
                .take(SHADED_LETTERS)
                .map(|(read, written)| belief * read * written)
                .collect(),
            output,
            beliefs: names.zip(beliefs).collect(),
            source: source.name.clone(),
            is_language: reading.log_odds > 0.0,
            learned: Some(learned.clone()),
            beside: None,
            accuracies: self.accuracies[..=step].to_vec(),
            losses: self.losses[..step].to_vec(),
            verdict: judged.filter(|_| step == self.losses.len()).map(|domain| domain.verdict),
        })
    }

    async fn train(&mut self) -> Result<()> {
        let Some(training) = &mut self.training else { return Ok(()) };
        self.losses.push(training.step().await?);
        let model = training.translator().await?;
        if training.progress().is_finished() {
            self.domains = training.judge().await?;
            self.training = None;
        }
        self.record(model);
        Ok(())
    }

    fn record(&mut self, model: Translator) {
        let accuracy = ucgan::decryption_accuracy(&model, &self.keys.key, &self.test);
        self.accuracies.push(accuracy.value as f32);
        self.models.push(model);
    }
}

/// Every direction that the weights hold a demonstration key for, on the built-in passage.
pub async fn measure<B: Backend>(bytes: &[u8], device: &B::Device) -> Result<Vec<Direction>> {
    let weights = Weights::from_bytes(bytes)?;
    let (model, test) =
        (Translator::load::<B>(&weights, device).await?, Corpus::Sampled.test_rows()?);
    let mut directions = Vec::new();
    for DomainCard { name, key, .. } in weights.card::<Card>()?.domains {
        if let Some(key) = key {
            let key = name.parse::<Cipher>()?.classical()?.key(&key)?;
            directions.extend(ucgan::evaluate(&model, model.find(&name)?, &key, &test));
        }
    }
    Ok(directions)
}
