# bowcli tfidf sample_corpora/amazon.txt --vocab others.json -c configs/amazon.yaml
tfidf:
  scheme: textbook
