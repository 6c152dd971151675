//! Text in a form where case, width and invisible characters make no difference.

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use icu_properties::{CodePointSetData, props::DefaultIgnorableCodePoint};

pub fn is_invisible(character: char) -> bool {
    CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(character)
}

/// Accents stay, as separate marks: in many languages they tell words apart.
pub fn fold_character(character: char, mut take: impl FnMut(char)) {
    if character.is_control() || character.is_whitespace() {
        take(' ');
    } else if character.is_ascii() {
        take(character.to_ascii_lowercase());
    } else if !is_invisible(character) {
        let parts = DecomposingNormalizerBorrowed::new_nfkd().normalize_iter([character].into_iter());
        // Going through upper case joins ß with ss, and the two forms of sigma.
        parts.flat_map(char::to_uppercase).flat_map(char::to_lowercase).for_each(take);
    }
}

/// Words are left one space apart. The result is stored, so this is part of the format.
pub fn fold(text: &str) -> String {
    let mut folded = String::new();
    text.chars().for_each(|character| fold_character(character, |part| folded.push(part)));
    compose(&folded.split_whitespace().collect::<Vec<_>>().join(" "))
}

pub fn compose(text: &str) -> String {
    ComposingNormalizerBorrowed::new_nfc().normalize(text).into_owned()
}
