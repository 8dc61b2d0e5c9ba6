//! The one liberty that published models take with YAML:
//!
//! ```yaml
//! components:
//! !LuaMap          # no deeper than the empty key above it
//!   returns: [mu]
//! ```

use std::ops::Range;

/// Spaces that were put before a tag.
pub struct Shift {
    /// From zero.
    pub line: usize,
    pub spaces: usize,
    /// The tag's bytes in the original.
    pub tag: Range<usize>,
}

/// Where each line of `text` starts.
pub fn line_starts(text: &str) -> Vec<usize> {
    let bytes = text.as_bytes();
    let ends_line = |&at: &usize| match bytes[at] {
        b'\r' => bytes.get(at + 1) != Some(&b'\n'),
        byte => byte == b'\n',
    };
    [0].into_iter().chain((0..bytes.len()).filter(ends_line).map(|at| at + 1)).collect()
}

/// Indents each such tag past its key. Lines keep their numbers.
pub fn indent_tags(text: &str, starts: &[usize]) -> (String, Vec<Shift>) {
    let (mut repaired, mut shifts) = (String::with_capacity(text.len()), Vec::new());
    let mut empty_key_depth = None;
    for (number, &start) in starts.iter().enumerate() {
        let line = &text[start..starts.get(number + 1).copied().unwrap_or(text.len())];
        let content = without_comment(line).trim_end();
        let words = content.trim_start_matches(' ');
        let depth = content.len() - words.len();
        if let Some(key_depth) = empty_key_depth
            && depth <= key_depth
            && words.starts_with('!')
        {
            let length = words.find(char::is_whitespace).unwrap_or(words.len());
            let (spaces, tag) = (key_depth + 1 - depth, start + depth..start + depth + length);
            repaired.extend(std::iter::repeat_n(' ', spaces));
            shifts.push(Shift { line: number, spaces, tag });
        }
        if !words.is_empty() {
            let key = content.trim_start_matches([' ', '-']);
            empty_key_depth = key.ends_with(':').then_some(content.len() - key.len());
        }
        repaired.push_str(line);
    }
    (repaired, shifts)
}

fn without_comment(line: &str) -> &str {
    let begins_word = |&at: &usize| at == 0 || line[..at].ends_with([' ', '\t']);
    line.match_indices('#').map(|(at, _)| at).find(begins_word).map_or(line, |at| &line[..at])
}
