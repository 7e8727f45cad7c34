//! Training, the key search and the game, on small budgets with fixed seeds.

use cipherlens_core::ciphers::block::{Key, REGISTRY, Reduced};
use cipherlens_core::ciphers::oracle::seal;
use cipherlens_core::neuralcpa::{
    Card, Distinguisher, Game, Keying, Model, Score, Settings, Target, Training,
};
use cipherlens_core::weights::{Tensors, Weights};
use cipherlens_core::{Job, Seed};
use pollster::block_on;

const SEED: Seed = Seed(1);

fn cipher(id: &str, rounds: usize) -> Reduced {
    crate::spec(id).reduced(rounds).unwrap()
}

fn key(target: Target) -> Key {
    target.cipher.spec.random_key(&mut SEED.stream("key"))
}

fn budget(pairs: u64) -> Settings {
    Settings { pairs, batch: 100, search_pairs: 500, ..Default::default() }
}

fn training(model: Model, target: Target, settings: Settings) -> Training {
    let oracle = seal(target.cipher, &key(target), SEED.stream("oracle"));
    let rng = SEED.stream("attack");
    Training::with_model(model, target, oracle, settings, rng, &Default::default())
}

fn finished(mut training: Training) -> Tensors {
    block_on(training.finish()).unwrap();
    block_on(training.tensors()).unwrap()
}

fn player(model: Model, target: Target, tensors: &Tensors) -> Distinguisher {
    Distinguisher::with_model(model, target, tensors, &Default::default()).unwrap()
}

fn trained(model: Model, target: Target, settings: Settings) -> Distinguisher {
    player(model, target, &finished(training(model, target, settings)))
}

fn game(player: Distinguisher, key: &Key, trials: u64) -> Game {
    let referee = seal(player.target().cipher, key, SEED.stream("referee"));
    Game::new(player, referee, trials, SEED.stream("player"))
}

fn played(mut game: Game) -> Score {
    block_on(game.finish()).unwrap();
    game.score()
}

fn wins(player: Distinguisher) -> f64 {
    let key = key(player.target());
    played(game(player, &key, 2000)).success_rate().value
}

/// Four standard errors, since many such checks run.
fn is_near(measured: f64, expected: f64, trials: u64) -> bool {
    (measured - expected).abs() < 2.0 / (trials as f64).sqrt()
}

#[test]
fn every_cipher_is_broken_at_two_rounds_under_any_key() {
    for spec in REGISTRY {
        let target = Target::new(spec.reduced(2).unwrap(), Keying::Any);
        let wins = wins(trained(Model::Fast, target, budget(10_000)));
        assert!(wins > 0.9, "{} wins {wins}", spec.id);
    }
}

#[test]
fn every_cipher_scores_chance_at_full_rounds() {
    for spec in REGISTRY {
        let target = Target::new(spec.reduced(spec.full_rounds).unwrap(), Keying::Fixed);
        let settings = Settings { search_pairs: 100, ..budget(10_000) };
        let score = played(game(trained(Model::Fast, target, settings), &key(target), 4000));
        for rate in [score.accuracy(), score.success_rate()] {
            assert!(is_near(rate.value, 0.5, rate.trials), "{} scores {rate:?}", spec.id);
        }
    }
}

#[test]
fn the_search_finds_the_key_that_undoes_the_last_round() {
    // Some bits of a round key change no difference. SPECK's top two are such bits.
    for (id, rounds, findable) in [("simon32", 8, 0xffff), ("speck32", 6, 0x3fff)] {
        let target = Target::new(cipher(id, rounds), Keying::Fixed);
        let settings = Settings { search_pairs: 4000, ..budget(100_000) };
        let found = trained(Model::Fast, target, settings).round_key().unwrap();

        let [shorter, whole] = [rounds - 1, rounds].map(|rounds| {
            let mut blocks = [0x1234_5678];
            cipher(id, rounds).keyed(&key(target)).encrypt(&mut blocks);
            blocks[0]
        });
        let undo = target.cipher.spec.last_round.as_ref().unwrap().undo;
        let actual = (0..1 << 16).find(|&key| undo(whole, key, rounds) == shorter).unwrap();
        assert_eq!(found & findable, actual & findable, "{id}");
    }
}

