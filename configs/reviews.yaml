# One file for every command: shared options at the top, and a section for a command's own.
ngrams: 1-2
stop_words: english
min_df: 2
similarity:
  top: 3
classify:
  folds: 5
