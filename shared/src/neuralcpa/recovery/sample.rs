//! One difference does not spread over all of a 64-bit word, and so says nothing of a third of the
//! key. SIMON works alike on words turned halfway round, and SPECK nearly so. Turned plaintexts,
//! whose ciphertexts are turned back, show the same network the other bits.

use crate::ciphers::block::Block;

#[derive(Clone, Copy)]
pub struct Sample {
    pub pair: [Block; 2],
    pub is_turned: bool,
}

impl Sample {
    /// Turning twice changes nothing, so this serves on the way in and on the way out.
    pub fn turned(self) -> [Block; 2] {
        const LOW_HALVES: Block = 0xffff_ffff << 64 | 0xffff_ffff;
        let turn = |block: Block| (block & LOW_HALVES) << 32 | block >> 32 & LOW_HALVES;
        if self.is_turned { self.pair.map(turn) } else { self.pair }
    }
}

impl From<[Block; 2]> for Sample {
    fn from(pair: [Block; 2]) -> Self {
        Self { pair, is_turned: false }
    }
}
