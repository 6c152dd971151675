//! Feeds the codec that `CODEC` names. No input may panic, and what decodes must survive another trip.

#![no_main]

use std::sync::LazyLock;

use nythros_edge::codec::{binary, json, websocket::Assembler};

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| match std::env::var("CODEC").as_deref() {
    Ok("binary") => packet,
    Ok("json") => envelope,
    Ok("websocket") => frames,
    _ => panic!("CODEC must be binary, json or websocket"),
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| TARGET(input));

/// Compared as bytes, since a NaN equals nothing.
fn packet(input: &[u8]) {
    let Ok(frames) = binary::decode(input) else { return };
    let encoded = binary::encode(&frames);
    assert_eq!(binary::decode(&encoded).map(|frames| binary::encode(&frames)), Ok(encoded));
}

/// The first trip may turn a whole float into an integer.
fn envelope(input: &[u8]) {
    let Ok(frame) = json::decode(input) else { return };
    let once = json::decode(&json::encode(&frame)).unwrap();
    assert_eq!((&once.kind, &once.request_id), (&frame.kind, &frame.request_id));
    assert_eq!(json::decode(&json::encode(&once)), Ok(once));
}

/// The outcome must not depend on how the bytes were split into reads.
fn frames(input: &[u8]) {
    let read_by = |size| {
        let (mut assembler, mut outcomes) = (Assembler::default(), Vec::new());
        for piece in input.chunks(size) {
            assembler.feed(piece);
            while let Some(outcome) = assembler.next(1_000).transpose() {
                outcomes.push(outcome);
                if outcomes.last().is_some_and(Result::is_err) {
                    return outcomes;
                }
            }
        }
        outcomes
    };
    assert_eq!(read_by(3), read_by(usize::MAX));
}
