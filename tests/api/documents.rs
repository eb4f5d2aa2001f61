//! Documents as JSON Lines: offsets, keys, bad lines and limits.

use std::io::{BufReader, Read, repeat};

use relgraph::ErrorKind;
use relgraph::document::{Document, MAX_BYTES, MAX_ENTITIES, Reader, Span};

fn error(json: &str) -> String {
    Document::from_json(json).unwrap_err().to_string()
}

/// Each line's document or error record, as JSON.
fn read(input: impl Read) -> Vec<String> {
    let outcomes = Reader::new(BufReader::new(input)).map(|outcome| match outcome {
        Ok(document) => serde_json::to_string(&(document.id(), document.text())),
        Err(bad) => serde_json::to_string(&bad),
    });
    outcomes.map(Result::unwrap).collect()
}

#[test]
fn json_counts_code_points_and_spans_count_bytes() {
    let json =
        r#"{"text":"🎉🎉 Søren Öst joins","entities":[{"start":3,"end":12,"type":"Person"}]}"#;
    let document = Document::from_json(json).unwrap();
    assert_eq!(document.entities()[0].span, Span::new(9, 20));
    assert_eq!((document.entity_text(0), document.entity_type(0)), ("Søren Öst", Some("Person")));
    assert_eq!(document.to_json(), json);
}

#[test]
fn bad_spans_name_their_cause_and_unit() {
    let json = |start, end| {
        error(&format!(r#"{{"text":"café","entities":[{{"start":{start},"end":{end}}}]}}"#))
    };
    assert_eq!(json(0, 5), "entity 0: span 0..5 is outside the text, which has 4 code points");
    assert_eq!(json(3, 1), "entity 0: span 3..1 ends before it starts");
    assert_eq!(json(2, 2), "entity 0: span 2..2 is empty; the end is exclusive");
    assert!(
        json(-1, 2).starts_with(
            "`entities`: `start`: invalid type: integer `-1`, expected a whole number"
        )
    );

    let mut document = Document::new("café").unwrap();
    let mut bytes = |end| document.add_entity(Span::new(0, end), None).unwrap_err().to_string();
    assert_eq!(bytes(4), "entity 0: byte 4 is inside a character");
    assert_eq!(bytes(6), "entity 0: span 0..6 is outside the text, which has 5 bytes");
}

#[test]
fn relations_may_be_absent_empty_or_backwards() {
    let json = |more: &str| {
        format!(
            r#"{{"text":"a b","entities":[{{"start":0,"end":1.0}},{{"start":2,"end":3}}]{more}}}"#
        )
    };
    let count = |more| Document::from_json(&json(more)).unwrap().relations().map(<[_]>::len);
    assert_eq!(
        ["", r#","relations":null"#, r#","relations":[]"#, r#","relations":[{"head":1,"tail":0}]"#]
            .map(count),
        [None, None, Some(0), Some(1)]
    );
    assert_eq!(
        error(&json(r#","relations":[{"head":0,"tail":2}]"#)),
        "relation 0: tail 2 is not an entity; the document has 2, counted from 0"
    );
}

#[test]
fn ids_and_unknown_keys_are_written_back_as_given() {
    for id in ["\"007\"", "7", "123456789012345678901234567890", "1.50"] {
        let json = format!(
            r#"{{"id":{id},"text":"a b","entities":[{{"start":0,"end":1}},{{"start":2,"end":3,"kb":[1e400]}}],"relations":[{{"head":0,"tail":1,"label":"x","by":"me"}}],"amr":"(a / a)","source":{{"page": 4}}}}"#
        );
        assert_eq!(Document::from_json(&json).unwrap().to_json(), json);
    }
}

#[test]
fn mistyped_repeated_and_missing_keys_are_refused() {
    let starts =
        |json: &str, cause: &str| assert!(error(json).starts_with(cause), "{}", error(json));
    starts(
        r#"{"text":"a","entities":[],"Relations":[]}"#,
        "unknown key `Relations`; did you mean `relations`?",
    );
    starts(
        r#"{"text":"a","entities":[{"start":0,"end":1,"Type":"x"}]}"#,
        "`entities`: unknown key `Type`",
    );
    starts(r#"{"text":"a","text":"b","entities":[]}"#, "`text` is given twice");
    starts(r#"{"text":"a"}"#, "a document needs `entities`");
    starts(
        r#"[{"text":"a","entities":[]}]"#,
        "invalid JSON: invalid type: sequence, expected a document",
    );
}

#[test]
fn a_bad_line_keeps_its_place_and_its_id() {
    let file =
        b"\xef\xbb\xbf{\"text\":\"a\",\"entities\":[]}\r\n \r\n{\"id\":\"cut\",\"text\":\"b\n\
                 {\"text\":\"\xe9\",\"id\":9}\n{\"text\":\"d\",\"entities\":[]}";
    assert_eq!(
        read(&file[..]),
        [
            r#"[1,"a"]"#,
            r#"{"id":"cut","line":3,"error":"invalid JSON: `text`: EOF while parsing a string at column 21; each line must hold one whole object"}"#,
            r#"{"id":9,"line":4,"error":"invalid UTF-8; save the file as UTF-8"}"#,
            r#"[5,"d"]"#,
        ]
    );
}

#[test]
fn a_line_past_the_limit_is_refused_and_the_next_is_read() {
    let long = b"{\"id\":\"big\",\"text\":\"".chain(repeat(b'x').take(2 * MAX_BYTES as u64));
    assert_eq!(
        read(long.chain(&b"\"}\n{\"text\":\"a\",\"entities\":[]}\n"[..])),
        [
            r#"{"id":"big","line":1,"error":"the document is longer than the limit of 16 MiB"}"#,
            r#"[2,"a"]"#
        ]
    );
}

#[test]
fn the_limits_hold_for_documents_built_by_hand() {
    let mut document = Document::new("a").unwrap();
    assert_eq!(document.set_amr(" ".repeat(MAX_BYTES)).unwrap_err().kind(), ErrorKind::Limit);
    for _ in 0..MAX_ENTITIES {
        document.add_entity(Span::new(0, 1), None).unwrap();
    }
    assert_eq!(document.add_entity(Span::new(0, 1), None).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn deep_json_needs_little_stack() {
    let json = format!(
        r#"{{"text":"a","entities":[],"x":{}{}}}"#,
        "[".repeat(100_000),
        "]".repeat(100_000)
    );
    let check = move || assert!(Document::from_json(&json).unwrap().to_json() == json);
    std::thread::Builder::new().stack_size(128 << 10).spawn(check).unwrap().join().unwrap();
}
