//! Players made by counting bits, and the regions that they play in.

use cipherlens_core::ciphers::oracle::{SharedOracle, seal};
use cipherlens_core::neuralcpa::bias::{RegionSearch, Tallying};
use cipherlens_core::neuralcpa::{Game, Keying, Peel, Player, Region, Target};
use cipherlens_core::{Job, Seed};
use pollster::block_on;

#[test]
fn a_tally_wins_more_games_in_a_chosen_region() {
    let (spec, rng) = (crate::spec("lea"), |purpose| Seed(1).stream(purpose));
    let cipher = spec.reduced(10).unwrap();
    let oracle = SharedOracle::new(seal(cipher, &spec.random_key(&mut rng("key")), rng("coins")));
    let mut search =
        RegionSearch::new(cipher, spec.difference, 1 << 22, oracle.lend(), rng("region")).unwrap();
    block_on(search.finish()).unwrap();

    let wins = |region: Option<Region>| {
        let (peels, differences) = ([Peel::new(cipher, None)], vec![spec.difference]);
        let source = region.unwrap_or(Region::everywhere(spec));
        let mut tallying =
            Tallying::new(&peels, source, oracle.lend(), differences, 100_000, rng("tallies"));
        block_on(tallying.finish()).unwrap();
        let players = tallying.tallies.into_iter().map(Player::Tally).collect();
        let target = Target::new(cipher, Keying::Fixed);
        let game = Game::for_team(target, players, oracle.lend(), 5000, rng("player"));
        let mut game = game.within(region);
        block_on(game.finish()).unwrap();
        game.score().success_rate().value
    };
    let (everywhere, chosen) = (wins(None), wins(search.found()));
    assert!(everywhere > 0.54 && chosen > everywhere + 0.05, "{everywhere} and {chosen}");
}
