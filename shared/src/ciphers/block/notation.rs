//! Keys, blocks and differences as hex.

use std::array::from_fn;

use super::{Block, Key, Keystream, Spec};
use crate::ciphers::CipherError;

/// The digits of hex as papers print it: either case, in groups, each perhaps after `0x`.
pub(super) fn hex_digits(text: &str, what: &'static str) -> Result<String, CipherError> {
    let mut digits = String::with_capacity(text.len());
    for group in text.split_whitespace() {
        digits.push_str(group.strip_prefix("0x").or(group.strip_prefix("0X")).unwrap_or(group));
    }
    match digits.chars().find(|character| !character.is_ascii_hexdigit()) {
        Some(found) => Err(CipherError::HexDigit { what, found }),
        None => Ok(digits),
    }
}

pub(super) fn block_from_bytes(bytes: &[u8]) -> Block {
    bytes.iter().fold(0, |block, &byte| block << 8 | Block::from(byte))
}

impl Spec {
    pub fn parse_key(&self, text: &str) -> Result<Key, CipherError> {
        if self.is_custom() {
            return Err(CipherError::CustomKey);
        }
        self.parse_hex(text, "key", self.key_bits).map(Key)
    }

    pub fn parse_block(&self, text: &str) -> Result<Block, CipherError> {
        Ok(block_from_bytes(&self.parse_hex(text, "block", self.block_bits)?))
    }

    pub fn parse_ciphertext(&self, text: &str) -> Result<Block, CipherError> {
        self.parse_outputs(text, "ciphertext").map(|[block]| block)
    }

    pub fn parse_pair(&self, text: &str) -> Result<[Block; 2], CipherError> {
        self.parse_outputs(text, "pair of ciphertexts")
    }

    /// A stream cipher's outputs may come whole, and are then cut to what an attack may see.
    fn parse_outputs<const N: usize>(
        &self,
        text: &str,
        what: &'static str,
    ) -> Result<[Block; N], CipherError> {
        let parse = |bits| self.parse_hex(text, what, N * bits);
        let bytes = match parse(self.block_bits) {
            Err(error) if self.is_stream() => parse(8 * size_of::<Keystream>()).or(Err(error)),
            parsed => parsed,
        }?;
        Ok(from_fn(|i| block_from_bytes(&bytes[i * bytes.len() / N..][..self.block_bits / 8])))
    }

    pub fn parse_difference(&self, text: &str) -> Result<Block, CipherError> {
        match block_from_bytes(&self.parse_hex(text, "difference", self.block_bits)?) {
            0 => Err(CipherError::ZeroDifference { example: self.format_block(self.difference) }),
            difference => Ok(difference),
        }
    }

    pub fn format_block(&self, block: Block) -> String {
        format!("{block:0width$x}", width = self.block_bits / 4)
    }

    fn parse_hex(
        &self,
        text: &str,
        what: &'static str,
        bits: usize,
    ) -> Result<Vec<u8>, CipherError> {
        let digits = hex_digits(text, what)?;
        let (got, need) = (digits.len(), bits / 4);
        let bytes = hex::decode(digits).ok().filter(|_| got == need);
        bytes.ok_or(CipherError::HexLength { what, cipher: self.name, got, need })
    }
}

impl Key {
    pub fn to_hex(&self) -> String {
        hex::encode(&self.0)
    }
}
