//! From an error to a message and an exit status.

use std::error::Error;
use std::io;
use std::process::ExitCode;

use cipherlens_core::ciphers::CipherError;
use cipherlens_core::ucgan::UcganError;
use cipherlens_core::weights::WeightsError;

/// A fault in the arguments or files that only the command line can have.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadInput(pub String);

/// Returns a [`BadInput`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)+) => {
        return Err($crate::failure::BadInput(format!($($message)+)).into())
    };
}
pub(crate) use refuse;

pub fn report(error: anyhow::Error) -> ExitCode {
    // A reader such as `head` has all that it wanted.
    if error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    eprintln!("error: {error:#}");
    if error.chain().any(is_bad_input) { ExitCode::from(2) } else { ExitCode::FAILURE }
}

fn is_bad_input(error: &(dyn Error + 'static)) -> bool {
    error.is::<BadInput>()
        || error.is::<CipherError>()
        || error.is::<UcganError>()
        || error.is::<WeightsError>()
        || error.downcast_ref().is_some_and(cipherlens_core::Error::is_bad_input)
}
