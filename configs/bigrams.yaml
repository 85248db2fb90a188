# bowcli vocab sample_corpora/bigrams.jsonl -c configs/bigrams.yaml
ngrams: 2
