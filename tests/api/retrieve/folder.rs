//! Saved indexes.

use std::fs;

use relgraph::Model;
use relgraph::model::By;
use relgraph::retrieve::Index;
use tempfile::TempDir;

use super::{add, drawn, embedder, index_of, nearest, retrieve};
use crate::model::{assert_fails, fit, options, pair, samples, threads};

#[test]
fn a_saved_index_answers_and_grows_as_the_original_does() {
    let (folder, pool) = (TempDir::new().unwrap(), samples("train"));
    let mut index = index_of(&pool[..20], By::Path);
    let awkward = [pair("[\"Zoë\"]\t\\ [🦉]\u{2028}", "a\n\"label\"")];
    add(&mut index, &awkward, &options(|options| options.negatives = true)).unwrap();
    index.save(&folder).unwrap();
    let mut opened = Index::open(&folder, &threads(1)).unwrap();
    assert_eq!((opened.none_label(), opened.has_negatives()), (index.none_label(), true));

    for index in [&mut index, &mut opened] {
        assert_eq!(add(index, &pool, &Default::default()).unwrap().known, 20);
    }
    opened.save(&folder).unwrap();
    let opened = Index::open(&folder, &threads(3)).unwrap();
    for options in [nearest(99), drawn(5, 1)] {
        assert_eq!(retrieve(&opened, &pool, &options), retrieve(&index, &pool, &options));
    }
}

#[test]
fn it_knows_the_model_that_made_it() {
    let folder = TempDir::new().unwrap();
    for name in ["bert-legacy", "roberta"] {
        Index::new(embedder(name, By::Path).into()).save(&folder).unwrap();
        let index = Index::open(&folder, &threads(1)).unwrap();
        index.check_embedder(&embedder(name, By::Path)).unwrap();
        assert_fails(index.check_embedder(&embedder("bert", By::Path)), &["another model"]);
        assert_fails(index.check_embedder(&embedder(name, By::Graph)), &["by path, not by graph"]);
    }
}

#[test]
fn a_damaged_file_is_refused_by_name() {
    let folder = TempDir::new().unwrap();
    index_of(&samples("test"), By::Sentence).save(&folder).unwrap();
    let files = Vec::from_iter(fs::read_dir(&folder).unwrap().map(Result::unwrap));
    assert_eq!(files.len(), 7);
    for file in files {
        let (name, whole) =
            (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap());
        let mut altered = whole.clone();
        *altered.last_mut().unwrap() ^= 1;
        for damaged in [&altered, &whole[..whole.len() / 2]] {
            fs::write(file.path(), damaged).unwrap();
            assert_fails(Index::open(&folder, &threads(1)), &[&name]);
        }
        fs::write(file.path(), whole).unwrap();
    }
}

#[test]
fn an_index_and_a_model_are_never_taken_for_each_other() {
    let (root, pool) = (TempDir::new().unwrap(), samples("train"));
    let [model_folder, index_folder] = ["model", "index"].map(|name| root.path().join(name));
    let (model, index) = (fit(&pool), index_of(&pool, By::Sentence));
    model.save(&model_folder).unwrap();
    index.save(&index_folder).unwrap();
    assert_fails(index.save(&model_folder), &["neither empty nor a relgraph index"]);
    assert_fails(model.save(&index_folder), &["neither empty nor a relgraph model"]);
    assert_fails(Index::open(&model_folder, &threads(1)), &["not a relgraph index"]);
    assert_fails(Model::open(&index_folder, &threads(1)), &["not a relgraph model"]);
}

#[test]
fn a_save_clears_what_a_killed_one_left_and_nothing_else() {
    let root = TempDir::new().unwrap();
    let staging = |name: &str, parts: &[&str]| {
        let path = root.path().join(name);
        parts.iter().for_each(|part| fs::create_dir_all(path.join(part)).unwrap());
        (fs::File::create(path.join("lock")).unwrap(), path)
    };
    let (_, killed) = staging(".relgraph-killed", &["new"]);
    let (_, only_copy) = staging(".relgraph-swapping", &["new", "old"]);
    let (lock, running) = staging(".relgraph-running", &["new"]);
    lock.lock().unwrap();
    Index::new(embedder("bert", By::Path).into()).save(root.path().join("index")).unwrap();
    assert_eq!([killed, only_copy, running].map(|path| path.exists()), [false, true, true]);
}
