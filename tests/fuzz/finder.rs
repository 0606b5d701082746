//! Parses, lowers, compares and patches whatever the fuzzer gives.
//!
//! An input is a file's extension, its text before an edit and after it, and a copy, with a form feed between
//! each two. Without the last, the copy is the text before.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let mut parts = text.split('\x0c');
    if let (Some(extension), Some(before), Some(after)) = (parts.next(), parts.next(), parts.next()) {
        clonefate::trial(extension, [before, after, parts.next().unwrap_or(before)]);
    }
});
