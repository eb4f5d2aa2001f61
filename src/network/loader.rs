//! Prepares named weights for one implementation of the operations.

use super::Checkpoint;
use crate::Result;
use crate::compute::Compute;

/// Gets tensors of one shape as one parameter: from a file, or from a trainer's live weights.
type Fetch<'a, C> = dyn Fn(&[String], &[usize]) -> Result<<C as Compute>::Parameter> + Sync + 'a;

pub(crate) struct Loader<'a, C: Compute> {
    pub compute: &'a C,
    pub checkpoint: &'a Checkpoint,
    pub fetch: &'a Fetch<'a, C>,
}

impl<C: Compute> Loader<'_, C> {
    pub fn table(&self, name: &str, height: usize, width: usize) -> Result<C::Table> {
        Ok(self.compute.prepare_table((self.fetch)(&[name.into()], &[height, width])?))
    }

    pub fn linear(&self, name: &str, outputs: usize, inputs: usize) -> Result<C::Linear> {
        self.joined_linear(&[name.into()], outputs, inputs)
    }

    /// Several layers on the same input become one, with their outputs side by side.
    pub fn joined_linear(
        &self,
        names: &[String],
        outputs: usize,
        inputs: usize,
    ) -> Result<C::Linear> {
        let weight = self.parameter(names, "weight", &[outputs, inputs])?;
        Ok(self.compute.prepare_linear(weight, Some(self.parameter(names, "bias", &[outputs])?)))
    }

    pub fn linear_without_bias(
        &self,
        name: String,
        outputs: usize,
        inputs: usize,
    ) -> Result<C::Linear> {
        Ok(self
            .compute
            .prepare_linear(self.parameter(&[name], "weight", &[outputs, inputs])?, None))
    }

    pub fn norm(&self, name: &str, width: usize) -> Result<C::Norm> {
        let vector = |suffix| self.parameter(&[name.into()], suffix, &[width]);
        Ok(self.compute.prepare_norm(
            vector("weight")?,
            vector("bias")?,
            self.checkpoint.config.epsilon,
        ))
    }

    fn parameter(&self, names: &[String], suffix: &str, shape: &[usize]) -> Result<C::Parameter> {
        (self.fetch)(
            &names.iter().map(|name| format!("{name}.{suffix}")).collect::<Vec<_>>(),
            shape,
        )
    }
}
