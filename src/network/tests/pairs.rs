//! The graph network against PyTorch Geometric, and the size of the paper's models.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use burn_autodiff::Autodiff;

use super::*;
use crate::compute::Matrix;
use crate::network::config::Config;
use crate::network::rgcn::Rgcn;
use crate::network::{Architecture, GraphConfig, Loader, Message, Network, PairConfig, WORDS};

/// One run of four `RGCNConv` layers, from `tests/encoders/rgcn.py`.
#[derive(Deserialize)]
struct Case {
    bases: usize,
    /// Each edge's type, sender and receiver.
    edges: Vec<[usize; 3]>,
    wanted: Vec<u32>,
    /// The input `nodes`, the `output`, and the parameters.
    tensors: BTreeMap<String, Recorded>,
}

#[derive(Deserialize)]
struct Recorded {
    width: usize,
    values: Vec<f32>,
    gradient: Vec<f32>,
}

impl Recorded {
    fn matrix(&self) -> Matrix {
        Matrix { width: self.width, values: self.values.clone() }
    }
}

fn graph_config(edge_types: usize, bases: usize) -> GraphConfig {
    let roles = (2..edge_types).map(|role| role.to_string()).collect();
    GraphConfig { is_amr: false, roles, inverse_edges: false, bases }
}

impl Case {
    fn all() -> [Self; 2] {
        serde_json::from_slice(&fs::read(tiny("references/rgcn.json")).unwrap()).unwrap()
    }

    fn run<C: Compute>(&self, compute: &C, get: impl Fn(&str) -> C::Parameter + Sync) -> C::Rows {
        let (mut checkpoint, nodes) = (open("bert"), self.tensors["nodes"].matrix());
        checkpoint.config.width = nodes.width;
        let fetch = |names: &[String], _: &[usize]| Ok(get(&names[0]));
        let loader = Loader { compute, checkpoint: &checkpoint, fetch: &fetch };
        let network = Rgcn::load(&loader, &graph_config(4, self.bases)).unwrap();

        let all = Vec::from_iter(0..nodes.height() as u32);
        let nodes = compute.look_up(&compute.prepare_table(get("nodes")), &all);
        let message = |&[edge_type, from, to]: &[usize; 3]| Message { edge_type, from, to };
        network.run(compute, &nodes, &Vec::from_iter(self.edges.iter().map(message)), &self.wanted)
    }
}

#[test]
fn the_graph_network_matches_pytorch_geometric() {
    for case in Case::all() {
        let output =
            Cpu::F32.to_host(case.run(&Cpu::F32, |name| case.tensors[name].matrix().into()));
        let error = relative_error(&output.values, &case.tensors["output"].values);
        assert!(error < 1e-5, "{} bases: {error}", case.bases);
    }
}

#[test]
fn its_gradients_match_pytorch_geometric() {
    let compute = Burn::<Autodiff<Flex>>::new(Default::default());
    for case in Case::all() {
        let track = |tensor: &Recorded| compute.upload(tensor.matrix()).require_grad();
        let inputs = case.tensors.iter().filter(|(name, _)| *name != "output");
        let inputs: BTreeMap<_, _> = inputs.map(|(name, x)| (name.as_str(), track(x))).collect();
        let output = case.run(&compute, |name| inputs[name].clone());
        let Recorded { width, values, gradient } = &case.tensors["output"];
        assert!(relative_error(&compute.to_host(output.clone()).values, values) < 1e-5);

        let slopes = compute.upload(Matrix { width: *width, values: gradient.clone() });
        let gradients = (output * slopes).sum().backward();
        for (name, input) in inputs {
            let expected = &case.tensors[name].gradient;
            let found = input.grad(&gradients).map(|found| found.into_data().into_vec().unwrap());
            let error = relative_error(&found.unwrap_or(vec![0.0; expected.len()]), expected);
            assert!(error < 1e-4, "{} bases, {name}: {error}", case.bases);
        }
    }
}

/// The paper gives 111M and 203M. It counts BERT's pooler, whose 590,592 weights nothing reads.
#[test]
fn the_papers_models_have_the_papers_sizes() {
    let size = |graph| {
        let mut checkpoint = open("bert");
        checkpoint.config = Config::parse("{}").unwrap();
        checkpoint.tensors.insert(WORDS, vec![30_522, 768], Vec::new());
        checkpoint.set_networks(
            Some(PairConfig { architecture: Architecture::Pooled, graph, ..Default::default() }),
            None,
        );
        let count = AtomicUsize::new(0);
        let fetch = |names: &[String], shape: &[usize]| {
            count.fetch_add(names.len() * shape.iter().product::<usize>(), Ordering::Relaxed);
            Ok(Matrix::zeros(1, 1).into())
        };
        let loader = Loader { compute: &Cpu::F32, checkpoint: &checkpoint, fetch: &fetch };
        Network::load(&loader).and(loader.linear("head", 11, 768)).unwrap();
        count.into_inner()
    };
    assert_eq!(size(None), 110_670_347);
    assert_eq!(size(Some(graph_config(38, 0))), 110_670_347 + 92_015_616);
}
