//! The one entry point for every kind of UC-GAN weights, on those that ship.

use burn::backend::Flex;
use cipherlens_core::ciphers::classical::Classical;
use cipherlens_core::text;
use cipherlens_core::ucgan::paper::Way;
use cipherlens_core::ucgan::{AnyModel, AnySettings, Card, PLAIN, Translator, UcganError};
use cipherlens_core::weights::Weights;
use cipherlens_core::{Error, Result};
use pollster::block_on;

/// Two rows and a few letters more.
const MESSAGE: &str = "The lighthouse keeper wrote to his sister every week, though the boat \
    came only once a month. He told her about the weather, the birds that struck the glass, and \
    the books he had read twice — and, at 9:15, the café he missed most of all that winter.";

fn shipped(name: &str) -> Weights {
    let path = format!("{}/../static/models/ucgan-{name}.safetensors", env!("CARGO_MANIFEST_DIR"));
    Weights::from_bytes(&std::fs::read(path).unwrap()).unwrap()
}

fn load(weights: &Weights) -> Result<AnyModel<Flex>> {
    block_on(AnyModel::load(weights, &Default::default()))
}

fn encrypt(cipher: Classical) -> String {
    cipher.key(cipher.paper_key()).unwrap().apply(MESSAGE)
}

#[test]
fn both_ucgans_read_and_imitate_every_cipher_in_a_message_of_several_rows() {
    for name in ["compact", "paper"] {
        let model = load(&shipped(name)).unwrap();
        for cipher in Classical::ALL {
            let reading = block_on(model.translate(&encrypt(cipher), PLAIN)).unwrap();
            assert_eq!((&*reading.text, &*reading.cipher), (MESSAGE, cipher.id()), "{name}");
            assert!(reading.log_odds > Some(0.0));
            assert_eq!(reading.confidences.len(), text::letters(MESSAGE).count());
            assert!(reading.confidences.iter().all(|&chance| chance > 0.0 && chance < 1.001));

            let imitation = block_on(model.translate(MESSAGE, cipher.id())).unwrap();
            assert_eq!(imitation.text, encrypt(cipher), "{name}");
        }
    }
}

#[test]
fn text_with_no_letters_passes_through_every_kind() {
    for name in ["compact", "paper", "ciphergan", "pix2pix"] {
        let reading = block_on(load(&shipped(name)).unwrap().translate("1, 2 — è", PLAIN)).unwrap();
        assert_eq!((&*reading.text, reading.confidences.len()), ("1, 2 — è", 0), "{name}");
    }
}

#[test]
fn pix2pix_goes_one_way() {
    let model = load(&shipped("pix2pix")).unwrap();
    assert!(model.ways().eq([Way::Decrypt]));
    let reading = block_on(model.translate(&encrypt(Classical::Vigenere), PLAIN)).unwrap();
    assert_eq!(reading.text, MESSAGE);
    let refusal = block_on(model.translate(MESSAGE, "vigenere"));
    assert!(matches!(refusal, Err(Error::Ucgan(UcganError::OneWay))));
}

#[test]
fn weights_that_do_not_fit_are_refused() {
    let weights = shipped("pix2pix");
    let as_compact = block_on(Translator::load::<Flex>(&weights, &Default::default()));
    assert!(matches!(as_compact, Err(Error::Ucgan(UcganError::NotCompact))));

    for width in [0, 64, usize::MAX] {
        let mut card: Card = weights.card().unwrap();
        let AnySettings::Paper(settings) = &mut card.settings else { panic!("not a network") };
        settings.size.width = width;
        let altered = Weights::new(&card, weights.tensors.clone());
        assert!(matches!(load(&altered), Err(Error::Weights(_))), "width {width}");
    }
}
