# bowcli hash sample_corpora/hashing.jsonl -c configs/hashing.yaml
ngrams: 1-2
hash:
  features: 1000000
