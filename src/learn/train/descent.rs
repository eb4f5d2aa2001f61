//! The live weights, and one step of gradient descent on them.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use burn::prelude::Tensor;
use burn_autodiff::Autodiff;

use super::first_values::{first_values, is_on_top};
use super::loss::{Lesson, Loss};
use super::recipe::{Optimiser, Recipe};
use crate::compute::{AdamStep, Burn, Compute, Kernels, Moments, TrainingTask};
use crate::network::{Checkpoint, Loader, Tensors, WORDS};
use crate::{Error, Result};

/// No sound model is this wrong, even about one mislabelled pair.
const HIGHEST_LOSS: f32 = 100.0;
const LONGEST_GRADIENT: f32 = 1.0;
const WEIGHT_DECAY: f32 = 0.01;
/// Weights that start from nothing have further to go than the encoder's.
const NEW_WEIGHT_RATE: f32 = 5.0;

/// A trainer on any device.
pub(super) trait Descend: Send {
    /// Takes one step on the mean gradient of all the lessons' items, and returns their mean loss.
    fn step(&mut self, lessons: &[Lesson], rate: f32) -> Result<f32>;
    /// Every tensor that is being trained.
    fn weights(&self) -> Tensors;
    /// The optimiser's state, as [`Start::moments`] takes it.
    fn moments(&self) -> Tensors;
}

pub(super) struct Start<'a> {
    pub checkpoint: Checkpoint,
    pub loss: Loss,
    pub recipe: &'a Recipe,
    pub moments: Tensors,
}

/// One or more named tensors, stacked.
struct Parameter<B: Kernels> {
    shape: Vec<usize>,
    value: Tensor<B, 2>,
    /// With the number of steps taken; none until the parameter has had a gradient.
    moments: Option<(Moments<B>, i32)>,
}

/// A parameter that a batch does not use has none.
type Gradient<B> = Option<Tensor<B, 2>>;

struct Descent<'a, B: Kernels> {
    start: Start<'a>,
    device: B::Device,
    parameters: BTreeMap<Vec<String>, Parameter<B>>,
}

impl<'a> TrainingTask for Start<'a> {
    type Output = Box<dyn Descend + 'a>;

    fn run<B: Kernels>(mut self, device: B::Device) -> Result<Self::Output> {
        let compute = Burn::<Autodiff<B>>::new(device.clone());
        let host = Burn::<B>::new(device.clone());
        let parameters = Mutex::new(BTreeMap::new());
        // Loading the network once finds out what parameters it has.
        let fetch = |names: &[String], shape: &[usize]| {
            let value =
                host.matrix(first_values(&self.checkpoint.tensors, names, shape, self.recipe)?);
            let moments = read_moments(&self.moments, &names[0], value.dims(), &host)?;
            let parameter = Parameter { shape: shape.to_vec(), value: value.clone(), moments };
            parameters
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(names.to_vec(), parameter);
            Ok(Tensor::from_inner(value))
        };
        self.loss.load(&Loader {
            compute: &compute,
            checkpoint: &self.checkpoint,
            fetch: &fetch,
        })?;
        self.moments = Tensors::default();
        let parameters = parameters.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(Box::new(Descent { start: self, device, parameters }))
    }
}

fn moment_names(name: &str) -> [String; 3] {
    ["mean", "square", "steps"].map(|part| format!("{name}.{part}"))
}

fn read_moments<B: Kernels>(
    saved: &Tensors,
    name: &str,
    [height, width]: [usize; 2],
    host: &Burn<B>,
) -> Result<Option<(Moments<B>, i32)>> {
    let [mean, square, steps] = moment_names(name);
    if saved.shape(&steps).is_none() {
        return Ok(None);
    }
    let moments = [saved.matrix(&mean, height, width)?, saved.matrix(&square, height, width)?];
    Ok(Some((moments.map(|moment| host.matrix(moment)), saved.values(&steps, &[1])?[0] as i32)))
}

