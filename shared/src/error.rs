//! Every message names a cause and a remedy, in words that serve both terminal and page.

use crate::ciphers::CipherError;
use crate::ciphers::oracle::OracleError;
use crate::crack::CrackError;
use crate::neuralcpa::recovery::RecoveryError;
use crate::ucgan::UcganError;
use crate::weights::WeightsError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("There is no text to work on. Give a message.")]
    EmptyInput,

    #[error(transparent)]
    Cipher(#[from] CipherError),

    #[error(transparent)]
    Weights(#[from] WeightsError),

    #[error(transparent)]
    Ucgan(#[from] UcganError),

    #[error(transparent)]
    Recovery(#[from] RecoveryError),

    #[error(transparent)]
    Crack(#[from] CrackError),

    #[error(transparent)]
    Oracle(#[from] OracleError),

    #[error("Training diverged: the loss is no longer a number. Lower the learning rate.")]
    Diverged,

    #[error(
        "This checkpoint cannot be resumed: {0}. Repeat the command that made it, or delete it \
         to start again."
    )]
    Checkpoint(String),

    #[error("The device failed: {0}. Try the CPU.")]
    Device(String),
}

impl Error {
    /// Whether the caller's input was at fault, rather than the run.
    pub fn is_bad_input(&self) -> bool {
        !matches!(self, Self::Oracle(_) | Self::Diverged | Self::Device(_))
    }
}
