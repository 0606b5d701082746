//! Paths as text. A byte that is not UTF-8 is spelt as in `%E9`, and a real `%` that could be taken
//! for such a spelling as `%25`, so that the bytes can always be recovered.

use std::fmt::Write;

/// Appends a name's bytes to a path.
pub(super) fn push_name(path: &mut String, name: &[u8]) {
    for chunk in name.utf8_chunks() {
        let mut rest = chunk.valid();
        while let Some((before, after)) = rest.split_once('%') {
            path.push_str(before);
            path.push_str(if is_escape(after) { "%25" } else { "%" });
            rest = after;
        }
        path.push_str(rest);
        for byte in chunk.invalid() {
            // Writing to a string cannot fail.
            let _ = write!(path, "%{byte:02X}");
        }
    }
}

/// A path's bytes as text.
pub(super) fn path_text(bytes: &[u8]) -> String {
    let mut path = String::new();
    push_name(&mut path, bytes);
    path
}

/// The bytes of a path that a [`Source`](super::Source) gave as text.
pub fn path_bytes(path: &str) -> Vec<u8> {
    let mut parts = path.split('%');
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        let escaped = is_escape(part).then(|| u8::from_str_radix(&part[..2], 16).ok()).flatten();
        bytes.push(escaped.unwrap_or(b'%'));
        bytes.extend_from_slice(&part.as_bytes()[if escaped.is_some() { 2 } else { 0 }..]);
    }
    bytes
}

/// Whether a `%` followed by this text reads as an escape: of a byte past ASCII (`%E9`), or of such an escape
/// (`%25E9`).
fn is_escape(after: &str) -> bool {
    let digits = after.trim_start_matches("25").as_bytes();
    matches!(digits, [b'8'..=b'9' | b'A'..=b'F', b'0'..=b'9' | b'A'..=b'F', ..])
}

/// A path's folder, with its last `/`, and its file name.
pub(super) fn split_path(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_must_be_is_escaped() {
        assert_eq!(path_text(b"caf\xe9/a%20b%25 100%.c"), "caf%E9/a%20b%25 100%.c");
        assert_eq!(path_text("café%E9".as_bytes()), "café%25E9");
    }

    #[test]
    fn the_bytes_of_any_path_are_recovered() {
        let parts: [&[u8]; 8] = [b"%", b"25", b"E9", b"E", b"/", b"\xe9", b"\xc3", "é".as_bytes()];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let bytes: Vec<u8> = (0..7).flat_map(|_| parts[random.usize(..parts.len())]).copied().collect();
            assert_eq!(path_bytes(&path_text(&bytes)), bytes);
        }
    }
}
