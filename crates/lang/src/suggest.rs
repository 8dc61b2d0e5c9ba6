//! Finds the name that a misspelt one was meant to be.

/// Longer names are not compared, since that takes quadratic time.
const MAX_LENGTH: usize = 48;
const MAX_COMPARISONS: usize = 5000;

/// The first of the candidates nearest to `name`, if one is near: one slip for every three
/// characters, where letter case is free and swapping two neighbours is one slip.
pub fn did_you_mean<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    if name.len() > MAX_LENGTH {
        return None;
    }
    let lowercase = name.to_ascii_lowercase();
    let allowed = ((name.len() + 1) / 3).min(3);
    candidates
        .into_iter()
        .filter(|&candidate| candidate != name && candidate.len().abs_diff(name.len()) <= allowed)
        .take(MAX_COMPARISONS)
        .map(|candidate| {
            (strsim::osa_distance(&lowercase, &candidate.to_ascii_lowercase()), candidate)
        })
        .filter(|&(slips, _)| slips <= allowed)
        .min_by_key(|&(slips, _)| slips)
        .map(|(_, candidate)| candidate)
}
