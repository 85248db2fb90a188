"""Text to words: the word rules, folding, stop words and stemming."""
