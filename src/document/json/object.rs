//! Reads a JSON object whose unknown keys are kept, unless they look like a mistyped known one.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::Unknown;
use crate::graph::lines::excerpt;

/// The known keys of one kind of object.
pub(super) trait Fields: Default {
    /// What the object is, for messages.
    const NAME: &str;
    const KEYS: &[&str];
    /// How many of the first keys must be present.
    const REQUIRED: usize;

    fn read<'de, M: MapAccess<'de>>(&mut self, key: &str, map: &mut M) -> Result<(), M::Error>;
}

pub(super) struct Object<F>(pub F, pub Unknown);

#[derive(Deserialize)]
pub(super) struct Key<'a>(#[serde(borrow)] pub Cow<'a, str>);

impl<'de, F: Fields> Deserialize<'de> for Object<F> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(ObjectVisitor(PhantomData))
    }
}

struct ObjectVisitor<F>(PhantomData<F>);

impl<'de, F: Fields> Visitor<'de> for ObjectVisitor<F> {
    type Value = Object<F>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: an object with `{}`", F::NAME, F::KEYS[..F::REQUIRED].join("` and `"))
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Object<F>, M::Error> {
        let (mut fields, mut unknown, mut seen) = (F::default(), Unknown::new(), 0u32);
        while let Some(Key(key)) = map.next_key()? {
            let Some(index) = F::KEYS.iter().position(|known| *known == key) else {
                unknown.push((key.into_owned(), map.next_value()?));
                continue;
            };
            if seen & 1 << index != 0 {
                return Err(M::Error::custom(format_args!("`{key}` is given twice")));
            }
            seen |= 1 << index;
            fields
                .read(&key, &mut map)
                .map_err(|error| M::Error::custom(format_args!("`{key}`: {error}")))?;
        }
        for (index, known) in F::KEYS.iter().enumerate().filter(|(index, _)| seen & 1 << index == 0)
        {
            if let Some((key, _)) = unknown.iter().find(|(key, _)| is_near_miss(key, known)) {
                let key = excerpt(key);
                return Err(M::Error::custom(format_args!(
                    "unknown key `{key}`; did you mean `{known}`?"
                )));
            }
            if index < F::REQUIRED {
                return Err(M::Error::custom(format_args!("{} needs `{known}`", F::NAME)));
            }
        }
        Ok(Object(fields, unknown))
    }
}

/// Whether `key` is `known` in another case, spacing or number, or a long one with one slip.
fn is_near_miss(key: &str, known: &str) -> bool {
    let key = key.trim().to_ascii_lowercase();
    let (key, known) = (key.as_bytes(), known.as_bytes());
    let prefix = key.iter().zip(known).take_while(|(a, b)| a == b).count();
    let (key_rest, known_rest) = (&key[prefix..], &known[prefix..]);
    let suffix =
        key_rest.iter().rev().zip(known_rest.iter().rev()).take_while(|(a, b)| a == b).count();
    match (&key_rest[..key_rest.len() - suffix], &known_rest[..known_rest.len() - suffix]) {
        ([], []) => true,
        ([b's'], []) if suffix == 0 => known != b"id",
        ([] | [_], [] | [_]) => known.len() > 4,
        ([a, b], [c, d]) => known.len() > 3 && (a, b) == (d, c),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::is_near_miss;

    #[test]
    fn slips_are_near_misses_and_other_words_are_not() {
        let slips = [
            ("Relations", "relations"),
            ("relation", "relations"),
            ("conll-u", "conllu"),
            ("AMR ", "amr"),
            ("lable", "label"),
            ("types", "type"),
        ];
        let others =
            [("uid", "id"), ("ids", "id"), ("arm", "amr"), ("level", "label"), ("name", "type")];
        assert!(slips.iter().all(|(key, known)| is_near_miss(key, known)));
        assert!(!others.iter().any(|(key, known)| is_near_miss(key, known)));
    }
}
