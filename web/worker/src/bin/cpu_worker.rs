use burn::backend::{Autodiff, Flex};

fn main() {
    cipherlens_worker::serve::<Autodiff<Flex>>(async { Default::default() });
}