#[test]
fn only_the_search_puts_queries_to_a_fixed_keys_oracle() {
    let target = Target::new(cipher("speck32", 4), Keying::Fixed);
    let mut run = training(Model::Fast, target, budget(1050));
    block_on(run.finish()).unwrap();
    assert_eq!((run.queries(), run.pairs()), (2 * 500, 1050 + 500));
}

#[test]
fn later_epochs_reuse_the_first_ones_pairs() {
    let target = Target::new(cipher("speck32", 3), Keying::Any);
    let mut run = training(Model::Fast, target, Settings { epochs: 3, ..budget(250) });
    block_on(run.finish()).unwrap();
    assert_eq!((run.queries(), run.progress().done), (2 * 250, 3 * 250));
}

#[test]
fn a_stage_starts_from_the_weights_before_it() {
    let earlier = Target::new(cipher("speck32", 5), Keying::Any);
    let tensors = finished(training(Model::Fast, earlier, budget(20_000)));
    let later = Target::new(cipher("speck32", 6), Keying::Fixed);
    let only_searching = || training(Model::Fast, later, budget(0));
    let [staged, blank] = [only_searching().staged_from(&tensors).unwrap(), only_searching()]
        .map(|training| wins(player(Model::Fast, later, &finished(training))));
    assert!(staged > 0.9 && blank < 0.7, "staged {staged}, from scratch {blank}");
}

#[test]
fn the_papers_networks_learn_and_survive_saving() {
    let target = Target::new(cipher("speck32", 1), Keying::Fixed);
    for model in [Model::Gohr, Model::DBitNet] {
        let settings = Settings { learning_rate: 2e-3, batch: 50, ..budget(4000) };
        let wins = wins(trained(model, target, settings));
        assert!(wins > 0.9, "{model:?} wins {wins}");
    }
}

#[test]
fn several_instances_beat_one_and_count_their_queries() {
    let target = Target::new(cipher("speck32", 5), Keying::Any);
    let [first, second] = [0x0040_0000, 0x0020_0000].map(|difference| {
        let target = Target { difference, ..target };
        (target, finished(training(Model::Fast, target, budget(30_000))))
    });
    let player = |(target, tensors): &(Target, Tensors)| player(Model::Fast, *target, tensors);
    let alone = || game(player(&first), &key(target), 10_000);

    let team = vec![player(&first).into(), player(&second).into()];
    let referee = seal(target.cipher, &key(target), SEED.stream("referee"));
    let mut together = Game::for_team(target, team, referee, 10_000, SEED.stream("player"));
    block_on(together.finish()).unwrap();
    assert_eq!(together.queries(), 5 * 10_000);
    assert!(together.score().won > played(alone()).won + 100);
}

#[test]
fn a_tie_is_a_coin_toss() {
    // At three rounds of AES the features of nearly all pairs are the same.
    let target = Target::new(cipher("aes", 3), Keying::Any);
    let mut game = game(trained(Model::Fast, target, budget(100)), &key(target), 2000);
    let mut ties = block_on(game.play(2000)).unwrap();
    ties.retain(|trial| trial.scores[0] == trial.scores[1]);
    let first = ties.iter().filter(|trial| trial.guess == 0).count();
    assert!(ties.len() > 1500 && is_near(first as f64 / ties.len() as f64, 0.5, 1500));
}

#[test]
fn shipped_weights_score_what_their_cards_say() {
    let mut checked = 0;
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../static/models")).unwrap()
    {
        let path = file.unwrap().path();
        let weights = Weights::from_bytes(&std::fs::read(&path).unwrap()).unwrap();
        if weights.kind() != "neuralcpa" {
            continue;
        }
        let card: Card = weights.card().unwrap();
        let spec = card.target.cipher.spec;
        let key = card.key.map_or_else(|| key(card.target), |key| spec.parse_key(&key).unwrap());
        let player = Distinguisher::load(&weights, &Default::default()).unwrap();
        let wins = played(game(player, &key, 4000)).success_rate().value;
        assert!(is_near(wins, card.score.success_rate().value, 4000), "{path:?} wins {wins}");
        assert!(card.training_pairs <= 10_000_000, "{path:?}");
        checked += 1;
    }
    assert!(checked > 0);
}