impl<B: Kernels> Descent<'_, B> {
    /// The loss with each item counting `share`, and the gradient of each parameter that has one.
    fn gradients(&self, lesson: &Lesson, share: f32) -> Result<(f32, Vec<Gradient<B>>)> {
        let compute = Burn::<Autodiff<B>>::new(self.device.clone()).with_noise(lesson.seed);
        let track = |(names, parameter): (&Vec<String>, &Parameter<B>)| {
            // Most word vectors are never seen, and stepping them all would cost a fifth of the time.
            let is_frozen = names[0] == WORDS && self.start.recipe.optimiser != Optimiser::Adam;
            (
                names[0].clone(),
                Tensor::from_inner(parameter.value.clone()).set_require_grad(!is_frozen),
            )
        };
        let tracked: BTreeMap<String, Tensor<Autodiff<B>, 2>> =
            self.parameters.iter().map(track).collect();
        let fetch = |names: &[String], _: &[usize]| Ok(tracked[&names[0]].clone());
        let Start { checkpoint, loss, .. } = &self.start;
        let learner = loss.load(&Loader { compute: &compute, checkpoint, fetch: &fetch })?;
        let loss = loss.of(&compute, &learner, lesson) * share;
        let mut gradients = loss.backward();
        let gradients = tracked.values().map(|value| value.grad_remove(&mut gradients)).collect();
        Ok((scalar(loss.inner()), gradients))
    }
}

pub(super) fn diverged() -> Error {
    Error::argument("training diverged: lower the learning rate")
}

fn scalar<B: Kernels>(x: Tensor<B, 1>) -> f32 {
    x.into_data().iter::<f32>().sum()
}

impl<B: Kernels> Descend for Descent<'_, B> {
    fn step(&mut self, lessons: &[Lesson], rate: f32) -> Result<f32> {
        let share = 1.0 / lessons.iter().map(|lesson| lesson.size).sum::<usize>() as f32;
        let (mut loss, mut gradients) = (0.0, vec![None; self.parameters.len()]);
        for lesson in lessons {
            let (own_loss, own_gradients) = self.gradients(lesson, share)?;
            loss += own_loss;
            for (sum, gradient) in gradients.iter_mut().zip(own_gradients) {
                *sum = sum.take().into_iter().chain(gradient).reduce(Tensor::add);
            }
        }
        let squares =
            gradients.iter().flatten().map(|gradient| B::sum_of_squares(gradient.clone()));
        let length = scalar(Tensor::cat(squares.collect(), 0)).sqrt();
        let highest = self.start.loss.of_guessing(1).map_or(f32::INFINITY, |_| HIGHEST_LOSS);
        if !(loss < highest && length.is_finite()) {
            return Err(diverged());
        }

        let optimiser = self.start.recipe.optimiser;
        let parameters = std::mem::take(&mut self.parameters).into_iter().zip(gradients);
        let update = |((names, parameter), gradient): ((Vec<String>, _), Option<_>)| {
            let Some(gradient) = gradient else { return (names, parameter) };
            let Parameter { shape, value, moments } = parameter;
            let (moments, count) =
                moments.unwrap_or_else(|| ([value.zeros_like(), value.zeros_like()], 0));
            let mut step = AdamStep {
                rate,
                weight_decay: 0.0,
                gradient_scale: (LONGEST_GRADIENT / length).min(1.0),
                betas: AdamStep::BETAS,
                count: count + 1,
            };
            match optimiser {
                Optimiser::AdamW => {
                    step.rate *= if is_on_top(&names[0]) { NEW_WEIGHT_RATE } else { 1.0 };
                    step.weight_decay = if shape.len() == 1 { 0.0 } else { WEIGHT_DECAY };
                }
                Optimiser::Adam => step.gradient_scale = 1.0,
                // RMSprop is Adam with no momentum, and with no correction for the early steps.
                Optimiser::RmsProp => (step.betas, step.count) = ([0.0, 0.99], i32::MAX),
            }
            let (value, moments) = B::adam(value, gradient, moments, step);
            (names, Parameter { shape, value, moments: Some((moments, count + 1)) })
        };
        self.parameters = parameters.map(update).collect();
        Ok(loss)
    }

    fn weights(&self) -> Tensors {
        let (host, mut tensors) = (Burn::<B>::new(self.device.clone()), Tensors::default());
        for (names, Parameter { shape, value, .. }) in &self.parameters {
            let values = host.to_host(value.clone()).values;
            for (name, part) in names.iter().zip(values.chunks(values.len() / names.len())) {
                tensors.insert(name, shape.clone(), part.to_vec());
            }
        }
        tensors
    }

    fn moments(&self) -> Tensors {
        let (host, mut tensors) = (Burn::<B>::new(self.device.clone()), Tensors::default());
        for (names, parameter) in &self.parameters {
            let Some((moments, count)) = &parameter.moments else { continue };
            let [mean, square, steps] = moment_names(&names[0]);
            tensors.insert_matrix(&mean, host.to_host(moments[0].clone()));
            tensors.insert_matrix(&square, host.to_host(moments[1].clone()));
            tensors.insert(&steps, vec![1], vec![*count as f32]);
        }
        tensors
    }
}
