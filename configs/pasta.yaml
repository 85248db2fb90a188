# bowcli similarity sample_corpora/pasta.jsonl -c configs/pasta.yaml
similarity:
  metric: euclidean
  weight: binary
