//! Gradients for the [`Kernels`], so that training runs on a backend's own versions of them.

use std::fmt;

use burn::prelude::{Backend, Tensor};
use burn::tensor::TensorPrimitive;
use burn_autodiff::Autodiff;
use burn_autodiff::checkpoint::base::Checkpointer;
use burn_autodiff::checkpoint::strategy::NoCheckpointing;
use burn_autodiff::grads::Gradients;
use burn_autodiff::ops::{Backward, Ops, OpsKind};

use super::Kernels;

type Tracked<B> = Tensor<Autodiff<B>, 2>;

/// Turns the gradient of an operation's output into that of the input with the given index.
struct Rule<F>(F);

impl<F> fmt::Debug for Rule<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Rule")
    }
}

impl<B: Backend, F, const N: usize> Backward<B, N> for Rule<F>
where
    F: Fn(usize, Tensor<B, 2>) -> Tensor<B, 2> + Send + 'static,
{
    type State = ();

    fn backward(self, ops: Ops<(), N>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let gradient =
            Tensor::from_primitive(TensorPrimitive::Float(gradients.consume::<B>(&ops.node)));
        for (index, parent) in ops.parents.into_iter().enumerate() {
            if let Some(parent) = parent {
                gradients.register::<B>(
                    parent.id,
                    self.0(index, gradient.clone()).into_primitive().tensor(),
                );
            }
        }
    }
}

fn track<B: Backend, const N: usize>(
    inputs: [Tracked<B>; N],
    output: Tensor<B, 2>,
    rule: impl Fn(usize, Tensor<B, 2>) -> Tensor<B, 2> + Send + 'static,
) -> Tracked<B> {
    // The inputs stay alive until the step is registered: burn frees a graph that nothing holds.
    let inputs = inputs.map(|input| input.into_primitive().tensor());
    let nodes = inputs.each_ref().map(|input| input.node.clone());
    let output = output.into_primitive().tensor();
    let tracked = match Rule(rule).prepare::<NoCheckpointing>(nodes).compute_bound().stateful() {
        OpsKind::Tracked(step) => step.finish((), output),
        OpsKind::UnTracked(step) => step.finish(output),
    };
    Tensor::from_primitive(TensorPrimitive::Float(tracked))
}

impl<B: Kernels> Kernels for Autodiff<B> {
    fn affine(x: Tracked<B>, weight: Tracked<B>, bias: Option<Tracked<B>>) -> Tracked<B> {
        let (rows, weights) = (x.clone().inner(), weight.clone().inner());
        let y = B::affine(rows.clone(), weights.clone(), bias.clone().map(Tensor::inner));
        let rule = move |input, gradient: Tensor<B, 2>| match input {
            0 => B::product(gradient, weights.clone()),
            1 => B::product(gradient.transpose(), rows.clone()),
            _ => gradient.sum_dim(0),
        };
        match bias {
            Some(bias) => track([x, weight, bias], y, rule),
            None => track([x, weight], y, rule),
        }
    }

    fn exact_gelu(x: Tracked<B>) -> Tracked<B> {
        let values = x.clone().inner();
        track([x], B::exact_gelu(values.clone()), move |_, gradient| {
            B::gelu_slope(values.clone()) * gradient
        })
    }

    /// No gradient flows through the second result.
    fn standardize(x: Tracked<B>, epsilon: f32) -> (Tracked<B>, Tracked<B>) {
        let (y, gain) = B::standardize(x.clone().inner(), epsilon);
        let results = (y.clone(), Tensor::from_inner(gain.clone()));
        let rule = move |_, gradient| B::standardize_gradient(y.clone(), gain.clone(), gradient);
        (track([x], results.0, rule), results.1)
    }

    fn own_attention(qkv: &Tracked<B>, lengths: &[usize], heads: usize) -> Option<Tracked<B>> {
        let (attended, rule) = B::packed_attention(&qkv.clone().inner(), lengths, heads)?;
        Some(track([qkv.clone()], attended, move |_, gradient| rule(gradient)))
    }
}
