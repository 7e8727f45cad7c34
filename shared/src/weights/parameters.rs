//! Moves a burn module's parameters into and out of [`Tensors`], each named by its path of fields.

use burn::module::{ModuleMapper, ModuleVisitor, Param};
use burn::prelude::*;

use super::{Tensors, WeightsError};
use crate::Result;
use crate::tensors::{download, upload};

impl Tensors {
    pub async fn from_module<B: Backend>(module: &impl Module<B>) -> Result<Self> {
        let mut collector = Collector { path: Vec::new(), found: Vec::new() };
        module.visit(&mut collector);
        let mut tensors = Self::default();
        for (name, shape, values) in collector.found {
            tensors.insert(&name, &shape, &download(values).await?);
        }
        Ok(tensors)
    }

    /// Replaces every parameter of `module` with the array of its name and shape.
    pub fn load_into<B: Backend, M: Module<B>>(&self, module: M) -> Result<M, WeightsError> {
        let mut loader = Loader { path: Vec::new(), source: self, error: None };
        let module = module.map(&mut loader);
        loader.error.map_or(Ok(module), Err)
    }
}

struct Collector<B: Backend> {
    path: Vec<String>,
    found: Vec<(String, Vec<usize>, Tensor<B, 1>)>,
}

impl<B: Backend> ModuleVisitor<B> for Collector<B> {
    fn enter_module(&mut self, name: &str, _container: &str) {
        self.path.push(name.to_owned());
    }

    fn exit_module(&mut self, _name: &str, _container: &str) {
        self.path.pop();
    }

    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<B, D>>) {
        self.found.push((self.path.join("."), param.dims().to_vec(), param.val().reshape([-1])));
    }
}

struct Loader<'a> {
    path: Vec<String>,
    source: &'a Tensors,
    error: Option<WeightsError>,
}

impl<B: Backend> ModuleMapper<B> for Loader<'_> {
    fn enter_module(&mut self, name: &str, _container: &str) {
        self.path.push(name.to_owned());
    }

    fn exit_module(&mut self, _name: &str, _container: &str) {
        self.path.pop();
    }

    fn map_float<const D: usize>(&mut self, param: Param<Tensor<B, D>>) -> Param<Tensor<B, D>> {
        match self.source.get(&self.path.join("."), &param.dims()) {
            Ok(values) => param.map(|old| {
                upload(values, old.dims(), &old.device()).set_require_grad(old.is_require_grad())
            }),
            Err(error) => {
                self.error.get_or_insert(error);
                param
            }
        }
    }
}
