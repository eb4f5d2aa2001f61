//! The live weights, and one step of gradient descent on them.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use burn::prelude::Tensor;
use burn::tensor::activation::log_softmax;
use burn_autodiff::Autodiff;

use super::options::Recipe;
use super::start::{first_values, is_ours};
use crate::compute::{Activation, AdamStep, Burn, Compute, Kernels, Matrix, Moments, TrainingTask};
use crate::model::Classifier;
use crate::network::{Batch, Checkpoint, Loader, Network, Tensors, WORDS};
use crate::{Error, Result};

/// No sound model is this wrong, even about one mislabelled pair.
const HIGHEST_LOSS: f32 = 100.0;
const LONGEST_GRADIENT: f32 = 1.0;
const WEIGHT_DECAY: f32 = 0.01;
/// Weights that start from nothing have further to go than the encoder's.
const NEW_WEIGHT_RATE: f32 = 5.0;

/// One forward pass.
#[derive(Default)]
pub(super) struct Lesson {
    pub batch: Batch,
    pub labels: Vec<usize>,
    /// Seeds dropout.
    pub seed: u64,
}

/// A trainer on any device.
pub(super) trait Descend: Send {
    /// Takes one step on the mean gradient of all the lessons' pairs, and returns their mean loss.
    fn step(&mut self, lessons: &[Lesson], rate: f32) -> Result<f32>;
    /// Every tensor of the model, the head's included.
    fn weights(&self) -> Tensors;
    /// The optimiser's state, as [`Start::moments`] takes it.
    fn moments(&self) -> Tensors;
}

pub(super) struct Start<'a> {
    pub checkpoint: Checkpoint,
    pub label_count: usize,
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
            let Recipe { paper, seed, .. } = *self.recipe;
            let value =
                host.matrix(first_values(&self.checkpoint.tensors, names, shape, paper, seed)?);
            let moments = read_moments(&self.moments, &names[0], value.dims(), &host)?;
            let parameter = Parameter { shape: shape.to_vec(), value: value.clone(), moments };
            parameters
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(names.to_vec(), parameter);
            Ok(Tensor::from_inner(value))
        };
        self.load(&Loader { compute: &compute, checkpoint: &self.checkpoint, fetch: &fetch })?;
        self.moments = Tensors::default();
        let parameters = parameters.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(Box::new(Descent { start: self, device, parameters }))
    }
}

impl Start<'_> {
    fn load<C: Compute>(&self, loader: &Loader<C>) -> Result<(Network<C>, C::Linear)> {
        let config = &self.checkpoint.config;
        let inputs = config.width * config.pairs().map_or(1, |pairs| pairs.vector_blocks());
        Ok((Network::load(loader)?, loader.linear(Classifier::TRAINED, self.label_count, inputs)?))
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
    /// The loss with each pair counting `share`, and the gradient of each parameter that has one.
    fn gradients(&self, lesson: &Lesson, share: f32) -> Result<(f32, Vec<Gradient<B>>)> {
        let Lesson { batch, labels, seed } = lesson;
        let compute = Burn::<Autodiff<B>>::new(self.device.clone()).with_noise(*seed);
        let track = |(names, parameter): (&Vec<String>, &Parameter<B>)| {
            // Most word vectors are never seen, and stepping them all would cost a fifth of the time.
            let is_frozen = names[0] == WORDS && !self.start.recipe.paper;
            (
                names[0].clone(),
                Tensor::from_inner(parameter.value.clone()).set_require_grad(!is_frozen),
            )
        };
        let tracked: BTreeMap<String, Tensor<Autodiff<B>, 2>> =
            self.parameters.iter().map(track).collect();
        let fetch = |names: &[String], _: &[usize]| Ok(tracked[&names[0]].clone());
        let (network, head) = self.start.load(&Loader {
            compute: &compute,
            checkpoint: &self.start.checkpoint,
            fetch: &fetch,
        })?;

        let vectors = network.run(&compute, batch, &batch.read_rows([]), 1).pair_vectors;
        let vectors = compute.dropout(vectors.expect("training has a pair network"));
        let mut targets = Matrix::zeros(labels.len(), self.start.label_count);
        labels.iter().enumerate().for_each(|(pair, &label)| targets.row_mut(pair)[label] = -share);
        let loss = (log_softmax(compute.linear(&vectors, &head, Activation::None), 1)
            * compute.upload(targets))
        .sum();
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
        let share = 1.0 / lessons.iter().map(|lesson| lesson.labels.len()).sum::<usize>() as f32;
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
        if !(loss < HIGHEST_LOSS && length.is_finite()) {
            return Err(diverged());
        }

        let paper = self.start.recipe.paper;
        let parameters = std::mem::take(&mut self.parameters).into_iter().zip(gradients);
        let update = |((names, parameter), gradient): ((Vec<String>, _), Option<_>)| {
            let Some(gradient) = gradient else { return (names, parameter) };
            let Parameter { shape, value, moments } = parameter;
            let (moments, count) =
                moments.unwrap_or_else(|| ([value.zeros_like(), value.zeros_like()], 0));
            let step = AdamStep {
                rate: if is_ours(&names[0]) && !paper { rate * NEW_WEIGHT_RATE } else { rate },
                weight_decay: if shape.len() == 1 || paper { 0.0 } else { WEIGHT_DECAY },
                gradient_scale: if paper { 1.0 } else { (LONGEST_GRADIENT / length).min(1.0) },
                betas: AdamStep::BETAS,
                count: count + 1,
            };
            let (value, moments) = B::adam(value, gradient, moments, step);
            (names, Parameter { shape, value, moments: Some((moments, step.count)) })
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
