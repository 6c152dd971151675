//! Finding listed words in a text. It does no I/O.

use aho_corasick::{AhoCorasick, BuildError};
use icu_properties::{CodePointMapData, props::Script};

use crate::folding::fold_character;

const STARS: [char; 2] = ['*', '＊'];

pub struct WordList {
    finder: AhoCorasick,
    /// For each word, whether its start and its end must be those of a word in the text.
    edges: Vec<[bool; 2]>,
}

/// A folded text, and for each of its bytes which character of the original it came from.
struct Folded {
    text: String,
    origins: Vec<usize>,
}

impl Folded {
    fn of(original: &str) -> Self {
        let (text, origins) = (String::with_capacity(original.len()), Vec::with_capacity(original.len()));
        let (mut folded, mut end_of_han) = (Self { text, origins }, None);
        for (origin, character) in original.chars().enumerate() {
            // Phones type the curly apostrophe, and designers the straight one.
            fold_character(if character == '’' { '\'' } else { character }, |part| {
                let is_han = !part.is_ascii() && script_of(part) == Script::Han;
                // Chinese has no spaces, so spaces and signs between its characters hide nothing.
                if let Some(end) = end_of_han.take_if(|_| part.is_alphanumeric()).filter(|_| is_han) {
                    folded.text.truncate(end);
                    folded.origins.truncate(end);
                }
                if part != ' ' || !folded.text.ends_with(' ') {
                    folded.text.push(part);
                    folded.origins.resize(folded.text.len(), origin);
                }
                end_of_han = is_han.then_some(folded.text.len()).or(end_of_han);
            });
        }
        folded
    }

    fn splits_a_character(&self, at: usize) -> bool {
        at > 0 && self.origins.get(at) == Some(&self.origins[at - 1])
    }
}

fn script_of(character: char) -> Script {
    CodePointMapData::<Script>::new().get(character)
}

/// Whether it is a letter of a script whose words stand apart.
fn continues_a_word(character: Option<char>) -> bool {
    const RUN_TOGETHER: [Script; 8] = [
        Script::Han,
        Script::Hiragana,
        Script::Katakana,
        Script::Hangul,
        Script::Thai,
        Script::Lao,
        Script::Khmer,
        Script::Myanmar,
    ];
    character.is_some_and(|letter| letter.is_alphabetic() && !RUN_TOGETHER.contains(&script_of(letter)))
}

impl WordList {
    /// A `*` at either end of a word lets it match inside longer ones.
    pub fn new<'a>(words: impl Iterator<Item = &'a str>) -> Result<Self, BuildError> {
        let (patterns, edges): (Vec<String>, _) = words
            .map(str::trim)
            .map(|word| (word, Folded::of(word.trim_matches(STARS).trim()).text))
            .filter(|(_, pattern)| !pattern.is_empty())
            .map(|(word, pattern)| {
                let starts = !word.starts_with(STARS) && continues_a_word(pattern.chars().next());
                let ends = !word.ends_with(STARS) && continues_a_word(pattern.chars().next_back());
                (pattern, [starts, ends])
            })
            .unzip();
        Ok(Self { finder: AhoCorasick::new(patterns)?, edges })
    }

    /// The text with a `*` for each character of each listed word, or `None` if it has none.
    pub fn mask(&self, original: &str) -> Option<String> {
        if self.edges.is_empty() {
            return None;
        }
        let (folded, mut characters) = (Folded::of(original), None::<Vec<char>>);
        for found in self.finder.find_overlapping_iter(&folded.text) {
            let ([starts, ends], start, end) = (self.edges[found.pattern()], found.start(), found.end());
            let is_inside = (starts && continues_a_word(folded.text[..start].chars().next_back()))
                || (ends && continues_a_word(folded.text[end..].chars().next()));
            if !is_inside && !folded.splits_a_character(start) && !folded.splits_a_character(end) {
                let characters = characters.get_or_insert_with(|| original.chars().collect());
                characters[folded.origins[start]..=folded.origins[end - 1]].fill('*');
            }
        }
        characters.map(String::from_iter)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn list() -> WordList {
        WordList::new(
            ["Ass", "darn*", "gold farm", "傻瓜", "バカ", "가", "straße", "cac", "noob＊", "ain't"]
                .into_iter(),
        )
        .unwrap()
    }

    #[test]
    fn disguised_words_are_masked() {
        for (text, masked) in [
            ("you ASS!", "you ***!"),
            ("ＡｓＳ123", "***123"),
            ("a\u{200b}s\u{ad}s", "*****"),
            ("𝐚𝐬𝐬 Darned", "*** ****ed"),
            ("GOLD \n farm", "***********"),
            ("你是傻瓜吗", "你是**吗"),
            ("傻 - 瓜，你好", "*****，你好"),
            ("你ass啊", "你***啊"),
            ("ﾊﾞｶだ", "***だ"),
            ("STRASSE", "*******"),
            ("noobs ain’t", "****s *****"),
        ] {
            assert_eq!(list().mask(text).as_deref(), Some(masked), "{text}");
        }
    }

    #[test]
    fn innocent_words_are_left() {
        for text in ["classic assassin", "was so", "undarn", "傻子吃瓜", "傻a瓜", "ハカ", "각", "các", ""]
        {
            assert_eq!(list().mask(text), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn only_stars_are_put_in(before in "\\PC{0,20}", after in "\\PC{0,20}") {
            let text = format!("{before} ass {after}");
            let masked = list().mask(&text).unwrap();
            prop_assert_eq!(masked.chars().count(), text.chars().count());
            prop_assert!(masked.chars().zip(text.chars()).all(|(now, then)| now == then || now == '*'));
        }
    }
}
