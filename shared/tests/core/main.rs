//! One binary for all of these, because each would otherwise compile its own copy of the networks.

mod bias;
mod block_ciphers;
mod classical;
mod crack;
mod fuzz;
mod neuralcpa;
mod oracle;
mod recovery;
mod ucgan;
mod ucgan_paper;
mod weights;

use cipherlens_core::ciphers::Cipher;
use cipherlens_core::ciphers::block::Spec;

fn spec(id: &str) -> &'static Spec {
    id.parse::<Cipher>().unwrap().block().unwrap()
}
