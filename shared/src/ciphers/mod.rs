//! The ciphers under attack, and the oracle that keeps their keys from the attacker.

pub mod block;
pub mod classical;
pub mod oracle;

use std::str::FromStr;

use block::Spec;
use classical::Classical;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum CipherError {
    #[error("There is no cipher called {0:?}. Choose one of: {all}.", all = Cipher::ids().join(", "))]
    Unknown(String),

    #[error("{0} is a block cipher, and this needs caesar, vigenere or substitution.")]
    NotClassical(&'static str),

    #[error("{0} is a classical cipher, and this needs a block cipher such as speck32.")]
    NotBlock(&'static str),

    #[error("The Caesar key is {0:?}. Use a shift from 0 to 25, such as 3.")]
    Shift(String),

    #[error("The {cipher} key is empty. Use letters, such as {example}.")]
    EmptyKey { cipher: &'static str, example: &'static str },

    #[error("The {cipher} key has {found:?} at position {position}. Use only the letters A to Z.")]
    KeyLetter { cipher: &'static str, found: char, position: usize },

    #[error("The substitution key has {0} letters. Use each of the 26 once.")]
    AlphabetLength(usize),

    #[error(
        "The substitution key repeats {repeated:?} and lacks {missing:?}. Use each letter once."
    )]
    AlphabetRepeat { repeated: char, missing: char },

    #[error("{cipher} cannot run {asked} rounds: the full cipher has {full}. Choose 1 to {full}.")]
    Rounds { cipher: &'static str, asked: usize, full: usize },

    #[error("The {what} has {found:?}, which is not a hex digit. Use 0 to 9 and a to f.")]
    HexDigit { what: &'static str, found: char },

    #[error("The {what} has {got} hex digits, but {cipher} needs {need}.")]
    HexLength { what: &'static str, cipher: &'static str, got: usize, need: usize },

    #[error("The difference is zero, so a pair would be one plaintext twice. Try {example}.")]
    ZeroDifference { example: String },

    #[error(
        "The ciphertext has {got} hex digits. {cipher} needs a whole number of blocks of {need}."
    )]
    PartialBlock { cipher: &'static str, got: usize, need: usize },

    #[error("A block of {0} bits is not supported. Use a multiple of 8 from 32 to 128.")]
    BlockBits(usize),

    #[error("Only its oracle can run a custom cipher. Use the command line, with --oracle.")]
    CustomKey,

    #[error("This does not decrypt to text. Check the key and the number of rounds.")]
    NotText,
}

/// Any cipher that can be named.
#[derive(Clone, Copy, Debug)]
pub enum Cipher {
    Classical(Classical),
    Block(&'static Spec),
}

impl Cipher {
    pub fn all() -> impl Iterator<Item = Self> {
        let block = block::REGISTRY.iter().map(|&spec| Self::Block(spec));
        Classical::ALL.into_iter().map(Self::Classical).chain(block)
    }

    pub fn ids() -> Vec<&'static str> {
        Self::all().map(Self::id).collect()
    }

    pub fn id(self) -> &'static str {
        match self {
            Self::Classical(cipher) => cipher.id(),
            Self::Block(spec) => spec.id,
        }
    }

    pub fn classical(self) -> Result<Classical, CipherError> {
        match self {
            Self::Classical(cipher) => Ok(cipher),
            Self::Block(spec) => Err(CipherError::NotClassical(spec.id)),
        }
    }

    pub fn block(self) -> Result<&'static Spec, CipherError> {
        match self {
            Self::Block(spec) => Ok(spec),
            Self::Classical(cipher) => Err(CipherError::NotBlock(cipher.id())),
        }
    }
}

impl FromStr for Cipher {
    type Err = CipherError;

    fn from_str(name: &str) -> Result<Self, CipherError> {
        let id = name.trim().to_lowercase().replace('è', "e");
        Self::all()
            .find(|cipher| cipher.id() == id)
            .ok_or_else(|| CipherError::Unknown(name.into()))
    }
}
