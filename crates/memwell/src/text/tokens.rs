//! Token counts in o200k, the encoding of OpenAI's models since GPT-4o.

/// The vocabulary is unpacked on first use.
pub(crate) fn count_tokens(text: &str) -> usize {
    if text.is_empty() { 0 } else { bpe_openai::o200k_base().count(text) }
}

/// Unpacks the vocabulary beside whatever the caller does next.
pub(crate) fn prepare_tokenizer() {
    static STARTED: std::sync::Once = std::sync::Once::new();
    STARTED.call_once(|| drop(std::thread::spawn(bpe_openai::o200k_base)));
}
