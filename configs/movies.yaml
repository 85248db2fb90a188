# bowcli vectorize sample_corpora/movies.jsonl -c configs/movies.yaml
stop_words: english
