//! The page, which only draws, and the workers that run `cipherlens_core` for it.

pub mod page;
mod protocol;
pub mod worker;
