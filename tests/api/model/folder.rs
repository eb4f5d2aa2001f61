//! Saving and opening.

use std::collections::BTreeMap;
use std::fs;

use relgraph::ErrorKind;
use tempfile::{TempDir, tempdir};

use super::*;

fn small(labels: [&str; 2]) -> Model {
    fit(&labels.map(|label| pair(&format!("[Ana] {label} [Bo]."), label)))
}

fn saved() -> TempDir {
    let folder = tempdir().unwrap();
    small(["met", "sued"]).save(&folder).unwrap();
    folder
}

fn open(folder: impl AsRef<Path>) -> Result<Model> {
    Model::open(folder, &threads(2))
}

/// Each entry's name and bytes. A folder has none.
fn contents(folder: impl AsRef<Path>) -> BTreeMap<String, Vec<u8>> {
    let read = |entry: fs::DirEntry| {
        (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap_or_default())
    };
    fs::read_dir(folder).unwrap().flatten().map(read).collect()
}

#[test]
fn a_moved_model_needs_nothing_else_and_gives_the_same_bits() {
    let (train, input) = (samples("test"), samples("input"));
    let options = options(|o| (o.negatives, o.none_label) = (true, Some("unrelated".into())));
    for name in ["bert", "bert-legacy", "distilbert", "roberta", "xlm-roberta"] {
        let (source, root) = (tempdir().unwrap(), tempdir().unwrap());
        for (file, bytes) in contents(encoder(name).folder) {
            fs::write(source.path().join(file), bytes).unwrap();
        }
        let model = try_fit(&train, &options, &EncoderOptions::new(&source), &threads(2)).unwrap();
        drop(source);
        model.save(root.path().join("new/model")).unwrap();
        fs::rename(root.path().join("new/model"), root.path().join("moved")).unwrap();

        let opened = open(root.path().join("moved")).unwrap();
        assert!(predict(&opened, &input) == predict(&model, &input), "{name}");
        let facts = |model: &Model| (model.sources(), model.layers(), model.lowercases());
        assert_eq!(facts(&opened), facts(&model));
        assert_eq!((opened.none_label(), opened.learned_negatives()), (Some("unrelated"), true));
    }
}

#[test]
fn any_string_is_a_label() {
    let (labels, folder) = (["\"a\"\n\0\\", "関係 (e1,e2) "], tempdir().unwrap());
    small(labels).save(&folder).unwrap();
    assert!(open(&folder).unwrap().labels().iter().map(|label| &**label).eq(labels));
}

#[test]
fn the_same_fit_saves_the_same_bytes_and_so_does_saving_in_place() {
    let (first, second) = (saved(), saved());
    open(&second).unwrap().save(&second).unwrap();
    assert!(contents(&first) == contents(&second));
}

#[test]
fn a_file_that_is_cut_short_altered_or_missing_is_refused_by_name() {
    let folder = saved();
    for (name, bytes) in contents(&folder) {
        let path = folder.path().join(&name);
        let cut = [0, 7, bytes.len() / 2, bytes.len() - 1].map(|length| bytes[..length].to_vec());
        let altered = [0, 20, bytes.len() / 2, bytes.len() - 1].map(|at| {
            let mut altered = bytes.clone();
            altered[at] ^= 1;
            altered
        });
        for damaged in cut.into_iter().chain(altered) {
            fs::write(&path, damaged).unwrap();
            let error = open(&folder).err().unwrap_or_else(|| panic!("{name} was accepted"));
            assert!(
                error.kind() == ErrorKind::Model && error.to_string().contains(&name),
                "{error}"
            );
        }
        fs::remove_file(&path).unwrap();
        assert_fails(open(&folder), &[&name]);
        fs::write(&path, bytes).unwrap();
    }
    assert_eq!(open(&folder).unwrap().labels().len(), 2);
}

#[test]
fn a_stray_file_does_not_change_the_model() {
    let folder = saved();
    fs::write(folder.path().join("tokenizer_config.json"), r#"{"do_lower_case": false}"#).unwrap();
    assert_eq!(open(&folder).unwrap().lowercases(), Some(true));
}

#[test]
fn a_newer_format_is_refused_with_both_versions() {
    let folder = saved();
    let manifest = json!({"format": "relgraph model", "version": 99, "parts": []});
    fs::write(folder.path().join("manifest.json"), manifest.to_string()).unwrap();
    assert_fails(open(&folder), &["version 99", "reads version 1"]);
}

#[test]
fn what_is_not_a_model_is_called_so() {
    assert_fails(open(repo("tests/encoders/bert")), &["not a relgraph model", "manifest.json"]);
    assert_fails(open(repo("nowhere")), &["nowhere", "no such folder"]);
}

#[test]
fn saving_replaces_an_earlier_model_and_leaves_nothing_beside_it() {
    let root = tempdir().unwrap();
    let [folder, link] = ["model", "link"].map(|name| root.path().join(name));
    small(["a", "b"]).save(&folder).unwrap();
    let earlier = open(&folder).unwrap();
    fs::write(folder.join(".DS_Store"), "").unwrap();
    std::os::unix::fs::symlink(&folder, &link).unwrap();

    small(["c", "d"]).save(&link).unwrap();
    assert_eq!(&*open(&folder).unwrap().labels()[0], "c");
    assert!(link.is_symlink() && contents(&root).keys().eq(["link", "model"]));
    earlier.save(&folder).unwrap();
    assert_eq!(&*open(&link).unwrap().labels()[0], "a");
}

#[test]
fn saving_destroys_nothing_but_a_model() {
    let model = small(["a", "b"]);
    let assert_kept = |folder: &Path, target: &Path, cause: &str| {
        let before = contents(folder);
        assert_fails(Model::check_destination(target), &[cause]);
        assert_fails(model.save(target), &[cause]);
        assert!(contents(folder) == before);
    };
    for file in ["thesis.tex", ".hidden", "manifest.json", "model.safetensors"] {
        let folder = tempdir().unwrap();
        fs::write(folder.path().join(file), r#"{"version": 1, "files": {}}"#).unwrap();
        assert_kept(folder.path(), folder.path(), "will not save here");
        assert_kept(folder.path(), &folder.path().join(file), "not a folder");
    }

    let (with_file, with_folder) = (saved(), saved());
    fs::write(with_file.path().join("notes.txt"), "mine").unwrap();
    fs::create_dir(with_folder.path().join("runs")).unwrap();
    assert_kept(with_file.path(), with_file.path(), "notes.txt");
    assert_kept(with_folder.path(), with_folder.path(), "runs");
}

#[test]
fn a_path_through_a_missing_folder_destroys_nothing() {
    let root = tempdir().unwrap();
    fs::create_dir(root.path().join("thesis")).unwrap();
    fs::write(root.path().join("thesis/main.tex"), "mine").unwrap();
    let outcome = small(["a", "b"]).save(root.path().join("absent/../thesis"));
    assert!(root.path().join("thesis/main.tex").exists() && outcome.is_err());
}
