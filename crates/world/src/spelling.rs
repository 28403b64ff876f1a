//! Suggesting what a misspelt word was meant to be.

/// The candidate that is spelled most like `word`, with its Jaro-Winkler similarity from 0 to 1.
pub fn nearest<T: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = T>) -> Option<(T, f64)> {
    let word: String = word.to_lowercase().chars().take(64).collect();
    let similarity = |candidate: &T| strsim::jaro_winkler(&word, &candidate.as_ref().to_lowercase());
    let scored = candidates.into_iter().map(|candidate| (similarity(&candidate), candidate));
    scored.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(score, best)| (best, score))
}

/// The candidate that `word` is probably a misspelling of.
pub fn probably_meant<T: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    nearest(word, candidates).filter(|(_, similarity)| *similarity > 0.8).map(|(best, _)| best)
}

/// A name without its letter case and surrounding spaces, as the key of a lookup that ignores them.
pub(crate) fn loose_name(name: &str) -> String {
    name.trim().to_ascii_lowercase()
}
