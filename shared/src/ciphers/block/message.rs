//! Text under a block cipher: UTF-8 with PKCS#7 padding, each block on its own, written as hex.
//! A stream cipher adds its keystream instead, with a zero nonce and a counter from zero.

use super::notation::{block_from_bytes, hex_digits};
use super::{Block, Key, Keystream, KeystreamFn, Reduced};
use crate::ciphers::CipherError;

impl Reduced {
    pub fn encrypt_text(self, key: &Key, text: &str) -> String {
        let mut bytes = text.as_bytes().to_vec();
        if let Some(keystream) = self.spec.keystream {
            self.add_keystream(keystream, key, &mut bytes);
        } else {
            let width = self.spec.block_bits / 8;
            let padding = width - text.len() % width;
            bytes.resize(text.len() + padding, padding as u8);
            let keyed = self.keyed(key);
            transform(&mut bytes, width, |blocks| keyed.encrypt(blocks));
        }
        hex::encode(bytes)
    }

    pub fn decrypt_text(self, key: &Key, ciphertext: &str) -> Result<String, CipherError> {
        let width = if self.spec.is_stream() { 1 } else { self.spec.block_bits / 8 };
        let digits = hex_digits(ciphertext, "ciphertext")?;
        let (cipher, got, need) = (self.spec.name, digits.len(), 2 * width);
        let whole_blocks = hex::decode(digits).ok().filter(|_| got.is_multiple_of(need));
        let mut bytes = whole_blocks.ok_or(CipherError::PartialBlock { cipher, got, need })?;

        if let Some(keystream) = self.spec.keystream {
            self.add_keystream(keystream, key, &mut bytes);
        } else {
            let keyed = self.keyed(key);
            transform(&mut bytes, width, |blocks| keyed.decrypt(blocks));
            let padding = (1..=width).find(|&length| bytes.ends_with(&vec![length as u8; length]));
            bytes.truncate(bytes.len() - padding.ok_or(CipherError::NotText)?);
        }
        String::from_utf8(bytes).map_err(|_| CipherError::NotText)
    }

    /// The whole output for each block, as hex. A stream cipher's is more than an oracle shows.
    pub fn encrypt_to_hex(self, key: &Key, mut blocks: Vec<Block>) -> Vec<String> {
        if let Some(keystream) = self.spec.keystream {
            let output = |input| hex::encode(keystream(&key.0, self.rounds, input));
            return blocks.into_iter().map(output).collect();
        }
        self.keyed(key).encrypt(&mut blocks);
        blocks.into_iter().map(|block| self.spec.format_block(block)).collect()
    }

    fn add_keystream(self, keystream: KeystreamFn, key: &Key, bytes: &mut [u8]) {
        for (counter, piece) in bytes.chunks_mut(size_of::<Keystream>()).enumerate() {
            let stream = keystream(&key.0, self.rounds, (counter as Block).swap_bytes());
            piece.iter_mut().zip(stream).for_each(|(byte, mask)| *byte ^= mask);
        }
    }
}

/// Works in pieces, because a narrow block takes four times the memory as a [`Block`].
fn transform(bytes: &mut [u8], width: usize, cipher: impl Fn(&mut [Block])) {
    for piece in bytes.chunks_mut(1024 * width) {
        let mut blocks: Vec<Block> = piece.chunks(width).map(block_from_bytes).collect();
        cipher(&mut blocks);
        for (bytes, block) in piece.chunks_mut(width).zip(blocks) {
            bytes.copy_from_slice(&block.to_be_bytes()[size_of::<Block>() - width..]);
        }
    }
}
