use burn::backend::{Autodiff, Flex};

fn main() {
    cipherlens_web::worker::serve::<Autodiff<Flex>>(async { Default::default() });
}
