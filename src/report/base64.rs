//! Base64 as RFC 4648 defines it, for the data and hashes in the page.

const ALPHABET: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// Encodes bytes, with padding.
pub fn encode(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len().div_ceil(3) * 4);
    for group in bytes.chunks(3) {
        let bits = (0..3).fold(0, |bits, at| bits << 8 | usize::from(group.get(at).copied().unwrap_or(0)));
        let letter = |at: usize| if at <= group.len() { ALPHABET[bits >> (18 - 6 * at) & 63] } else { b'=' };
        text.extend((0..4).map(letter).map(char::from));
    }
    text
}
