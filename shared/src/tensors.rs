//! Numbers into and out of a device.

use burn::module::Param;
use burn::prelude::*;
use rand::RngExt;

use crate::{Error, Result, Rng};

pub fn upload<B: Backend, const D: usize>(
    values: Vec<f32>,
    shape: [usize; D],
    device: &B::Device,
) -> Tensor<B, D> {
    Tensor::from_data(TensorData::new(values, shape), device)
}

pub async fn download<B: Backend, const D: usize>(tensor: Tensor<B, D>) -> Result<Vec<f32>> {
    let data = tensor.into_data_async().await.map_err(|error| Error::Device(error.to_string()))?;
    Ok(data.iter().collect())
}

pub async fn download_loss<B: Backend>(loss: Tensor<B, 1>) -> Result<f32> {
    download(loss).await?.pop().filter(|loss| loss.is_finite()).ok_or(Error::Diverged)
}

/// Drawn on the host, so that a seed starts every backend from the same weights.
pub fn uniform_param<B: Backend, const D: usize>(
    shape: [usize; D],
    bound: f32,
    rng: &mut Rng,
    device: &B::Device,
) -> Param<Tensor<B, D>> {
    let values = (0..shape.iter().product()).map(|_| rng.random_range(-bound..=bound)).collect();
    Param::from_tensor(upload(values, shape, device))
}
