ngrams: 1-2
stop_words: english
min_df: 2
quiet: true
similarity:
  top: 5
