//! Batches, threads, precision and devices.

use relgraph::{Device, ErrorKind, Precision};

use super::*;

fn fit_on(runtime: &Runtime) -> Result<Model> {
    try_fit(&samples("train"), &options(|_| ()), &encoder("bert"), runtime)
}

fn runtime(device: Device, precision: Precision, count: usize) -> Runtime {
    let mut runtime = threads(count);
    (runtime.device, runtime.precision) = (device, precision);
    runtime
}

#[test]
fn neither_the_batch_nor_the_threads_change_a_bit() {
    let input = [samples("input"), samples("train"), samples("input")].concat();
    for precision in [Precision::Int8, Precision::F32] {
        let [one, two, five] =
            [1, 2, 5].map(|count| fit_on(&runtime(Device::Cpu, precision, count)).unwrap());
        let expected = predict(&one, &input);
        assert!(predict(&two, &input) == expected && predict(&five, &input) == expected);
        assert!(input.chunks(1).flat_map(|alone| predict(&two, alone)).eq(expected));
    }
}

#[test]
fn a_pair_does_not_depend_on_the_other_pairs_of_its_document() {
    let model = fit(&samples("train"));
    for document in samples("input") {
        let alone = document.relations().unwrap().iter().map(|pair| {
            let mut alone = document.clone();
            alone.set_relations(Some(vec![pair.clone()])).unwrap();
            alone
        });
        assert_eq!(predict(&model, &Vec::from_iter(alone)), predict(&model, &[document]));
    }
}

#[test]
fn threads_with_small_stacks_share_a_model() {
    let (model, input) = (fit(&samples("train")), samples("input"));
    let expected = predict(&model, &input);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            let thread = std::thread::Builder::new().stack_size(128 << 10);
            thread.spawn_scoped(scope, || assert_eq!(predict(&model, &input), expected)).unwrap();
        }
    });
}

#[test]
fn a_model_fitted_in_int8_runs_in_f32() {
    let (folder, input) = (tempfile::tempdir().unwrap(), samples("input"));
    let model = fit_on(&runtime(Device::Cpu, Precision::Int8, 2)).unwrap();
    model.save(&folder).unwrap();
    let exact = Model::open(&folder, &runtime(Device::Cpu, Precision::F32, 2)).unwrap();
    let distance = distance(&predict(&model, &input), &predict(&exact, &input));
    assert!(0.0 < distance && distance < 0.05, "{distance}");
}

#[test]
fn cuda_gives_the_cpus_scores_or_an_error() {
    match fit_on(&runtime(Device::Cuda(0), Precision::Auto, 2)) {
        Ok(model) => {
            let cpu = fit_on(&runtime(Device::Cpu, Precision::F32, 2)).unwrap();
            let input = samples("input");
            assert!(distance(&predict(&model, &input), &predict(&cpu, &input)) < 0.02);
        }
        Err(error) => assert_eq!(error.kind(), ErrorKind::Device, "{error}"),
    }
}

#[test]
fn a_runtime_that_cannot_work_is_refused() {
    assert_fails(fit_on(&runtime(Device::Cuda(999), Precision::Auto, 1)), &["cannot use CUDA"]);
    assert_fails(fit_on(&runtime(Device::Cuda(0), Precision::Int8, 1)), &["int8", "CPU"]);
    assert_fails(fit_on(&threads(100_000)), &["the limit is 1024"]);
    assert_eq!("CUDA:2".parse(), Ok(Device::Cuda(2)));
    assert_fails("cuda:-1".parse::<Device>(), &["cuda:N"]);
}
