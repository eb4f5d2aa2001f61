//! A document's name.

use std::fmt;

use serde::de::Error as _;
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

/// A string or a number, which JSON output echoes as it was given.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Id {
    text: String,
    is_number: bool,
}

impl Id {
    /// The string, or the number's digits.
    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl From<String> for Id {
    fn from(text: String) -> Self {
        Self { text, is_number: false }
    }
}

impl From<&str> for Id {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<usize> for Id {
    fn from(number: usize) -> Self {
        Self { text: number.to_string(), is_number: true }
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !self.is_number {
            return serializer.serialize_str(&self.text);
        }
        // Going through a float would change a long number.
        serde_json::from_str::<&RawValue>(&self.text)
            .map_err(S::Error::custom)?
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Box::<RawValue>::deserialize(deserializer)?;
        let id = match json.get().as_bytes() {
            [b'-' | b'0'..=b'9', ..] => {
                Some(Self { text: Box::<str>::from(json).into(), is_number: true })
            }
            _ => serde_json::from_str::<String>(json.get()).ok().map(Self::from),
        };
        id.ok_or_else(|| D::Error::custom("expected a string or a number"))
    }
}
