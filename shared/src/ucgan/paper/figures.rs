//! What the paper reports.

use crate::ucgan::{Model, PLAIN};

/// From, to, and hundredths of a per cent for Pix2Pix, CipherGAN and UC-GAN.
const TABLE_8: [(&str, &str, [u16; 3]); 6] = [
    ("caesar", PLAIN, [9996, 9953, 9940]),
    ("vigenere", PLAIN, [9984, 9979, 9833]),
    ("substitution", PLAIN, [9984, 9945, 9871]),
    (PLAIN, "caesar", [9995, 9944, 9837]),
    (PLAIN, "vigenere", [9984, 9979, 9772]),
    (PLAIN, "substitution", [9984, 9945, 9982]),
];

/// The share of letters right on Brown, at the best epoch. The compact model is set beside UC-GAN.
pub fn table_8(model: Model, from: &str, to: &str) -> Option<f64> {
    let (.., [pix2pix, ciphergan, ucgan]) =
        TABLE_8.into_iter().find(|row| (row.0, row.1) == (from, to))?;
    let figure = match model {
        Model::Pix2Pix => pix2pix,
        Model::CipherGan => ciphergan,
        Model::Paper | Model::Compact => ucgan,
    };
    Some(f64::from(figure) / 1e4)
}
