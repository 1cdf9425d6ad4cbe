//! How likely a secret is to turn up in a text by chance, which decides where it is masked.

const MIN_WORD: usize = 6;
const MIN_PHRASE: usize = 12;
/// The length of `notifications/initialized`. Longer names are too rare to be someone's password too.
const MAX_PHRASE: usize = 25;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// Such as `root` or `1234`. It is masked only beside a secret's name, or as the password of an address.
    Short,
    /// Such as `postgres` or `123456`. It is also masked where it is a whole word of free text.
    Word,
    /// Such as `open-sesame-now`. It is masked in any text that is not a single name.
    Phrase,
    /// Nothing else is spelled like it, so it is masked in every string.
    Random,
}

impl Class {
    /// Whether a secret is a plain word or number, such as `postgres`, which honest data may hold too.
    pub fn is_ordinary(secret: &[u8]) -> bool {
        secret.len() < MIN_PHRASE
            && (secret.iter().all(u8::is_ascii_alphabetic) || secret.iter().all(u8::is_ascii_digit))
    }

    pub fn of(secret: &[u8]) -> Self {
        if secret.len() < MIN_WORD {
            Self::Short
        } else if !could_be_a_name(secret) {
            Self::Random
        } else if secret.len() < MIN_PHRASE {
            Self::Word
        } else {
            Self::Phrase
        }
    }
}

/// True for the likes of `base64_encode`, `nextCursor`, `tools/call` and `2025-11-25`.
fn could_be_a_name(secret: &[u8]) -> bool {
    let is_name_byte = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-./ ".contains(byte);
    if secret.len() > MAX_PHRASE || !secret.iter().all(is_name_byte) {
        return false;
    }
    let mut digit_changes = 0;
    let mut case_changes = 0;
    for &[before, after] in secret.array_windows() {
        let is_in_word = before.is_ascii_alphanumeric() && after.is_ascii_alphanumeric();
        if is_in_word && before.is_ascii_digit() != after.is_ascii_digit() {
            digit_changes += 1;
        }
        if before.is_ascii_lowercase() && after.is_ascii_uppercase() {
            case_changes += 1;
        }
    }
    digit_changes <= 1 && case_changes <= 2
}
